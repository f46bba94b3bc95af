"""The models, the protocol that they share, and their checkpoints."""

import dataclasses
import inspect
import json
from importlib import import_module
from typing import TYPE_CHECKING

from pathe.config import build, suggestion
from pathe.errors import PatheError

if TYPE_CHECKING:
    from pathe.models.protocol import Model

DEFAULT_MODEL = "bridge"
MODELS = {"bridge": "Bridge", "pathe": "PathE", "complex": "ComplEx", "popularity": "Popularity"}
"""Each model's name, which is also its module's, and its class."""


def model_type(model: "str | type[Model]") -> "type[Model]":
    """The class that a name stands for, or the user's own class once it is checked.

    A built-in class is imported only now, so that a command loads one model's kernels and no other's.
    """
    if not isinstance(model, str):
        _check_class(model)
        _check_config(model)
        return model
    if model not in MODELS:
        raise PatheError(f"unknown model {model!r}; {suggestion(model, MODELS)}")
    return getattr(import_module(f"{__name__}.{model}"), MODELS[model])


def _check_class(model_class: object) -> None:
    from pathe.models.protocol import Model

    if not (isinstance(model_class, type) and issubclass(model_class, Model)):
        given = (
            f"the class {model_class.__name__}"
            if isinstance(model_class, type)
            else f"an instance of {type(model_class).__name__}"
        )
        raise PatheError(
            f"model is {given}; give one of {', '.join(MODELS)}, or a class that derives from {Model.__module__}.Model"
        )
    name = getattr(model_class, "name", None)
    if not (isinstance(name, str) and name.strip()):
        raise PatheError(
            f'{model_class.__name__} has no name for its checkpoints; give the class one, as in name = "mine"'
        )
    if name in MODELS and model_type(name) is not model_class:
        raise PatheError(
            f"{model_class.__name__}.name is {name!r}, so its checkpoints would load as that built-in model; "
            "give it a name of its own"
        )
    if inspect.isabstract(model_class):
        raise PatheError(f"{model_class.__name__} must define {' and '.join(sorted(model_class.__abstractmethods__))}")


def _check_config(model_class: "type[Model]") -> None:
    """A config that cannot be read back from JSON is refused now, and not after the training."""
    config_type = getattr(model_class, "config_type", None)
    advice = "a dataclass with a default for every field, each a bool, int, float, str, Literal or tuple, or None"
    if not (isinstance(config_type, type) and dataclasses.is_dataclass(config_type)):
        raise PatheError(f"{model_class.__name__} has no config class; set its config_type to {advice}")
    try:
        build(config_type, json.loads(json.dumps(dataclasses.asdict(config_type()))), "model")
    except (PatheError, TypeError, NameError) as error:
        raise PatheError(
            f"{config_type.__name__} cannot be saved and read back ({error}); it must be {advice}"
        ) from None
