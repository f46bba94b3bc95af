import json
import os
from dataclasses import dataclass
from pathlib import Path

from declared import MAIN, outputs, read_stages
from stage import graph_folder, launch, params

from pathe.config import build, check_range
from pathe.errors import PatheError
from pathe.io.loading import input_files, load_graph
from pathe.io.storage import write_dataset


@dataclass(frozen=True, kw_only=True)
class Loading:
    split_seed: int = 0
    columns: str | None = None
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_range(self, "graphs.<graph>", ["split_seed"], 0)


def refuse_unwatched(graph: str, files: list[Path]) -> None:
    """A description names other files, and DVC would miss a change in any that the graph's stage does not list."""
    for name, stage in read_stages(MAIN).items() if Path(MAIN).exists() else ():
        if graph_folder(graph).as_posix() in outputs(stage):
            deps = [Path(dep).resolve() for dep in stage["deps"]]
            unwatched = [
                os.path.relpath(file) for file in dict.fromkeys(files) if not any(map(file.is_relative_to, deps))
            ]
            if unwatched:
                raise PatheError(
                    f"{graph} also reads {', '.join(unwatched)}, where DVC would miss a change; "
                    f"in {MAIN}, give {name} the key deps: {json.dumps([*stage['deps'], *unwatched])}"
                )


def load(graph: str, file: Path | None = None) -> None:
    """Store the splits of a benchmark, or of a file or folder that is read as graphs.GRAPH in params.yaml says."""
    loading = build(Loading, params()["graphs"].get(graph), f"graphs.{graph}") if file else Loading()
    source = load_graph(file or graph, columns=loading.columns, names=loading.names)
    if file and file.exists():
        refuse_unwatched(graph, input_files(source))
    write_dataset(source.dataset(loading.split_seed), graph_folder(graph))


if __name__ == "__main__":
    launch(load)
