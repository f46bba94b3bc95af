from pathlib import Path

from stage import graph_folder, launch, write_json

from pathe.analysis.ceiling import ceilings
from pathe.analysis.structure.metrics import flat, measure
from pathe.analysis.structure.relations import relation_table
from pathe.analysis.structure.values import plain
from pathe.io.storage import read_dataset
from pathe.io.writing import write_table


def structure(graph: str) -> None:
    """Measure a training graph, and the context ceiling of its test split."""
    dataset, folder = read_dataset(graph_folder(graph)), Path("metrics/structure")
    write_json(flat(measure(dataset)) | plain(ceilings(dataset)), folder / f"{graph}.json")
    write_table(relation_table(dataset.train), folder / f"{graph}_relations.csv")


if __name__ == "__main__":
    launch(structure)
