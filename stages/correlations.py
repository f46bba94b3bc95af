from pathlib import Path

from stage import launch, write_json

from pathe.analysis.correlations import inductive, profiles, transductive
from pathe.analysis.permutation import FEWEST
from pathe.report.results import FAMILIES, GRAPHS, MODELS, SPLITS, Results, efficiency, run_name


def correlations() -> None:
    """Correlate structure with each model's scores, over every graph that has both."""
    results = Results(Path())
    structures = {graph: found for graph in GRAPHS | SPLITS if (found := results.read(f"structure/{graph}"))}

    def runs(model: str, graphs: dict[str, str]) -> dict[str, dict]:
        return {graph: run for graph in graphs if graph in structures and (run := results.read(run_name(model, graph)))}

    study: dict[str, dict] = {"transductive": {}, "inductive": {}}
    for model in MODELS:
        if len(found := runs(model, GRAPHS)) >= FEWEST:
            targets = {
                f"link_{score}": {graph: run["seen"][score] for graph, run in found.items()}
                for score in ("mrr", "hits10")
            }
            if all(run["parameters"] for run in found.values()):
                targets["link_efficiency"] = {graph: efficiency(run) for graph, run in found.items()}
            study["transductive"][model] = transductive(structures, targets)
    for model in ("pathe", "bridge"):
        families = {
            family: {split: run["sampled"]["hits10"] for split, run in runs(model, splits).items()}
            for family, splits in FAMILIES.items()
        }
        if sum(map(len, families.values())) >= FEWEST:
            study["inductive"][model] = inductive(structures, families)
    study["profiles"] = profiles({graph: structures[graph] for graph in GRAPHS if graph in structures})
    write_json(study, Path("metrics/study/correlations.json"))


if __name__ == "__main__":
    launch(correlations)
