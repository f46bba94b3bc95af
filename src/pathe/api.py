"""The public verbs. Each command is one of them, and a keyword has the name of its flag.

A graph is anything that `load_graph` takes, and a model is what `train` returns or the folder that it wrote.
`names` are the graph's entity tables, as in `load_graph`.
"""

import dataclasses
import functools
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from pathe import processes
from pathe.config import check_choice, read_settings
from pathe.devices import find_device
from pathe.errors import PatheError, option
from pathe.evaluation.adjusting import adjusted
from pathe.evaluation.evaluator import evaluate_model
from pathe.evaluation.held_out import split_as_trained, with_test_file
from pathe.forking import refuse_lost_threads
from pathe.graph.splitting import SplitRule
from pathe.io import loading
from pathe.io.columns import Columns
from pathe.io.reading import read_table
from pathe.io.writing import write_table
from pathe.models import DEFAULT_MODEL, model_type
from pathe.models.checkpoint import Trained, load_model, shipped_folder
from pathe.models.ledger import Ledger
from pathe.models.protocol import Model
from pathe.models.tasks import TASKS
from pathe.prediction.delivery import check_out
from pathe.prediction.embed import embed
from pathe.prediction.predict import predict
from pathe.prediction.predictor import Predictor
from pathe.prediction.score import score
from pathe.report import profile as profiling
from pathe.training.clock import deadline_after
from pathe.training.resume import Destination
from pathe.training.settings import Settings
from pathe.training.start import SCRATCH, Start, can_go_on, default_start, inherit, ledger_of, named_start
from pathe.training.trackers import check_trackers, tracking
from pathe.training.trainer import train_model

__all__ = ["Predictor", "embed", "evaluate", "load_graph", "load_model", "predict", "profile", "score", "train"]

FilePath = str | os.PathLike[str]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
LOGS = "logs"
_log = logging.getLogger(__name__)


