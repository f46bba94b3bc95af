from pathlib import Path

from stage import launch, write_json

from pathe.report.comparisons import comparisons
from pathe.report.results import Results


def write_comparisons() -> None:
    """Write the data of the comparisons that `dvc plots show` draws."""
    for name, rows in comparisons(Results(Path())).items():
        write_json(rows, Path("plots/comparisons", f"{name}.json"))


if __name__ == "__main__":
    launch(write_comparisons)
