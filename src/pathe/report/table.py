"""A table of measured and quoted values, as CSV, Markdown and LaTeX. Text stays text in all three."""

import csv
import io
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase

from pathe.io.writing import FORMULA

NOT_RUN = "not run"
UNDEFINED = "undefined"
MARK = " (quoted)"


@dataclass(frozen=True)
class Quoted:
    """A value that was published elsewhere, and not measured here."""

    value: str | float
    source: str


Cell = str | float | Quoted | None
Row = dict[str, Cell]


def beside(name: str, measured: Cell, quoted: Quoted | None) -> Row:
    """Two neighbouring columns of a row."""
    return {name: measured, name + MARK: quoted}


@dataclass(frozen=True, kw_only=True)
class Table:
    """Each row maps column names to cells. None is an empty cell, and a column with no other is left out."""

    title: str
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    digits: str = ".3f"
    """The format of fractions in Markdown and LaTeX. The CSV has six significant digits."""
    formats: Mapping[str, str] = field(default_factory=dict)
    """Other formats than `digits`, for single columns."""

    def __post_init__(self) -> None:
        for row in self.rows:
            for name, cell in row.items():
                if cell is not None and isinstance(cell, Quoted) != name.endswith(MARK):
                    raise ValueError(f"{self.title}, column {name}: a quoted value and its mark must go together")

    @property
    def columns(self) -> list[str]:
        names = dict.fromkeys(name for row in self.rows for name in row)
        return [name for name in names if any(row.get(name) is not None for row in self.rows)]

    def csv(self) -> str:
        """It has no notes, so a last column names the sources of each row."""
        last = ["Quoted from"] if _sources(self.rows) else []
        columns = self.columns
        lines: list[Sequence[str | float]] = [[*columns, *last]]
        for row in self.rows:
            lines.append([_value(row.get(name)) for name in columns] + [" ".join(_sources([row]))] * len(last))
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(map(_inert, line) for line in lines)
        return "\ufeff" + text.getvalue()  # without the mark, Excel reads the machine's own encoding

    def markdown(self) -> str:
        body, notes = self._typeset(_markdown, "<sup>{}</sup>".format)
        rule = ["--:" if self._numeric(name) else "---" for name in self.columns]
        grid = "\n".join(f"| {' | '.join(line)} |" for line in [[*map(_markdown, self.columns)], rule, *body])
        return "\n\n".join([f"# {_markdown(self.title)}", grid, *notes]) + "\n"

    def latex(self) -> str:
        r"""For \input, with the packages booktabs and longtable."""
        body, notes = self._typeset(_latex, r"\textsuperscript{{{}}}".format)
        sides = ["r" if self._numeric(name) else "l" for name in self.columns]
        header = [
            rf"\shortstack[{side}]{{{_END.join(map(_latex, _header_lines(name)))}}}"
            for name, side in zip(self.columns, sides, strict=True)
        ]
        lines = [
            r"% Needs \usepackage{booktabs,longtable}. With more than nine columns, use a landscape page.",
            r"\begingroup\scriptsize\setlength{\tabcolsep}{3pt}",
            rf"\begin{{longtable}}{{{''.join(sides)}}}",
            rf"\caption{{{_latex(self.title)}}}\\",
            *(rf"\toprule {' & '.join(header)} \\ \midrule{end}" for end in (r"\endfirsthead", r"\endhead")),
            *(" & ".join(line) + r" \\" for line in body),
            r"\bottomrule",
            r"\end{longtable}",
            *(rf"\noindent {note}\par" for note in notes),
            r"\endgroup",
        ]
        return "\n".join(lines) + "\n"

    def _numeric(self, name: str) -> bool:
        return any(not isinstance(_value(row.get(name)), str | bool) for row in self.rows)

    def _typeset(self, escape: Callable[[str], str], raised: Callable[[str], str]) -> tuple[list[list[str]], list[str]]:
        """The cells and the notes. Where there are several sources, a letter ties each quoted value to its own."""
        sources = _sources(self.rows)
        letters = {source: raised(ascii_lowercase[i]) if len(sources) > 1 else "" for i, source in enumerate(sources)}

        def shown(name: str, cell: Cell) -> str:
            value = _value(cell)
            if isinstance(value, str | bool):
                text = escape(_words(value))
            else:
                digits = self.formats.get(name.removesuffix(MARK), self.digits)
                text = format(value, "," if isinstance(value, int) else f"z{digits}")
            return text + (letters[cell.source] if isinstance(cell, Quoted) else "")

        columns = self.columns
        credits = [f"{letter} Quoted: {escape(source)}".lstrip() for source, letter in letters.items()]
        return [[shown(name, row.get(name)) for name in columns] for row in self.rows], [
            *map(escape, self.notes),
            *credits,
        ]


def _value(cell: Cell) -> str | float:
    return cell.value if isinstance(cell, Quoted) else "" if cell is None else cell


def _words(value: str | bool) -> str:
    return value if isinstance(value, str) else "yes" if value else "no"


def _sources(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(cell.source for row in rows for cell in row.values() if isinstance(cell, Quoted)))


def _inert(value: str | float) -> str:
    """A spreadsheet computes no text that follows an apostrophe."""
    if isinstance(value, str | bool):
        return re.sub(f"^(?={FORMULA})", "'", _words(value))
    return str(value) if isinstance(value, int) else format(value, "z.6g")


def _markdown(text: str) -> str:
    # An underscore between two letters or digits starts no emphasis, and metrics' names are full of them.
    return re.sub(r"[\\`*\[\]<>|$&~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


_END = r"\\"
_LATEX = str.maketrans(
    {sign: rf"\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # after a row's end, these would be read as its options
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "–": "--", "²": r"\textsuperscript{2}"}
)


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)


def _header_lines(name: str) -> list[str]:
    return textwrap.wrap(name, 10, break_long_words=False, break_on_hyphens=False)
