"""A trained model, and the folder that holds one: model.json and safetensors weights.

The weights are named after their checksum, and model.json names them. So replacing model.json, which is atomic,
switches from a whole old model to a whole new one, and no other file in the folder is touched.
"""

import dataclasses
import hashlib
import json
import logging
import os
import re
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from pathe.config import build
from pathe.errors import PatheError, option
from pathe.forking import refuse_lost_threads
from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding, Mirrors, Twins
from pathe.graph.mirrors import find_mirrors, find_twins
from pathe.io.writing import atomic
from pathe.models import MODELS, model_type
from pathe.models.confidence import Calibrator
from pathe.models.ledger import Ledger
from pathe.models.protocol import Model
from pathe.models.sketch import Sketch
from pathe.models.transductive import Transductive

log = logging.getLogger(__name__)

FEWEST_QUERIES = 20
"""With fewer validation queries, the error of a gain over popularity cannot be estimated."""
FORMAT_VERSION = 2
PRETRAINED = "pretrained"
"""The word for the model that ships with the package, and the name of its folder there."""
DESCRIPTION = "model.json"
_WEIGHTS = re.compile(r"weights-[0-9a-f]{12}\.safetensors")
_PLAIN_FIELDS = "outcome", "split_seed", "split_by", "split_keeps_twins", "fingerprint"
_PARTS: dict[str, Any] = {"calibrator": Calibrator, "sketch": Sketch, "ledger": Ledger, "inherited": Ledger}
"""The fields that write and read their own JSON."""
_FORMAT_1: dict[str, Any] = {"twins": None, "split_by": "random", "split_keeps_twins": False, "pretraining": {}}
"""What holds for every model of format 1, which does not say it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Trained:
    model: Model
    train_config: dict[str, Any] = field(default_factory=dict)
    """Every field of the training config, with the derived values filled in."""
    mirrors: Mirrors = ()
    """All the mirrored relations of the training graph."""
    twins: Twins | None = None
    """All its other twins. None if they were not looked for, as in format 1."""
    fingerprint: str | None = None
    """Of the file or folder that the model was trained from."""
    sketch: Sketch | None = None
    """Of the very triples that it was trained on."""
    ledger: Ledger | None = None
    """All those triples and the splits that were cut beside them, less `inherited`, if training can go on from here."""
    inherited: Ledger = field(default_factory=Ledger)
    """What the model that it started from had seen, through every earlier training but pretraining."""
    pretraining: dict[str, Sketch] = field(default_factory=dict)
    """Of each graph that the weights were pretrained on, by name. An overlap with these is reported, not refused."""
    split_seed: int = 0
    split_by: str = "random"
    split_keeps_twins: bool = True
    """Whether the split kept all twins together. That of format 1 kept only mirrors."""
    targets: tuple[str, ...] = ()
    """The relations that training was aimed at; none means all."""
    curve: tuple[dict[str, Any], ...] = ()
    """One row for each validation: step, learning_rate, loss, and the metrics."""
    outcome: dict[str, Any] = field(default_factory=dict)
    """How training ended, and the validation metrics of the kept weights and of popularity."""
    calibrator: Calibrator | None = None
    """Turns scores into confidences; a model without one leaves that column empty."""

    @property
    def num_parameters(self) -> int:
        return sum(parameter.numel() for parameter in self.model.parameters())

    def seen(self) -> Ledger:
        """What this training and every earlier one has seen, but for pretraining."""
        own = self.ledger or (Ledger.of_sketch(self.sketch) if self.sketch else Ledger())
        return self.inherited | own

    def weights_name(self) -> str:
        """The name of the weights' file, which holds their checksum."""
        return _weights_name(safetensors.torch.save(portable(self.model.state_dict())))

    def hiding(self, graph: Graph) -> Hiding:
        """What goes with a stated fact while it is scored, on a graph that is numbered by `Model.relations_for`.

        The twins of relations that training never saw are found in the graph, which takes a sort of its triples.
        """
        own, mirrors, twins = len(self.model.relations), self.mirrors, self.twins
        if twins is None:
            twins = find_twins(graph)
        elif graph.num_relations > own:
            twins += tuple(twin for twin in find_twins(graph) if max(twin[:2]) >= own)
        if graph.num_relations > own:
            mirrors += tuple(pair for pair in find_mirrors(graph) if max(pair) >= own)
        # A model that was trained with every link hidden has never met an answer that is its anchor's neighbour.
        return Hiding(mirrors=mirrors, twins=twins, every_link=self.train_config.get("hiding") == "links")

    def warn_if_unreliable(self) -> None:
        """Say so if validation found the model no better than popularity. Whatever uses a model calls this once."""
        own, baseline = self.outcome.get("validation"), self.outcome.get("popularity")
        if not (own and baseline) or self.outcome["beats_popularity"] or self.model.name == "popularity":
            return
        figures = f"MRR {own['mrr']:.4f} against {baseline['mrr']:.4f}, on {own['queries']:,} queries"
        if own["queries"] >= FEWEST_QUERIES:
            log.warning(f"do not rely on this model: it was no better than popularity in validation ({figures})")
        elif own["mrr"] <= baseline["mrr"]:
            log.warning(f"this model did not beat popularity in validation, but on too few queries to tell ({figures})")

    def __repr__(self) -> str:
        text = f"{self.model.name} model: {self.num_parameters:,} parameters, {len(self.model.relations):,} relations"
        if own := self.outcome.get("validation"):
            text += f", validation MRR {own['mrr']:.4f} (popularity {self.outcome['popularity']['mrr']:.4f})"
        return f"<{text}>"

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the model into a folder. A model that is there stays whole until this one is."""
        folder = Path(folder).expanduser()
        check_destination(folder, overwrite)
        weights = safetensors.torch.save(portable(self.model.state_dict()))
        name = _weights_name(weights)
        description = {
            "format_version": FORMAT_VERSION,
            "pathe_version": version("pathe"),
            "model": self.model.name,
            "weights": name,
            "parameters": self.num_parameters,
            "config": {"model": dataclasses.asdict(self.model.config), "train": self.train_config},
            **{key: getattr(self, key) for key in (*_PLAIN_FIELDS, "targets", "mirrors", "twins")},
            "relations": self.model.relations,
            "curve": self.curve,
            **{key: getattr(self, key) and getattr(self, key).to_json() for key in _PARTS},
            "pretraining": {name: sketch.to_json() for name, sketch in self.pretraining.items()},
        }
        if isinstance(self.model, Transductive):
            description["entities"] = self.model.entities
        write_atomically(folder / name, weights)
        write_atomically(folder / DESCRIPTION, json.dumps(description, indent=1, ensure_ascii=False).encode() + b"\n")
        for file in folder.iterdir():
            if _WEIGHTS.fullmatch(file.name) and file.name != name:
                file.unlink()


def portable(tensors: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """Copies on the CPU that share no memory, as safetensors wants them."""
    return {key: value.to("cpu", copy=True).contiguous() for key, value in tensors.items()}


def _weights_name(weights: bytes) -> str:
    return f"weights-{hashlib.sha256(weights).hexdigest()[:12]}.safetensors"


def write_atomically(path: Path, content: bytes) -> None:
    """Whatever stops the process, the file holds either what it held before or all of `content`."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic(path) as file:
            file.write(content)
    except OSError as error:
        raise PatheError(f"cannot write {path}: {error.strerror}. What was saved before is intact") from None


