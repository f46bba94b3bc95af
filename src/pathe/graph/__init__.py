"""Graphs: their type, files, benchmarks, splits, relational context and walks."""
