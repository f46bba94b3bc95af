from pathlib import Path

from stage import launch, model_folder, write_json

from pathe.analysis.weights import describe_model


def describe(run: str) -> None:
    """Copy into git what the tables and figures show of a run's model, so that they need no checkpoint."""
    write_json(describe_model(model_folder(run)), Path("metrics/models", f"{run}.json"))


if __name__ == "__main__":
    launch(describe)
