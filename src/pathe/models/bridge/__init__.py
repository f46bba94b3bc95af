"""The bridge model: score a candidate by the paths that lead to it from the query's entity."""

from pathe.models.bridge.config import BridgeConfig
from pathe.models.bridge.model import Bridge

__all__ = ["Bridge", "BridgeConfig"]
