import json

from stage import launch, metrics_file

METRICS = {"mrr": "MRR", "hits1": "Hits@1", "hits3": "Hits@3", "hits10": "Hits@10"}


def compare(runs: list[str]) -> None:
    """Print the test metrics of runs side by side, under protocol `all`."""
    rows = [["run", *METRICS.values(), "queries", "parameters"]]
    for run in runs:
        summary = json.loads(metrics_file(run).read_bytes())
        scores = (f"{summary['all'][key]:.3f}" for key in METRICS)
        rows.append([run, *scores, f"{summary['all']['queries']:,}", f"{summary['parameters']:,}"])
    width = max(len(row[0]) for row in rows)
    for name, *cells in rows:
        print(name.ljust(width) + "".join(cell.rjust(12) for cell in cells))


if __name__ == "__main__":
    launch(compare)
