import json

from stage import METRICS, launch, metrics_file, print_rows


def compare(runs: list[str]) -> None:
    """Print the test metrics of runs side by side, under protocol `all`."""
    rows = [["run", *METRICS.values(), "queries", "parameters"]]
    for run in runs:
        summary = json.loads(metrics_file(run).read_bytes())
        scores = (f"{summary['all'][key]:.3f}" for key in METRICS)
        rows.append([run, *scores, f"{summary['all']['queries']:,}", f"{summary['parameters']:,}"])
    print_rows(rows)


if __name__ == "__main__":
    launch(compare)
