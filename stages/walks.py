from stage import graph_folder, launch, run_settings, walks_file

from pathe.config import build
from pathe.io.storage import read_dataset
from pathe.io.walks import write_walks
from pathe.models.pathe.config import PathEConfig


def walks(run: str, graph: str) -> None:
    """Mine the walks that a PathE run reads."""
    mining = build(PathEConfig, run_settings(run).get("model"), "model").mining
    write_walks(read_dataset(graph_folder(graph), test=False).train, mining, walks_file(run))


if __name__ == "__main__":
    launch(walks)
