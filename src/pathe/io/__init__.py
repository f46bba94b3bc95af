"""Files and formats: tables, RDF, graph descriptions, benchmarks and writers."""
