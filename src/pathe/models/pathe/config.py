"""PathE's settings. The sizes are the article's for FB15k-237, under the names of the authors' configs."""

from dataclasses import dataclass
from typing import Literal

from pathe.config import check_range
from pathe.errors import PatheError
from pathe.graph.walks import LIMITS, Mining

_MINING = {"walks": "walks_per_entity", "steps": "walk_steps", "shortest": "shortest_walk", "seed": "walk_seed"}


@dataclass(frozen=True, kw_only=True)
class PathEConfig:
    embedding_dim: int = 64
    nhead: int = 2
    """Attention heads of the encoder."""
    num_encoder_layers: int = 1
    """Each layer before the last computes every token, so a second layer costs many times the first."""
    dim_feedforward: int = 256
    ent_aggregation: Literal["transformer", "avg"] = "transformer"
    """How an entity's views become its embedding."""
    num_agg_layers: int = 1
    num_agg_heads: int = 1
    paths_per_entity: int = 4
    """The most views of an entity; each reads one walk into it and one out of it."""
    dropout: float = 0.0
    """Inside the Transformer layers, except on the attention weights of a stack's last layer."""
    count_dropout: float = 0.1
    """On the relational context. The article has 0.5."""
    log_counts: bool = True
    """Project log1p of the counts. The article projects them raw."""
    hide_targets: bool = True
    """Hide a step's triples from the counts and the walks that it reads. The article does not."""
    num_negatives: int = 512
    """Entities drawn for each step and shared by its queries. A graph with no more than these uses all."""
    loss_weight: float = 1.0
    """The share of the link loss; the rest goes to the cross-entropy of the relation head."""
    walks_per_entity: int = 20
    walk_steps: int = 10
    shortest_walk: int = 2
    walk_seed: int = 0
    """Decides the mined walks, and which of them an entity reads outside training."""

    def __post_init__(self) -> None:
        check_range(self, "model", ["embedding_dim", "nhead", "num_agg_heads"], 1, 1025)
        check_range(self, "model", ["num_encoder_layers", "num_agg_layers", "paths_per_entity"], 1, 65)
        check_range(self, "model", ["dim_feedforward", "num_negatives"], 1, 65537)
        check_range(self, "model", ["dropout", "count_dropout"], 0, 1)
        for setting, (least, most) in LIMITS.items():
            check_range(self, "model", [_MINING[setting]], least, most + 1)
        if not 0 < self.loss_weight <= 1:
            raise PatheError(f"model.loss_weight is {self.loss_weight}, but must be above 0 and at most 1")
        for field in ("nhead", "num_agg_heads"):
            heads = getattr(self, field)
            if self.embedding_dim % heads:
                raise PatheError(f"model.{field} is {heads}, but must divide model.embedding_dim, {self.embedding_dim}")

    @property
    def mining(self) -> Mining:
        return Mining(**{setting: getattr(self, field) for setting, field in _MINING.items()})
