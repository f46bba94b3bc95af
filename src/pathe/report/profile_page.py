"""A profile as one HTML page that loads nothing else. Labels stand in its tables, never in its plots."""

import base64
from importlib.resources import files

import numpy as np
from jinja2 import Environment, StrictUndefined
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, PercentFormatter
from scipy.special import zeta

from pathe.analysis.ceiling import context_classes
from pathe.analysis.profile import Profile
from pathe.analysis.structure.connectivity import components
from pathe.analysis.structure.relations import relation_sizes
from pathe.evaluation.breakdown import binned
from pathe.report.profile_text import advice, facts, percent, shown
from pathe.report.style import BLUE, VERMILION, render, styled

_FIRST_ROWS, _MOST_ROWS = 15, 1000
"""A table shows so many rows, and unfolds to so many."""


def page(profile: Profile) -> str:
    summary, graph = profile.summary(), profile.graph
    drawings = {
        "Degrees": (
            lambda axes: _degrees(axes, graph.degrees, summary["powerlaw_alpha"], summary["powerlaw_xmin"]),
            "A long tail to the right means hubs, which are the easiest answers to guess.",
        ),
        "Relations": (
            lambda axes: _relations(axes, relation_sizes(graph)),
            "A curve that rises at once means that a few relations decide the overall score.",
        ),
        "Relational contexts": (
            lambda axes: _groups(
                axes, context_classes(graph), (1, 2, 5, 20, 100), "Size of the group with one context"
            ),
            "A context counts an entity's incoming and outgoing triples of each relation. Those at 1 are unique.",
        ),
        "Components": (
            lambda axes: _groups(axes, components(graph), (2, 10, 100, 1000), "Size of the component"),
            "No path leads from one component to another, in either direction.",
        ),
    }
    plots = []
    with styled():
        for title, (draw, caption) in drawings.items():
            figure = Figure(figsize=(4.4, 2.8))
            draw(figure.subplots())
            plots.append({"title": title, "caption": caption, "svg": base64.b64encode(render(figure, "svg")).decode()})
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"shown": shown, "percent": percent, "number": _number}
    template = environment.from_string(files(__package__).joinpath("profile.html").read_text("utf-8"))
    words = {"facts": facts(summary), "advice": advice(summary), "topics": profile.topics, "plots": plots}
    return template.render(summary | words, colour=BLUE, first_rows=_FIRST_ROWS, most_rows=_MOST_ROWS)


def _number(value: float | None) -> str:
    return "undefined" if value is None else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _degrees(axes: Axes, degrees: np.ndarray, alpha: float | None, xmin: int | None) -> None:
    values, counts = np.unique(degrees, return_counts=True)
    reaching = np.cumsum(counts[::-1])[::-1]
    axes.loglog(values, reaching, "o", markersize=3, color=BLUE, label="this graph")
    if alpha and xmin:
        tail = values >= xmin
        fitted = reaching[tail][0] * zeta(alpha, values[tail]) / zeta(alpha, xmin)
        axes.plot(values[tail], fitted, "--", color=VERMILION, label=f"power law, α = {alpha:.2f}")
        axes.legend(loc="lower left")
    axes.set(xlabel="Degree", ylabel="Entities of at least this degree")
    axes.set(xlim=(0.8, max(12, 1.5 * values[-1])), ylim=(0.7, max(12, 2 * reaching[0])))
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(LogLocator(numticks=7))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
        axis.set_minor_formatter(NullFormatter())


def _relations(axes: Axes, sizes: np.ndarray) -> None:
    shares = np.cumsum([0, *np.sort(sizes)[::-1]]) / sizes.sum()
    axes.plot(shares, "o-" if len(sizes) < 40 else "-", color=BLUE, label="this graph")
    axes.plot([0, len(sizes)], [0, 1], "--", color=VERMILION, label="if all were equal")
    axes.set(xlabel="Relations, largest first", ylabel="Share of the triples, summed")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower right")


def _groups(axes: Axes, groups: np.ndarray, ends: tuple[int, ...], label: str) -> None:
    """The share of the entities by the size of their group. groups: [entities]."""
    bins, names = binned(np.bincount(groups)[groups], ends)
    shares = np.bincount(bins, minlength=len(names)) / len(groups)
    axes.bar_label(axes.bar(names, shares, color=BLUE), [percent(share) for share in shares], padding=2)
    axes.set(xlabel=label, ylabel="Share of the entities", ylim=(0, 1.1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
