"""Edges that follow from an entity table: its text, types, categories and numbers as context for a model."""

from pathe.graph.derived.augmenting import KINDS, Augmented, Encoder, augment, kinds_in

__all__ = ["KINDS", "Augmented", "Encoder", "augment", "kinds_in"]
