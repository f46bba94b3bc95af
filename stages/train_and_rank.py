from evaluate import record
from stage import curve_file, graph_folder, launch, run_settings, write_json
from train import fit

from pathe.io.storage import read_dataset


def train_and_rank(run: str, graph: str, model: str) -> None:
    """Train a model that is too large to keep, and write its curve, its test metrics and each query's rank."""
    trained = fit(run, read_dataset(graph_folder(graph), test=False), model, run_settings(run))
    write_json(trained.curve, curve_file(run))
    record(run, trained, read_dataset(graph_folder(graph)))


if __name__ == "__main__":
    launch(train_and_rank)
