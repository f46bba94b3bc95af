"""Filtered ranking and its metrics, for every model."""
