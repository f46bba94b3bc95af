import os
from pathlib import Path
from typing import Any

from stage import curve_file, launch, model_folder, read_graph, run_settings, write_json

from pathe.graph.dataset import Dataset
from pathe.graph.numbering import fingerprint
from pathe.models.checkpoint import Trained
from pathe.training.trackers import tracking
from pathe.training.trainer import train_model


def fit(name: str, dataset: Dataset, model: str, settings: dict[str, Any], out: Path | None = None) -> Trained:
    """Train, and log to the trackers in PATHE_LOG: a variable, not a param, so that no clone logs unasked."""
    trackers = os.environ.get("PATHE_LOG", "").replace(",", " ").split()
    # A queued experiment's workspace is deleted when it ends.
    logs = Path(os.environ.get("DVC_ROOT", "."), "logs")
    with tracking(trackers, logs, ".".join(filter(None, [name, os.environ.get("DVC_EXP_NAME")]))) as watch:
        return train_model(
            dataset.train,
            dataset.valid,
            model=model,
            settings=settings,
            out=out,
            overwrite=True,
            fingerprint=fingerprint(dataset.train),
            progress=True,
            watch=watch,
        )


def train(run: str, graph: str, model: str, text: bool = False) -> None:
    """Train a run's model, and write its validation curve. The test triples are not opened."""
    dataset = read_graph(graph, test=False, text=text)
    if model == "pathe":
        from stored import with_stored

        dataset = with_stored(dataset, run, graph)
    trained = fit(run, dataset, model, run_settings(run), model_folder(run))
    if model != "popularity":
        write_json(trained.curve, curve_file(run))


if __name__ == "__main__":
    launch(train)