def holds_model(folder: Path) -> bool:
    """Whether the folder holds one of our models, even a damaged one. Other tools write a model.json too."""
    description = folder / DESCRIPTION
    return description.is_file() and (
        any(_WEIGHTS.fullmatch(file.name) for file in folder.iterdir())
        or b'"pathe_version"' in description.read_bytes()
    )


def check_destination(folder: Path, overwrite: bool) -> None:
    """Refuse a place where a new model would replace something unasked, or land among other people's files."""
    if holds_model(folder):
        if not overwrite:
            raise PatheError(
                f"{folder} already holds a model; choose another {option('out')}, "
                f"or replace it with {option('overwrite', True)}"
            )
    elif folder.exists() and (
        not folder.is_dir() or any(not _WEIGHTS.fullmatch(f.name) and f.name[0] != "." for f in folder.iterdir())
    ):
        raise PatheError(
            f"{folder} exists and is not a model, so it is left alone; give {option('out')} a new or empty folder"
        )


def check_format(found: int, path: Path) -> None:
    if found > FORMAT_VERSION:
        raise PatheError(
            f"{path} has format version {found}, and pathe {version('pathe')} reads up to {FORMAT_VERSION}; "
            "upgrade pathe"
        )


def resume_path(folder: Path) -> Path:
    """The state of an unfinished run lies beside the folder, since DVC empties a stage's outputs before it runs."""
    return Path(f"{os.path.abspath(folder)}.resume")


