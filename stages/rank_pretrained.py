from stage import graph_folder, launch, metrics_file, write_json

from pathe.evaluation.evaluator import evaluate_model
from pathe.io.storage import read_dataset
from pathe.models.checkpoint import load_model
from pathe.report.results import pretrained_run


def rank_pretrained(graph: str) -> None:
    """Rank with the shipped model as its peers are ranked: ties last, and both held-out files of an inference graph."""
    dataset = read_dataset(graph_folder(graph))
    split = "valid+test" if dataset.inference else "test"
    evaluation = evaluate_model(load_model("pretrained"), dataset, split=split, ties="last", progress=True)
    write_json(evaluation.summary(), metrics_file(pretrained_run(graph)))


if __name__ == "__main__":
    launch(rank_pretrained)
