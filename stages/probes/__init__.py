"""Short seeded uses of the stages, whose results are the fingerprints."""
