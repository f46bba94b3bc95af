"""Pretraining: a bridge model with no row for any relation learns from many small graphs, and then serves any graph."""

from pathe.training.pretraining.loop import PretrainConfig, pretrain

__all__ = ["PretrainConfig", "pretrain"]