def shipped_folder() -> Path:
    return Path(__file__).with_name(PRETRAINED)


def model_folder(source: str | os.PathLike[str]) -> Path:
    """The folder that MODEL names. The word `pretrained` is the shipped model, unless a folder has that name."""
    folder = Path(source).expanduser()
    return shipped_folder() if os.fspath(source) == PRETRAINED and not folder.is_dir() else folder


def load_model(source: str | os.PathLike[str] | Trained, *, model: type[Model] | None = None) -> Trained:
    """The model in a folder, or "pretrained", on the CPU and in eval mode. A `Trained` is returned as it is.

    model: its class, if that is not built in. A checkpoint holds only the class's name, and no code is found by it.
    """
    refuse_lost_threads()
    if isinstance(source, Trained):
        return source
    folder = model_folder(source)
    if not holds_model(folder):
        if resume_path(folder).exists():
            raise PatheError(f"the training of {folder} has not finished; train again with {option('resume', True)}")
        problem = f"holds no {DESCRIPTION} written by pathe" if folder.exists() else "does not exist"
        raise PatheError(f"{folder} {problem}; a model is the folder that training wrote, or the word {PRETRAINED}")
    try:
        return _read(folder, model)
    except PatheError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise PatheError(f"{folder / DESCRIPTION} is truncated or damaged ({error}); copy the model again") from None
    except OSError as error:
        raise PatheError(f"cannot read {error.filename}: {error.strerror}; copy the whole model folder") from None


def _class_of(folder: Path, name: str, given: type[Model] | None) -> type[Model]:
    if given is None and name not in MODELS:
        raise PatheError(
            f"{folder} holds a {name!r} model, which is not built into pathe {version('pathe')}; "
            "load it in Python with its class, as in pathe.load_model(folder, model=MyModel)"
        )
    model_class = model_type(name if given is None else given)
    if model_class.name != name:
        raise PatheError(
            f"{folder} holds a {name!r} model, but {model_class.__name__}.name is {model_class.name!r}; "
            "give the class that it was trained with"
        )
    return model_class


def _read(folder: Path, given: type[Model] | None) -> Trained:
    description = json.loads((folder / DESCRIPTION).read_bytes())
    format_version = description["format_version"]
    check_format(format_version, folder)
    if format_version == 1:
        description |= _FORMAT_1
    file = folder / Path(description["weights"]).name
    weights = file.read_bytes()
    if _weights_name(weights) != file.name:
        raise PatheError(f"{file} is truncated or damaged: its checksum differs; copy the model again")
    model_class = _class_of(folder, description["model"], given)
    labels = ["relations", "entities"] if issubclass(model_class, Transductive) else ["relations"]
    settings, tensors = model_class.migrated(
        format_version, description["config"]["model"], safetensors.torch.load(weights)
    )
    config: Any = build(model_class.config_type, settings, "model")
    with torch.random.fork_rng(devices=[]):
        model = model_class(config, *(tuple(description[key]) for key in labels))
    try:
        model.load_state_dict(tensors)
    except RuntimeError:
        source = (
            f"pathe {description['pathe_version']}" if model_class.name in MODELS else f"another {model_class.__name__}"
        )
        raise PatheError(
            f"the weights in {folder} do not fit the model that {DESCRIPTION} describes; "
            f"it was written by {source}, so use that version or train again"
        ) from None
    twins = description["twins"]
    return Trained(
        model=model.eval(),
        train_config=description["config"]["train"],
        mirrors=tuple((first, second) for first, second in description["mirrors"]),
        twins=None if twins is None else tuple((first, second, backward) for first, second, backward in twins),
        **{key: part.from_json(description[key]) for key, part in _PARTS.items() if description.get(key)},
        pretraining={name: Sketch.from_json(stored) for name, stored in description["pretraining"].items()},
        targets=tuple(description["targets"]),
        curve=tuple(description["curve"]),
        **{key: description[key] for key in _PLAIN_FIELDS},
    )
