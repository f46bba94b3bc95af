"""Edges that follow from an entity table: its text, types, categories and numbers as context for a model."""

from pathe.graph.derived.augmenting import KINDS, TEXT_KINDS, Augmented, Encoder, augment, kinds_in
from pathe.graph.derived.screening import informative_kinds

__all__ = ["KINDS", "TEXT_KINDS", "Augmented", "Encoder", "augment", "informative_kinds", "kinds_in"]
