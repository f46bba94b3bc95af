from pathlib import Path

from stage import graph_folder, launch, write_json

from pathe.analysis.queries import study_queries
from pathe.config import check_choice
from pathe.errors import PatheError
from pathe.io.storage import read_dataset
from pathe.report.results import MODELS, Results, run_name


def queries(graph: str, models: list[str]) -> None:
    """Analyse the test ranks that the models gave on a graph, query by query."""
    files = {}
    for model in models:
        check_choice("a model", model, list(MODELS))
        if (ranks := Results(Path()).ranks(run := run_name(model, graph))) is None:
            raise PatheError(f"metrics/ranks/{run}.parquet is missing; make that run, or leave {model} out")
        files[model] = ranks
    dataset = read_dataset(graph_folder(graph))
    write_json(study_queries(dataset.inference or dataset, files), Path("metrics/queries", f"{graph}.json"))


if __name__ == "__main__":
    launch(queries)
