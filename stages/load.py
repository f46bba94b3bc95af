from dataclasses import dataclass
from pathlib import Path

from stage import graph_folder, launch, params

from pathe.config import build, check_range
from pathe.io.loading import load_graph
from pathe.io.storage import write_dataset


@dataclass(frozen=True, kw_only=True)
class Loading:
    split_seed: int = 0
    columns: str | None = None

    def __post_init__(self) -> None:
        check_range(self, "graphs.<graph>", ["split_seed"], 0)


def load(graph: str, file: Path | None = None) -> None:
    """Store the splits of a benchmark, or of a file or folder that is read as graphs.GRAPH in params.yaml says."""
    loading = build(Loading, params()["graphs"].get(graph), f"graphs.{graph}") if file else Loading()
    source = load_graph(file or graph, columns=loading.columns)
    write_dataset(source.dataset(loading.split_seed), graph_folder(graph))


if __name__ == "__main__":
    launch(load)
