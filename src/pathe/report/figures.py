"""The figures of the article. A measured value is drawn solid, and a quoted one dashed and hollow."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from pathe.analysis.correlations import SHORT
from pathe.report.results import (
    ABLATED_GRAPHS,
    ARTICLE_GRAPHS,
    GRAPHS,
    MODELS,
    OTHER_GRAPHS,
    PATH_RUNS,
    SCORES,
    Results,
)
from pathe.report.style import COLOURS, DIVERGING, GREY, MARKERS
from pathe.report.table import NOT_RUN, Quoted

_QUOTED: dict[str, Any] = {"linestyle": "--", "linewidth": 1, "markerfacecolor": "white", "zorder": 1.8}
_LOOKS: dict[str, dict[str, Any]] = {
    model: {"color": colour, "marker": marker} for model, colour, marker in zip(MODELS, COLOURS, MARKERS, strict=False)
}


def _numbers(cells: Sequence[Quoted | float | None]) -> np.ndarray:
    return np.array([cell.value if isinstance(cell, Quoted) else cell for cell in cells], float)


def _legend(figure: Figure, entries: Mapping[str, Mapping[str, Any]]) -> None:
    lines = [Line2D([], [], label=label, **look) for label, look in entries.items()]
    figure.legend(handles=lines, loc="outside lower center", ncols=len(lines), handlelength=2.6, columnspacing=1.4)


def _title(title: str, measured: Any) -> str:
    return title if measured else f"{title} ({NOT_RUN})"


def _by_degree(results: Results, graphs: Mapping[str, str]) -> Figure:
    figure = Figure(figsize=(10, 5))
    panels = figure.subplots(2, len(graphs), sharex=True, sharey="row", height_ratios=(3, 1), squeeze=False)
    names = [name for name in results.quoted_names("degree", "fb15k237") if name != "overall"]
    places, entries, quotes = np.arange(len(names)), {}, False
    for (graph, title), (above, below) in zip(graphs.items(), panels.T, strict=True):
        studies = {model: study["by_degree"] for model in MODELS if (study := results.study(graph, model))}
        above.set_title(_title(title, studies))
        for model, look in _LOOKS.items():
            quoted = [results.quoted("degree", graph, name, model) for name in names]
            if model in studies:
                above.plot(places, _numbers([studies[model][name]["mrr"] for name in names]), clip_on=False, **look)
            if any(quoted):
                above.plot(places, _numbers(quoted), clip_on=False, **look, **_QUOTED)
            if model in studies or any(quoted):
                entries[model], quotes = look, quotes or any(quoted)
        if studies:
            counts = _numbers([next(iter(studies.values()))[name]["queries"] for name in names])
            bars = below.bar(places, 100 * counts / counts.sum(), color=GREY)
        else:
            counts = _numbers([results.quoted("degree", graph, name, "queries") for name in names])
            bars = below.bar(places, 100 * counts / counts.sum(), fill=False, edgecolor=GREY, linestyle="--")
        # The count shows when a point above rests on a handful of queries.
        below.bar_label(bars, [f"{count:.0f}" for count in np.nan_to_num(counts)], size=6, padding=1)
        below.margins(y=0.25)
        below.set_xticks(places, names, rotation=60, ha="right", rotation_mode="anchor")
        below.set_xlabel("Degree of the answer")
    panels[0, 0].set(ylabel="Test MRR, protocol seen", ylim=(0, 1))
    panels[1, 0].set(ylabel="Queries (%),\nand their number")
    legend = {label: entries[model] for model, label in MODELS.items() if model in entries}
    if quotes:
        legend["dashed: quoted from the article's repository"] = {"color": GREY, "marker": "o"} | _QUOTED
    if legend:
        _legend(figure, legend)
    return figure


def degree(results: Results) -> Figure:
    return _by_degree(results, ARTICLE_GRAPHS)


def degree_others(results: Results) -> Figure:
    return _by_degree(results, OTHER_GRAPHS)


def paths(results: Results) -> Figure:
    figure = Figure(figsize=(10, 4.8))
    panels = figure.subplots(len(ABLATED_GRAPHS), len(SCORES), sharex=True)
    places, look = range(len(PATH_RUNS)), _LOOKS["pathe"]
    for (graph, title), row in zip(ABLATED_GRAPHS.items(), panels, strict=True):
        runs = [results.scores(graph + change) for change in PATH_RUNS.values()]
        row[0].set_ylabel(_title(title, any(runs)))
        for (score, label), panel in zip(SCORES.items(), row, strict=True):
            panel.plot(places, _numbers([run[score] if run else None for run in runs]), **look)
            quoted = [results.quoted("paths", graph, score, count) for count in PATH_RUNS]
            panel.plot(places, _numbers(quoted), **look, **_QUOTED)
            panel.set_xticks(places, map(str, PATH_RUNS))
            panel.set(title=label, ylim=(0, 1.15 * panel.get_ylim()[1]))
    for panel in panels[-1]:
        panel.set_xlabel("Paths per triple")
    _legend(
        figure, {"PathE, measured: test split, protocol seen": look, "PathE, quoted from the article": look | _QUOTED}
    )
    return figure


def _heat(figure: Figure, panel: Axes, values: np.ndarray, label: str) -> None:
    """Cells around zero, each with its number, so that the colour is only a help. NaN is left white."""
    reach = np.nanmax(abs(values), initial=1.0)
    mesh = panel.pcolormesh(values, cmap=DIVERGING, vmin=-reach, vmax=reach, edgecolor="white")
    for (row, column), value in np.ndenumerate(values):
        if not np.isnan(value):
            ink = "white" if abs(value) > 0.6 * reach else "black"
            panel.text(column + 0.5, row + 0.5, f"{value:z.1f}", ha="center", va="center", color=ink, size=8)
    panel.grid(False)
    panel.invert_yaxis()
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    figure.colorbar(mesh, ax=panel, label=label, aspect=4 + len(values))


def positions(results: Results) -> Figure:
    strips = {
        title: (results.read(f"models/{graph}") or {}).get("positions") for graph, title in ARTICLE_GRAPHS.items()
    }
    values = np.full(
        (len(strips), max((len(strip["values"]) for strip in strips.values() if strip), default=1)), np.nan
    )
    figure = Figure(figsize=(8, 2.9))
    panel, labels = figure.subplots(), []
    for row, (title, strip) in enumerate(strips.items()):
        if strip:
            values[row, : len(strip["values"])] = strip["values"]
        else:
            panel.text(values.shape[1] / 2, row + 0.5, NOT_RUN, ha="center", va="center", color=GREY)
        labels.append(f"{title}\n{strip['explained']:.0%} of variance" if strip else title)
    _heat(figure, panel, values, "First principal component")
    panel.set_yticks(np.arange(len(labels)) + 0.5, labels)
    panel.set_xticks(np.arange(values.shape[1]) + 0.5, map(str, range(values.shape[1])))
    panel.set(title="PathE's learned positions", xlabel="Hops from the embedded entity")
    return figure


def profiles(results: Results) -> Figure:
    found = results.correlations["profiles"]
    graphs = list(next(iter(found.values()))["z"])
    figure = Figure(figsize=(7.5, 7.5))
    panel = figure.subplots()
    _heat(figure, panel, np.array([list(metric["z"].values()) for metric in found.values()], float), "z-score")
    panel.set_yticks(np.arange(len(found)) + 0.5, found)
    panel.set_xticks(np.arange(len(graphs)) + 0.5, [GRAPHS[graph] for graph in graphs], rotation=30, ha="right")
    panel.set_title(f"Structural metrics as z-scores over {len(graphs)} graphs")
    return figure


def scatter(results: Results) -> Figure:
    """Every metric of the article's short table, so that none is shown for its fit."""
    study = results.correlations["transductive"].get("pathe")
    figure = Figure(figsize=(10, 10.5), layout=ConstrainedLayoutEngine(hspace=0.08))
    if study is None:
        figure.text(0.5, 0.5, f"PathE on three graphs or more: {NOT_RUN}", ha="center", color=GREY)
        return figure
    panels = figure.subplots(math.ceil(len(SHORT) / 4), 4, sharey=True)
    scores = study["scores"]["link_mrr"]
    looks: dict[str, dict[str, Any]] = {
        graph: {"marker": marker, "color": colour, "markersize": 6, "linestyle": ""}
        for graph, marker, colour in zip(scores, (*MARKERS, "X", "*"), (*COLOURS, GREY, "black"), strict=False)
    }
    for name, panel in zip(SHORT, panels.flat, strict=False):
        values, cell = results.correlations["profiles"][name]["values"], study["cells"]["link_mrr"][name]
        x = {graph: values[graph] for graph in scores if values[graph] is not None}
        for graph, value in x.items():
            panel.plot(value, scores[graph], clip_on=False, **looks[graph])
        if x and 0 < 30 * min(x.values()) < max(x.values()):
            panel.set_xscale("log")
            panel.xaxis.set(major_locator=LogLocator(numticks=4), minor_formatter=NullFormatter())
            panel.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        else:
            panel.xaxis.set_major_locator(MaxNLocator(3))
        fit = "undefined" if cell["spearman"] is None else f"{cell['spearman']:z.2f}, p = {cell['spearman_p']:.2g}"
        panel.set(xlabel=f"{name}\nSpearman {fit}, n = {cell['n']}", ylim=(0, 1))
        panel.margins(x=0.1)
    for panel in panels.flat[len(SHORT) :]:
        panel.remove()
    figure.supylabel("Test MRR of PathE, protocol seen", size=10)
    figure.suptitle(
        "Exploratory: each p is exact but not adjusted for the others, and the graphs also differ in size", size=10
    )
    _legend(figure, {GRAPHS[graph]: look for graph, look in looks.items()})
    return figure
