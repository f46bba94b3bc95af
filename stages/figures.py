from pathlib import Path

from stage import launch

from pathe.config import check_choice
from pathe.report.figures import degree, degree_others, paths, positions, profiles, scatter
from pathe.report.results import Results
from pathe.report.style import render, styled

ITEMS = {item.__name__: item for item in (degree, degree_others, positions, paths, profiles, scatter)}


def figures(name: str) -> None:
    """Draw one figure of the article, as PNG and PDF."""
    check_choice("the figure", name, list(ITEMS))
    folder = Path("plots/figures")
    folder.mkdir(parents=True, exist_ok=True)
    with styled():
        figure = ITEMS[name](Results(Path()))
        for file_format in ("png", "pdf"):
            (folder / f"{name}.{file_format}").write_bytes(render(figure, file_format))


if __name__ == "__main__":
    launch(figures)
