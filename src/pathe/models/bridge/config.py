"""The bridge model's settings."""

from dataclasses import dataclass

from pathe.config import check_choice, check_range
from pathe.errors import PatheError, setting
from pathe.graph.derived import KINDS
from pathe.models.tasks import Task

_WIDTHS = 8, 16, 32, 64, 128


@dataclass(frozen=True, kw_only=True)
class BridgeConfig:
    """A field left None is derived from the graph and its validation triples."""

    task: Task = "link"
    width: int = 32
    """Of contexts and states; a power of two, since other vectors compile to far slower code."""
    hidden: int = 64
    """Units in the prior and in the final score; the relation head has twice as many."""
    hops: int | None = None
    """The longest path from the anchor to a candidate."""
    senders: int | None = None
    """The most entities that send in one hop."""
    fanout: int = 32768
    """A hop's senders divide this among them, and always send the bundles within their share. As many edges again go
    to the larger bundles that are worth most."""
    fanin: int = 8192
    """In the last hop, a candidate skips its bundles that are larger than this."""
    shortlist: int = 1024
    """Candidates that take the last hop and get the full score."""
    negatives: int = 128
    """The shortlist's length in training."""
    sample: int = 4096
    """Entities drawn each step, from which come the negatives that a query does not reach."""
    sharpness: float = 0.8
    """How strongly the draw of negatives follows the coarse score."""
    coarse_weight: float = 0.3
    """Of the coarse score's loss."""
    dropout: float | None = None
    """The chance that training leaves a relation out of a context."""
    statistics: bool | None = None
    """Whether the relation encoder reads the graph's statistics, which lets the model serve new relations."""
    table_dropout: float = 0.03
    """The chance that a training step does without a relation's own rows, as it must for a new relation."""
    derived: tuple[str, ...] = ()
    """The kinds of edge that it derives from an entity table, or "none". If training is given no kind, it chooses."""
    derived_relations: tuple[str, ...] = ()
    """Their relations that have rows in the tables. Training sets this."""
    encoder: str | None = None
    """The sentence encoder of the kind "meaning": "default", a name on the model hub, or a folder."""

    @property
    def kinds(self) -> tuple[str, ...]:
        return tuple(kind for kind in KINDS if kind in self.derived)

    def __post_init__(self) -> None:
        for kind in self.derived:
            check_choice("an item of model.derived", kind, (*KINDS, "none"))
        if self.kinds and "none" in self.derived:
            raise PatheError(f"model.derived has both none and {self.kinds[0]}; give one or the other")
        if "meaning" in self.derived and not self.encoder:
            raise PatheError(f"the kind meaning needs a sentence encoder; add {setting('model.encoder', 'default')}")
        if (self.kinds or self.encoder) and self.task == "relation":
            raise PatheError("derived edges serve links only; leave out model.derived and model.encoder")
        check_range(self, "model", ["hops"], 1, 17)
        check_range(self, "model", ["hidden"], 1, 4097)
        check_range(self, "model", ["senders", "fanout", "fanin", "shortlist", "negatives", "sample"], 1, 2**31)
        check_range(self, "model", ["sharpness", "coarse_weight"], 0)
        check_range(self, "model", ["dropout", "table_dropout"], 0, 1)
        if self.statistics and self.task == "relation":
            raise PatheError("model.statistics describes the relation that is asked for, so it serves links only")
        if self.width not in _WIDTHS:
            raise PatheError(f"model.width is {self.width}, but must be one of {', '.join(map(str, _WIDTHS))}")
