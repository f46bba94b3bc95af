"""Pretraining of the bridge model."""
