"""Knowledge-graph completion with no parameter per entity.

The verbs of `pathe.api` are loaded on first use, so that importing the package is instant.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pathe import forking
from pathe.errors import PatheError

if TYPE_CHECKING:
    from pathe.api import Predictor, embed, evaluate, load_graph, load_model, predict, profile, score, train

# torch reads these as it starts. Huge pages spare its large temporaries most of their page faults, and its idle threads
# must soon stop spinning, since the kernels need their cores.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
os.environ.setdefault("GOMP_SPINCOUNT", "5000")
forking.watch_forks()

__all__ = [
    "PatheError",
    "Predictor",
    "embed",
    "evaluate",
    "load_graph",
    "load_model",
    "predict",
    "profile",
    "score",
    "train",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in __all__:
        return getattr(import_module("pathe.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
