"""What the report shows of a trained model, read from its folder without building the model."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from pathe.errors import PatheError

_POSITIONS = "network.encoder.positions"


def describe_model(folder: Path) -> dict[str, Any]:
    """Its settings with the derived ones filled in, the size of each tensor, and PathE's learned positions."""
    if not (folder / "model.json").is_file():
        raise PatheError(f"{folder} holds no model; train the run, or fetch it with dvc pull")
    description = json.loads((folder / "model.json").read_bytes())
    tensors = load_file(folder / Path(description["weights"]).name)
    return {
        **{key: description[key] for key in ("model", "parameters", "config")},
        "tensors": {name: tensor.size for name, tensor in sorted(tensors.items())},
        # Every other token of a sequence is a relation.
        "positions": first_component(tensors[_POSITIONS][::2]) if _POSITIONS in tensors else None,
    }


def first_component(rows: np.ndarray) -> dict[str, Any] | None:
    """The rows' first principal component, with columns z-scored, and its share of the variance; None if all are equal.

    Its sign is arbitrary, and is set to make the first row's value positive.
    """
    varying = rows[:, np.ptp(rows, axis=0) > 0].astype(float)
    if not varying.size:
        return None
    left, singular, _ = np.linalg.svd((varying - varying.mean(0)) / varying.std(0), full_matrices=False)
    component = left[:, 0] * np.copysign(singular[0], left[0, 0])
    return {"values": component.round(6).tolist(), "explained": round(float(singular[0] ** 2 / (singular**2).sum()), 6)}
