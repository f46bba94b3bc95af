"""A trained model under other settings, or on another device, for one evaluation."""

import copy
import dataclasses
from collections.abc import Mapping
from typing import Any

import torch

from pathe.config import build, suggestion
from pathe.errors import PatheError
from pathe.models.checkpoint import Trained


def adjusted(trained: Trained, settings: Mapping[str, Any], device: torch.device) -> Trained:
    """The same weights with {"model.field": value} in their config. The model that was given stays as it is."""
    model = trained.model
    allowed = [f"model.{field}" for field in model.adjustable]
    if fixed := [key for key in settings if key not in allowed]:
        raise PatheError(
            f"{fixed[0]} cannot be set once a {model.name} model is trained; {suggestion(fixed[0], allowed)}"
        )
    if settings:
        changes = {key.removeprefix("model."): value for key, value in settings.items()}
        config: Any = build(model.config_type, dataclasses.asdict(model.config) | changes, "model")
        if open_fields := [field for field in changes if getattr(config, field) is None]:
            raise PatheError(f"model.{open_fields[0]} was derived in training; give it a value, or leave it out")
        with torch.random.fork_rng(devices=[]):
            model = type(model)(config, model.relations)
        model.load_state_dict(trained.model.state_dict())
    elif device.type != "cpu":
        model = copy.deepcopy(model)
    return dataclasses.replace(trained, model=model.to(device))
