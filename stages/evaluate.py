from pathlib import Path

from stage import graph_folder, launch, metrics_file, model_folder, write_json

from pathe.evaluation.evaluator import evaluate_model
from pathe.graph.numbering import TRIPLE
from pathe.graph.storage import read_dataset
from pathe.graph.writing import write_table
from pathe.models.checkpoint import load_model


def evaluate(run: str, graph: str, model: str) -> None:
    """Rank the test split with a run's model, and write the metrics and each query's rank."""
    dataset = read_dataset(graph_folder(graph))
    if model == "pathe":
        from stored import supply

        supply(dataset.context, run, graph)
    evaluation = evaluate_model(load_model(model_folder(run)), dataset, progress=True)
    write_json(evaluation.summary(), metrics_file(run))
    # Ranks go into git, so they name no triple.
    write_table(evaluation.table().drop(TRIPLE), Path("metrics/ranks", f"{run}.parquet"))


if __name__ == "__main__":
    launch(evaluate)
