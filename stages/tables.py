from pathlib import Path

from stage import launch

from pathe.config import check_choice
from pathe.report.results import Results
from pathe.report.tables.correlations import correlations
from pathe.report.tables.models import hyperparameters, parameters
from pathe.report.tables.peers import pretrained, text
from pathe.report.tables.queries import queries
from pathe.report.tables.scores import ablations, inductive, links, relations
from pathe.report.tables.structure import sizes, structure

ITEMS = {
    item.__name__: item
    for item in (
        *(sizes, relations, links, inductive, parameters, ablations, structure, correlations, queries, hyperparameters),
        *(pretrained, text),
    )
}


def tables(name: str) -> None:
    """Write the tables of one item, each as CSV, Markdown and LaTeX."""
    check_choice("the table", name, list(ITEMS))
    found, folder = ITEMS[name](Results(Path())), Path("metrics/tables", name)
    folder.mkdir(parents=True, exist_ok=True)
    for stem, table in found.items():
        for ending, content in {"csv": table.csv(), "md": table.markdown(), "tex": table.latex()}.items():
            (folder / f"{stem}.{ending}").write_bytes(content.encode())


if __name__ == "__main__":
    launch(tables)
