"""The compiled loops of PathE: mining walks, drawing sequences, attention from one query, and the link head."""