def _fork_checked(verb: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @functools.wraps(verb)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        refuse_lost_threads()
        return verb(*args, **kwargs)

    checked.__module__ = __name__  # where pickle finds it
    return checked


load_graph, profile = _fork_checked(loading.load_graph), _fork_checked(profiling.profile)


def train(
    graph: Any,
    *,
    out: FilePath | None = None,
    model: str | type[Model] = DEFAULT_MODEL,
    start: Start | None = None,
    task: str | None = None,
    relation: str | Sequence[str] = (),
    max_minutes: float | None = None,
    seed: int | None = None,
    split_seed: int = 0,
    split_by: str = "random",
    device: str = "auto",
    config: FilePath | Mapping[str, Any] | None = None,
    log: str | Sequence[str] = (),
    resume: bool = False,
    overwrite: bool = False,
    columns: Columns = None,
    names: Any = (),
    progress: bool = True,
    started: float | None = None,
) -> Trained:
    """Train a model, and save it in the folder `out` if one is given.

    model: the name of a model, or a subclass of `pathe.models.protocol.Model`.
    start: (the flag --from) a model to go on from, "pretrained" or "scratch". By default, what suits model and graph.
    task: "link" (the default) ranks the missing end of a triple, and "relation" the relation between two entities.
    relation: aim training at these relations; the others stay as context.
    split_by: "random", "time", or "head" or "tail" to hold out all the facts of some entities at that end.
    max_minutes: return within this time of the call, or of `started`, a reading of `time.monotonic`.
    config: a YAML file or a mapping, such as {"train.steps": 500} or {"model": {"hops": 3}}.
    log: "tensorboard", "wandb" or both, to report each validation there too. Their files go under ./logs.
    """
    deadline = deadline_after(max_minutes, started)
    # What can be refused without the graph is refused before a large one is read.
    values = read_settings(config) | ({} if seed is None else {"train.seed": seed})
    settings = Settings.of(model, values | _task_setting(model_type(model), task, values))
    rule, targets = SplitRule(seed=split_seed, by=split_by), _labels(relation)
    check_trackers(_labels(log))
    processes.join(find_device(device))
    destination = Destination.at(out if processes.is_first() else None)
    with destination.locked():
        saved = processes.from_first(lambda: destination.claim(resume, overwrite))
        if saved:
            rule = dataclasses.replace(rule, keeps_twins=saved.identity["split_keeps_twins"])
            start = start or (SCRATCH if saved.identity["start"] == SCRATCH else None)
        begun = None if start is None else named_start(start, settings)
        source = load_graph(graph, columns=columns, names=names)
        if "valid" in source.held_out and split_by != "random":
            _log.warning(f"{source.name} has splits of its own, so {option('split_by', split_by)} cuts nothing")
        inherited = inherit(begun, source) if begun else Ledger()
        dataset = source.dataset(rule, targets, inherited.places(source.given, source.given.triples))
        trackers = _labels(log) if processes.is_first() else ()
        with tracking(trackers, LOGS, Path(out).name if out else settings.model_class.name) as watch:
            return train_model(
                dataset.train,
                dataset.valid,
                settings=settings,
                start=default_start(settings, dataset.train) if start is None else begun,
                targets=targets,
                deadline=deadline,
                device=device,
                out=out,
                resume=resume,
                overwrite=overwrite,
                fingerprint=source.fingerprint,
                split=rule,
                ledger=ledger_of(dataset, source) if can_go_on(settings.model_class) else None,
                inherited=inherited,
                progress=progress and processes.is_first(),
                watch=watch,
            )


def evaluate(
    model: Trained | FilePath,
    graph: Any,
    *,
    task: str | None = None,
    split: str | None = None,
    test: Any = None,
    relation: str | Sequence[str] = (),
    side: str | None = None,
    candidates: Any = None,
    type: str | None = None,
    negatives: int | None = None,
    ties: str = "realistic",
    config: FilePath | Mapping[str, Any] | None = None,
    breakdown: bool = False,
    ranks: FilePath | None = None,
    assume_new: bool = False,
    device: str = "auto",
    columns: Columns = None,
    names: Any = (),
    progress: bool = True,
) -> dict[str, Any]:
    """Filtered ranking metrics under each protocol, and popularity's on the same queries: result["all"]["mrr"].

    task: "link" or "relation", for a model that was trained for both.
    split: "test" (the default), "valid" or "valid+test". test: a file or frame of triples to rank instead.
    side: "head" or "tail", to ask only for that end. candidates, type: the entities to rank among.
    negatives: also rank against samples of so many entities, as protocol `sampled`.
    ties: "realistic" counts a rival that ties as half, and "last" in full.
    config: settings that shape no weight, such as {"model.paths_per_entity": 8}, for this evaluation alone.
    breakdown: add the metrics of groups of queries, the pretrained model's, and the calibration.
    ranks: a table to write each query's rank to.
    assume_new: go on where it cannot be checked that the model was not trained on the triples.
    """
    if split is not None and test is not None:
        raise PatheError(f"{option('split')} and {option('test')} both say which triples to rank; give one of them")
    check_out(ranks, model, graph, test, candidates, names)
    place = find_device(device)
    trained = adjusted(load_model(model), read_settings(config), place)
    trained.warn_if_unreliable()
    processes.join(place)
    source = load_graph(graph, columns=columns, names=names, beside=[test])
    check_out(ranks, source)
    evaluation = evaluate_model(
        trained,
        split_as_trained(trained, source) if test is None else with_test_file(trained, source, test, columns),
        task=task,
        split=split or "test",
        relations=_labels(relation),
        side=side,
        candidates=None if candidates is None else read_table(candidates, ("entity",))["entity"],
        entity_type=type,
        negatives=negatives,
        ties=ties,
        assume_new=assume_new,
        progress=progress and processes.is_first(),
    )
    if ranks is not None:
        processes.from_first(lambda: write_table(evaluation.table(), ranks))
    summary = evaluation.summary()
    if breakdown:
        is_pretrained = trained.pretraining and trained.sketch is None
        second = None if is_pretrained or "task" in summary else load_model(shipped_folder())
        summary |= evaluation.breakdown(second, progress and processes.is_first())
    return summary


def _task_setting(model_class: type[Model], task: str | None, settings: Mapping[str, Any]) -> dict[str, str]:
    if task is None:
        return {}
    check_choice(option("task"), task, TASKS)
    if settings.get("model.task", task) != task:
        raise PatheError(f"{option('task')} is {task}, but model.task is {settings['model.task']}; give one of them")
    if any(field.name == "task" for field in dataclasses.fields(model_class.config_type)):
        return {"model.task": task}
    if task != "link":
        others = f"{option('model', 'bridge')} or {option('model', 'pathe')}"
        raise PatheError(f"the {model_class.name} model predicts links only; use {others}")
    return {}


def _labels(relation: str | Sequence[str] | None) -> tuple[str, ...]:
    return (relation,) if isinstance(relation, str) else tuple(sorted(set(relation or ())))
