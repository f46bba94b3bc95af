"""PathE (arXiv 2501.19095): an entity is embedded from walks through it and the relational context along them."""

from pathe.models.pathe.config import PathEConfig
from pathe.models.pathe.model import PathE

__all__ = ["PathE", "PathEConfig"]
