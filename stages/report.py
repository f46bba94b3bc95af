"""Every table and figure from the results that are there: `make report`. Nothing is trained or ranked."""

import shutil
from pathlib import Path

import figures
import tables
from comparisons import write_comparisons
from correlations import correlations
from declared import LARGE, MAIN, SUPPORT, outputs, read_stages, target
from stage import launch
from status import dvc, stale

ANALYSES = ("structure", "queries", "describe")
"""The scripts between a graph or a run and the tables."""
DISPLAYS = ("correlations", "tables", "figures", "comparisons")


def _script(command: str) -> str:
    return Path(command.split()[2]).stem


def update_analyses() -> None:
    """Repeat those whose inputs have changed, which for `structure` and `queries` needs the graph."""
    changed = stale()
    stages = {
        target(pipeline, name): stage
        for pipeline in (MAIN, SUPPORT, LARGE)
        for name, stage in read_stages(pipeline).items()
    }
    makers = {path: name for name, stage in stages.items() for path in outputs(stage)}
    for name, stage in stages.items():
        if name in changed and _script(stage["cmd"]) in ANALYSES:
            print(f"running {name}", flush=True)
            loads = [makers[dep] for dep in stage["deps"] if dep.startswith("data/graphs/")]
            dvc("repro", "--single-item", *loads, name)


def build_displays() -> None:
    """All afresh, since they also show results that no stage here can depend on: those that were never made."""
    for folder in "metrics/tables", "plots/figures", "plots/comparisons":
        shutil.rmtree(folder, ignore_errors=True)
    correlations()
    for name in tables.ITEMS:
        tables.tables(name)
    for name in figures.ITEMS:
        figures.figures(name)
    write_comparisons()


def report() -> None:
    update_analyses()
    build_displays()
    changed = stale()
    built = [
        name
        for name, stage in read_stages(MAIN).items()
        if name in changed and _script(stage["cmd"]) in DISPLAYS and all(Path(dep).exists() for dep in stage["deps"])
    ]
    if built:
        dvc("commit", "--force", *built)
    print("metrics/tables, plots/figures and plots/comparisons follow the results.")


if __name__ == "__main__":
    launch(report)
