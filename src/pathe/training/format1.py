"""The state of a run that was interrupted under format 1, in today's terms."""

from typing import Any

from torch import Tensor

from pathe.models.protocol import Model

_BRIDGE_ORDER = (
    "counted damping asked types mix offset own_type linear bias gain shift out end_counts "
    "by_degree context send start focus prior probe from_candidate from_query arrivals head"
)
"""Format 1 numbers the optimiser's tensors by `parameters()`. This was the order of the bridge network's."""


def header(stored: dict[str, Any]) -> dict[str, Any]:
    identity = stored["identity"] | {"start": "scratch", "split_by": "random", "split_keeps_twins": False}
    identity["relation"] = identity.pop("--relation")
    stored["derived"]["train"]["cold_share"] = 0.0
    return stored | {"identity": identity, "state": stored["course"]}


def group(stored: dict[str, Tensor], name: str) -> dict[str, Tensor]:
    """The tensors that are stored as "name/...", by the rest of their keys."""
    return {key.partition("/")[2]: tensor for key, tensor in stored.items() if key.startswith(f"{name}/")}


def tensors(stored: dict[str, Tensor], config: dict[str, Any], model: Model) -> dict[str, Tensor]:
    """As `Learner.state` names them. config: the model's, as it was stored."""
    groups = {name: group(stored, name) for name in ("model", "averaged", "best")}
    weights = groups["model"]
    names = sorted(weights, key=_bridge_position) if model.name == "bridge" else list(dict(model.named_parameters()))
    for old, new in {"means": "exp_avg", "squares": "exp_avg_sq", "counts": "steps"}.items():
        # A count of steps takes its weight's shape for a moment, so that it is migrated as the weight is.
        numbered = group(stored, old)
        groups[new] = {name: numbered[str(number)].expand_as(weights[name]) for number, name in enumerate(names)}
    groups = {name: model.migrated(1, dict(config), own)[1] for name, own in groups.items() if own}
    groups["steps"] = {name: count.max() for name, count in groups["steps"].items()}
    return {f"{name}/{key}": tensor for name, own in groups.items() for key, tensor in own.items()}


def _bridge_position(name: str) -> tuple[int, list[str], bool]:
    _, part, *rest = name.split(".")
    return _BRIDGE_ORDER.split().index(part), rest[:-1], rest[-1:] == ["bias"]
