"""Fit the general calibrator, from which each model's own fit starts, on the validation splits of MODEL GRAPH pairs.

Run it after a change to the features of confidence. docs/confidence.md lists the pairs of the shipped one.
"""

import json
from importlib.resources import files

import typer

import pathe
from pathe.graph.relabel import with_relations
from pathe.training.calibrating import fit_general
from pathe.training.examples import HeldOut


def held_out(model, graph):
    trained = pathe.load_model(model)
    dataset = pathe.load_graph(graph).dataset(trained.split_seed, trained.targets)
    dataset = with_relations(dataset, trained.model.relations_for(dataset.train))
    valid = dataset.valid[(dataset.valid[:, ::2] < dataset.train.num_entities).all(axis=1)]
    return HeldOut(scorer=trained.model.scorer(dataset.train), graph=dataset.train, triples=valid)


def main(pairs: list[str], queries: int = 3000):
    calibrator = fit_general([held_out(*pair) for pair in zip(pairs[::2], pairs[1::2], strict=True)], queries)
    (files("pathe.models.confidence") / "general.json").write_text(json.dumps(calibrator.to_json()) + "\n")


if __name__ == "__main__":
    typer.run(main)
