"""The public verbs. Each command is one of them, and a keyword has the name of its flag.

A graph is anything that `load_graph` takes, and a model is what `train` returns or the folder that it wrote.
"""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pathe import processes
from pathe.config import check_choice, read_settings
from pathe.devices import find_device
from pathe.errors import PatheError
from pathe.evaluation.adjusting import adjusted
from pathe.evaluation.evaluator import evaluate_model
from pathe.evaluation.held_out import split_as_trained, with_test_file
from pathe.io.columns import Columns
from pathe.io.loading import load_graph
from pathe.io.reading import read_table
from pathe.io.writing import write_table
from pathe.models import DEFAULT_MODEL, model_type
from pathe.models.checkpoint import Trained, load_model
from pathe.models.protocol import Model
from pathe.models.tasks import TASKS
from pathe.prediction.delivery import check_out
from pathe.prediction.embed import embed
from pathe.prediction.predict import predict
from pathe.prediction.predictor import Predictor
from pathe.prediction.score import score
from pathe.report.profile import profile
from pathe.training.clock import deadline_after
from pathe.training.resume import Destination
from pathe.training.trackers import check_trackers, tracking
from pathe.training.trainer import configs, train_model

__all__ = ["Predictor", "embed", "evaluate", "load_graph", "load_model", "predict", "profile", "score", "train"]

FilePath = str | os.PathLike[str]
LOGS = "logs"


def train(
    graph: Any,
    *,
    out: FilePath | None = None,
    model: str | type[Model] = DEFAULT_MODEL,
    task: str | None = None,
    relation: str | Sequence[str] = (),
    max_minutes: float | None = None,
    seed: int | None = None,
    split_seed: int = 0,
    device: str = "auto",
    config: FilePath | Mapping[str, Any] | None = None,
    log: str | Sequence[str] = (),
    resume: bool = False,
    overwrite: bool = False,
    columns: Columns = None,
    progress: bool = True,
    started: float | None = None,
) -> Trained:
    """Train a model, and save it in the folder `out` if one is given.

    model: the name of a model, or a subclass of `pathe.models.protocol.Model`.
    task: "link" (the default) ranks the missing end of a triple, and "relation" the relation between two entities.
    relation: aim training at these relations; the others stay as context.
    max_minutes: return within this time of the call, or of `started`, a reading of `time.monotonic`.
    config: a YAML file or a mapping, such as {"train.steps": 500} or {"model": {"hops": 3}}.
    log: "tensorboard", "wandb" or both, to report each validation there too. Their files go under ./logs.
    """
    deadline = deadline_after(max_minutes, started)
    settings = read_settings(config) | ({} if seed is None else {"train.seed": seed})
    settings |= _task_setting(model_type(model), task, settings)
    # What can be refused without the graph is refused before a large one is read.
    configs(model, settings)
    check_trackers(_labels(log))
    processes.join(find_device(device))
    processes.from_first(lambda: Destination.at(out).claim(resume, overwrite))
    trackers = _labels(log) if processes.is_first() else ()
    source, targets = load_graph(graph, columns=columns), _labels(relation)
    dataset = source.dataset(split_seed, targets)
    with tracking(trackers, LOGS, Path(out).name if out else model_type(model).name) as watch:
        return train_model(
            dataset.train,
            dataset.valid,
            model=model,
            settings=settings,
            targets=targets,
            deadline=deadline,
            device=device,
            out=out,
            resume=resume,
            overwrite=overwrite,
            fingerprint=source.fingerprint,
            split_seed=split_seed,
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
    negatives: int | None = None,
    config: FilePath | Mapping[str, Any] | None = None,
    breakdown: bool = False,
    ranks: FilePath | None = None,
    assume_new: bool = False,
    device: str = "auto",
    columns: Columns = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Filtered ranking metrics under each protocol, and popularity's on the same queries: result["all"]["mrr"].

    task: "link" or "relation", for a model that was trained for both.
    split: "test" (the default), "valid" or "valid+test". test: a file or frame of triples to rank instead.
    side: "head" or "tail", to ask only for that end. candidates: the entities to rank among.
    negatives: also rank against samples of so many entities, as protocol `sampled`.
    config: settings that shape no weight, such as {"model.paths_per_entity": 8}, for this evaluation alone.
    breakdown: add `by_relation` and `by_degree`.
    ranks: a table to write each query's rank to.
    assume_new: go on where it cannot be checked that the model was not trained on the triples.
    """
    if split is not None and test is not None:
        raise PatheError("--split and --test both say which triples to rank; give one of them")
    check_out(ranks, model, graph, test, candidates)
    place = find_device(device)
    trained = adjusted(load_model(model), read_settings(config), place)
    processes.join(place)
    source = load_graph(graph, columns=columns)
    evaluation = evaluate_model(
        trained,
        split_as_trained(trained, source) if test is None else with_test_file(trained, source, test, columns),
        task=task,
        split=split or "test",
        relations=_labels(relation),
        side=side,
        candidates=None if candidates is None else read_table(candidates, ("entity",))["entity"],
        negatives=negatives,
        assume_new=assume_new,
        progress=progress and processes.is_first(),
    )
    if ranks is not None:
        processes.from_first(lambda: write_table(evaluation.table(), ranks))
    return evaluation.summary() | (evaluation.breakdown() if breakdown else {})


def _task_setting(kind: type[Model], task: str | None, settings: Mapping[str, Any]) -> dict[str, str]:
    if task is None:
        return {}
    check_choice("--task", task, TASKS)
    if settings.get("model.task", task) != task:
        raise PatheError(f"--task is {task}, but model.task is {settings['model.task']}; give one of them")
    if any(field.name == "task" for field in dataclasses.fields(kind.config_type)):
        return {"model.task": task}
    if task != "link":
        raise PatheError(f"the {kind.name} model predicts links only; use --model bridge or --model pathe")
    return {}


def _labels(relation: str | Sequence[str] | None) -> tuple[str, ...]:
    return (relation,) if isinstance(relation, str) else tuple(sorted(set(relation or ())))
