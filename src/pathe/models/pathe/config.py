"""PathE's settings. The sizes are the article's for FB15k-237, under the names of the authors' configs."""

from dataclasses import dataclass
from typing import Literal

from pathe.config import check_range
from pathe.errors import PatheError, option
from pathe.graph.walks import LIMITS, Mining
from pathe.models.tasks import Task

_MINING = {"walks": "walks_per_entity", "steps": "walk_steps", "shortest": "shortest_walk", "seed": "walk_seed"}


@dataclass(frozen=True, kw_only=True)
class PathEConfig:
    task: Task = "link"
    """What is validated, and evaluated by default."""
    embedding_dim: int = 64
    node_projector: Literal["dummy", "GCN"] = "dummy"
    """What a direction's counts go through: a linear map, or a softmax that mixes learned relation features."""
    positions: Literal["relative", "left_to_right", "none"] = "relative"
    """A token's position is its distance from the entity, its place in the sequence, or not given."""
    nhead: int = 2
    """Attention heads of the encoder."""
    num_encoder_layers: int = 1
    """Each layer before the last computes every token, so a second layer costs many times the first."""
    dim_feedforward: int = 256
    ent_aggregation: Literal["transformer", "avg", "single_query", "recurrent", "laf"] = "transformer"
    """How an entity's views become its embedding."""
    num_agg_layers: int = 1
    num_agg_heads: int = 1
    laf_units: int = 4
    context_heads: int = 0
    """Heads with which each entity of a pair attends to the other's views; 0 is off."""
    paths_per_entity: int = 4
    """The most views of an entity; each reads one walk into it and one out of it."""
    dropout: float = 0.0
    """Inside the Transformer layers, except on the attention weights of a stack's last layer."""
    count_dropout: float = 0.1
    """On the relational context. The article has 0.5 with `dummy`, and 0 with `GCN`."""
    log_counts: bool = True
    """Project log1p of the counts. The article projects them raw."""
    hide_targets: bool = True
    """Hide a step's triples from the counts and the walks that it reads. The article does not."""
    num_negatives: int = 512
    """Entities drawn for each step and shared by its queries. A graph with no more than these uses all."""
    loss: Literal["ce", "bce", "nssa"] = "ce"
    """The link loss."""
    loss_weight: float | None = None
    """The share of the link loss; the rest goes to the relation loss. By default the task's loss has it all."""
    label_smoothing: float = 0.0
    """Of the relation loss."""
    class_weights: bool = False
    """Give every relation the same total weight in the relation loss."""
    muon: bool = False
    """Train the inner linear maps with Muon. The article trains everything with Adam."""
    walks_per_entity: int = 20
    walk_steps: int = 10
    shortest_walk: int = 2
    walk_seed: int = 0
    """Decides the mined walks, and which of them an entity reads outside training."""

    def __post_init__(self) -> None:
        check_range(self, "model", ["embedding_dim", "nhead", "num_agg_heads"], 1, 1025)
        check_range(self, "model", ["num_encoder_layers", "num_agg_layers", "laf_units", "paths_per_entity"], 1, 65)
        check_range(self, "model", ["context_heads"], 0, 1025)
        check_range(self, "model", ["dim_feedforward", "num_negatives"], 1, 65537)
        check_range(self, "model", ["dropout", "count_dropout", "label_smoothing"], 0, 1)
        for setting, (least, most) in LIMITS.items():
            check_range(self, "model", [_MINING[setting]], least, most + 1)
        for field in ("nhead", "num_agg_heads", "context_heads"):
            heads = getattr(self, field)
            if heads and self.embedding_dim % heads:
                raise PatheError(f"model.{field} is {heads}, but must divide model.embedding_dim, {self.embedding_dim}")
        self._check_losses()

    def _check_losses(self) -> None:
        shares = self.shares
        if not 0 <= shares["link"] <= 1:
            raise PatheError(f"model.loss_weight is {self.loss_weight}, but must be from 0 to 1")
        if not shares[self.task]:
            raise PatheError(
                f"model.loss_weight is {self.loss_weight}, which leaves the {self.task} task untrained; "
                f"set it to auto, or change {option('task')}"
            )
        for field, task in (("loss", "link"), ("label_smoothing", "relation"), ("class_weights", "relation")):
            if not shares[task] and getattr(self, field) != getattr(PathEConfig, field):
                raise PatheError(
                    f"model.{field} is {getattr(self, field)}, but acts only on the {task} loss, which has no weight; "
                    f"leave it out, use {option('task', task)}, or train both with a model.loss_weight between 0 and 1"
                )

    @property
    def shares(self) -> dict[str, float]:
        """The weight of each task's loss."""
        link = float(self.task == "link") if self.loss_weight is None else self.loss_weight
        return {"link": link, "relation": 1 - link}

    @property
    def mining(self) -> Mining:
        return Mining(**{setting: getattr(self, field) for setting, field in _MINING.items()})
