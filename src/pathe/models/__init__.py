"""The models, the protocol that they share, and their checkpoints."""

from importlib import import_module
from typing import TYPE_CHECKING

from pathe.config import suggestion
from pathe.errors import PatheError

if TYPE_CHECKING:
    from pathe.models.protocol import Model

DEFAULT_MODEL = "bridge"
MODELS = {"bridge": "Bridge", "pathe": "PathE", "popularity": "Popularity"}
"""Each model's name, which is also its module's, and its class."""


def model_type(name: str) -> "type[Model]":
    """The class of a model, imported only now, so that a command loads one model's kernels and no other's."""
    if name not in MODELS:
        raise PatheError(f"unknown model {name!r}; {suggestion(name, MODELS)}")
    return getattr(import_module(f"{__name__}.{name}"), MODELS[name])
