from stage import launch, metrics_file, model_folder, ranks_file, read_graph, write_json

from pathe.evaluation.evaluator import evaluate_model
from pathe.graph.dataset import Dataset
from pathe.graph.numbering import TRIPLE
from pathe.io.writing import write_table
from pathe.models.checkpoint import Trained, load_model


def record(run: str, trained: Trained, dataset: Dataset) -> None:
    evaluation = evaluate_model(trained, dataset, progress=True)
    write_json(evaluation.summary(), metrics_file(run))
    # Ranks go into git, so they name no triple.
    write_table(evaluation.table().drop(TRIPLE), ranks_file(run))


def evaluate(run: str, graph: str, model: str, text: bool = False) -> None:
    """Rank the test split with a run's model, and write the metrics and each query's rank."""
    dataset = read_graph(graph, text=text)
    # What is stored belongs to the training graph. On an inference graph the model counts and mines for itself.
    if model == "pathe" and not dataset.inference:
        from stored import with_stored

        dataset = with_stored(dataset, run, graph)
    record(run, load_model(model_folder(run)), dataset)


if __name__ == "__main__":
    launch(evaluate)
