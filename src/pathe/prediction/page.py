"""Results as one HTML page that loads nothing else, to hand to someone who will act on them."""

import base64
import hashlib
import logging
import os
from collections.abc import Iterable
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import polars as pl
from jinja2 import Environment, StrictUndefined

from pathe.errors import PatheError, option
from pathe.graph.numbering import TRIPLE
from pathe.graph.source import Source
from pathe.models.checkpoint import Trained, write_atomically
from pathe.prediction.frames import cases_text
from pathe.prediction.names import Names
from pathe.prediction.options import PredictOptions, ScoreOptions, listed
from pathe.prediction.predictor import Predictor

log = logging.getLogger(__name__)

MOST_ROWS = 20_000
"""A browser takes too long to open more."""
_NUMBERS = "query", "rank", "confidence", "score", "priority"
_NOTES = "known", "head_degree", "tail_degree", "path_found"


def write_page(
    batches: Iterable[pl.DataFrame],
    out: Any,
    predictor: Predictor,
    options: PredictOptions | ScoreOptions,
    model: Any,
    graph: Any,
) -> None:
    """model, graph: as the user gave them, for their names."""
    rows = _gathered(batches, out)
    resources = files(__package__)
    script = resources.joinpath("page.js").read_text("utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"cases": cases_text, "count": "{:,}".format}
    names, trained = predictor.path_names, predictor.trained
    page = environment.from_string(resources.joinpath("page.html").read_text("utf-8")).render(
        title=_title(options, rows),
        choices=_choices(options),
        model_name=_name(model),
        trained=trained,
        quality=_quality(trained),
        graph_name=graph.name if isinstance(graph, Source) else _name(graph),
        graph=predictor.graph,
        rows=rows.to_dicts(),
        numbers=[name for name in _NUMBERS if name in rows.columns and rows[name].count()],
        notes=[name for name in _NOTES if name in rows.columns and (name != "known" or rows[name].any())],
        explained="paths" in rows.columns,
        entity_names=_entity_names(names, rows),
        relation_names=dict(zip(names.graph.relations, names.relations, strict=True)),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=version("pathe"),
    )
    write_atomically(Path(out).expanduser(), page.encode(errors="replace"))
    log.info(f"wrote {len(rows):,} rows to {out}")


def _gathered(batches: Iterable[pl.DataFrame], out: Any) -> pl.DataFrame:
    frames, count = [], 0
    for frame in batches:
        frames.append(frame)
        if (count := count + len(frame)) > MOST_ROWS:
            raise PatheError(f"{out}: a page holds at most {MOST_ROWS:,} rows; lower {option('top')}, or write a table")
    return pl.concat(frames)


def _name(given: Any) -> str:
    """Of a file or a folder, without the path that leads to it on this machine."""
    return Path(os.path.abspath(given)).name if isinstance(given, str | os.PathLike) else ""


def _entity_names(names: Names, rows: pl.DataFrame) -> dict[str, str]:
    """By label, for the entities on the page."""
    labels = {*rows["head"], *rows["tail"]}
    for paths in rows["paths"].to_list() if "paths" in rows.columns else ():
        labels.update(label for path in paths for triple in path["triples"] for label in triple[::2])
    shown = names.graph.entities.is_in(list(labels))
    return dict(zip(names.graph.entities.filter(shown), names.entities.filter(shown), strict=True))


def _title(options: PredictOptions | ScoreOptions, rows: pl.DataFrame) -> str:
    if isinstance(options, ScoreOptions):
        if options.triples is not None:
            return f"Scores of the triples of {Path(options.triples.where).name}"
        return f"Stated facts{' of ' if options.relation else ''}{', '.join(listed(options.relation))}, worst first"
    if options.queries is not None:
        return f"Answers to the queries of {Path(options.queries.where).name}"
    first = rows.row(0, named=True) if len(rows) else {}
    head, relation, tail = (
        first.get(f"{field}_name", getattr(options, field)) if field in options.given else "?" for field in TRIPLE
    )
    return f"The best new pairs of {relation}" if options.discovers else f"{head} —{relation}→ {tail}"


def _choices(options: PredictOptions | ScoreOptions) -> dict[str, str]:
    """The options that decided which rows and paths are shown."""
    values = {name: getattr(options, name, None) for name in ("top", "type", "head_type", "min_confidence")}
    values |= {name: ", ".join(listed(getattr(options, name))) for name in ("via", "avoid")}
    for name in "candidates", "head_candidates":
        if table := getattr(options, name, None):
            values[name] = f"{len(table.frame):,} listed"
    return {name.replace("_", " "): str(value) for name, value in values.items() if value}


def _quality(trained: Trained) -> str:
    own, baseline = trained.outcome.get("validation"), trained.outcome.get("popularity")
    if not (own and baseline):
        return "Not measured on this graph. pathe evaluate measures it."
    scope = f" of {', '.join(trained.targets)}" if trained.targets else ""
    text = (
        f"MRR {own['mrr']:.3f} and Hits@10 {own['hits10']:.3f}, against {baseline['mrr']:.3f} and "
        f"{baseline['hits10']:.3f} for ranking by popularity, on {own['queries']:,} validation queries{scope} "
        "of the graph that the model was trained on."
    )
    return (
        text if trained.outcome["beats_popularity"] else f"{text} That does not show it to be better than popularity."
    )
