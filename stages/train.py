from pathlib import Path

from stage import graph_folder, launch, model_folder, run_settings, write_json

from pathe.graph.numbering import fingerprint
from pathe.graph.storage import read_dataset
from pathe.training.trainer import train_model


def train(run: str, graph: str, model: str) -> None:
    """Train a run's model, and write its validation curve. The test triples are not opened."""
    dataset = read_dataset(graph_folder(graph), test=False)
    if model == "pathe":
        from stored import supply

        supply(dataset.train, run, graph)
    trained = train_model(
        dataset.train,
        dataset.valid,
        model=model,
        settings=run_settings(run),
        out=model_folder(run),
        overwrite=True,
        fingerprint=fingerprint(dataset.train),
        progress=True,
    )
    if trained.train_config["steps"]:
        write_json(trained.curve, Path("plots/curves", f"{run}.json"))


if __name__ == "__main__":
    launch(train)
