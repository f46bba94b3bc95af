"""The look of every figure: safe for colour-blind readers, labels drawn as typed, the same bytes on every run.

Build and render inside `styled()`, which leaves a caller's own matplotlib settings as they were:

    with styled():
        figure = Figure(figsize=(4, 3))
        ...
        svg = render(figure, "svg")
"""

import io
from contextlib import AbstractContextManager
from typing import Any

import matplotlib.style
from cycler import cycler
from matplotlib.figure import Figure

BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"
"""From the palette of Okabe and Ito."""
GREY, FAINT = "#595959", "#D9D9D9"
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY)
MARKERS = ("o", "s", "^", "D", "v", "P")
"""One for each colour, so that colour is never all that tells two lines apart."""
DIVERGING = "PuOr"

_SETTINGS: dict[str, Any] = {
    "text.parse_math": False,  # so a log axis needs a formatter that writes plain numbers
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": "#EBEBEB",
    "lines.linewidth": 1.5,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "image.cmap": "cividis",
    "figure.constrained_layout.use": True,
    "savefig.dpi": 130,
    "svg.fonttype": "none",
    "svg.hashsalt": "pathe",
    "pdf.fonttype": 42,
}
_UNSTAMPED: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}


def styled() -> AbstractContextManager[None]:
    """Matplotlib's defaults with these settings on top, whatever a matplotlibrc says."""
    return matplotlib.style.context(_SETTINGS, after_reset=True)


def render(figure: Figure, file_format: str) -> bytes:
    """A figure as `png`, `svg` or `pdf`, without a date or a version."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=file_format, metadata=_UNSTAMPED[file_format])
    return buffer.getvalue()
