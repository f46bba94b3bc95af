"""An evaluation's summary as tables for the terminal."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from pathe.cli.console import one_line

_METRICS = {"mrr": "MRR", "mrr_error": "±", "hits1": "Hits@1", "hits3": "Hits@3", "hits10": "Hits@10"}
_BASELINES = {"popularity_mrr": "pop. MRR", "pretrained_mrr": "pretr. MRR"}
_GROUPS = {
    "by_side": "asked for",
    "by_support": "answers known",
    "by_degree": "answer's degree",
    "by_relation": "relation",
}
_BINS = {
    "suggestions": "suggestions",
    "confidence": "mean confidence",
    "weighted_share": "share of facts",
    "plain_share": "share held out",
}


def summary_text(summary: dict[str, Any]) -> str:
    models = {summary["model"]: summary} | {key: summary[key] for key in ("pretrained", "popularity") if key in summary}
    columns = _METRICS | {"queries": "queries"}
    rows = [
        (protocol, name, *_cells(results[protocol], columns))
        for protocol in summary["popularity"]
        for name, results in models.items()
    ]
    lines = [_table(("protocol", "model", *columns.values()), rows, labels=(0, 1)), *_notes(summary)]
    for key, title in _GROUPS.items():
        if groups := summary.get(key):
            present = {name: text for name, text in _BASELINES.items() if name in next(iter(groups.values()))}
            lines += ["", _group_table(groups, _METRICS | present | {"queries": "queries"}, f"{title} (protocol all)")]
    if (calibration := summary.get("calibration")) and calibration["bins"]:
        lines += ["", _group_table(calibration["bins"], _BINS, "confidence")]
        lines.append(f"The calibration error is {calibration['error']:.3f}, over {calibration['queries']:,} queries.")
    return "\n".join(lines)


def _notes(summary: dict[str, Any]) -> Iterator[str]:
    yield (
        f"± is one standard error. {summary['parameters']:,} parameters. "
        f"{summary['mirrored_share']:.1%} of the ranked triples have their mirror or another twin in the context graph."
    )
    if "task" in summary:
        yield "Each query ranks the relations between a head and a tail."
    overlap = summary.get("pretraining_overlap") or summary.get("pretrained", {}).get("pretraining_overlap", {})
    for name, share in overlap.items():
        if share:
            yield f"About {share:.0%} of the ranked triples are facts of {one_line(name)}, which pretraining used."


def _cells(values: dict[str, Any], keys: Iterable[str]) -> Iterator[str]:
    for value in (values[key] for key in keys):
        yield "-" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.4f}"


def _group_table(groups: dict[str, Any], columns: dict[str, str], title: str) -> str:
    """The name comes last, so that a long label shifts no column."""
    rows = [(*_cells(values, columns), one_line(name)) for name, values in groups.items()]
    return _table((*columns.values(), title), rows, labels=(len(columns),))


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]], labels: Sequence[int]) -> str:
    """labels: the columns that hold no numbers. No cell is wrapped, cut or read as markup."""
    columns = [Column(header, justify="left" if i in labels else "right") for i, header in enumerate(headers)]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(Text, row))
    drawn = io.StringIO()
    Console(file=drawn, width=1 << 20, color_system=None, force_jupyter=False).print(table)
    return "\n".join(line.rstrip() for line in drawn.getvalue().splitlines())
