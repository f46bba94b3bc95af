"""What each process of test_processes.py does, alone or under torchrun: together.py GRAPH FOLDER"""

import contextlib
import json
import os
import sys
from pathlib import Path

import numpy as np
import torch

import pathe
from pathe.cli.app import app
from pathe.evaluation import ranking
from pathe.graph.hiding import Hiding
from pathe.training.gradients import Gradients


def work(graph, folder):
    name, results = os.environ.get("RANK", "alone"), {}
    # This loss draws nothing, so a batch's gradient is the mean of its triples'.
    plain = {"model.dropout": 0, "train.steps": 0, "train.validations": 0}
    model = pathe.train(graph, task="relation", config=plain).model.train()
    train = pathe.load_graph(graph).dataset().train
    batches = [train.triples[:33], train.triples[50:51], train.triples[100:140]]
    results["loss"] = Gradients(model, train, Hiding()).add(batches, np.random.default_rng(0))
    torch.save([parameter.grad for parameter in model.parameters()], folder / f"gradients-{name}.pt")

    ranking.SCORES_AT_ONCE = 1  # many small blocks
    for task in ("link", "relation"):
        ranks = folder / f"{task}-{name}.tsv"
        results[task] = pathe.evaluate(folder / task, graph, ranks=ranks, negatives=5 if task == "link" else None)

    if name != "alone":
        for kind in ("bridge", "pathe"):
            config = {"train.steps": 4, "train.validation_triples": 16}
            trained = pathe.train(graph, model=kind, out=folder / f"{kind}-{name}", config=config, max_minutes=5)
            results[kind] = [sum(p.sum().item() for p in trained.model.parameters()), trained.curve]
        try:
            pathe.train(graph, out=folder / f"bridge-{name}")
        except pathe.PatheError as error:
            results["refusal"] = str(error)
        with contextlib.suppress(SystemExit):
            app(["evaluate", str(folder / "link"), str(graph), "--json"])
    (folder / f"results-{name}.json").write_text(json.dumps(results))


if __name__ == "__main__":
    work(*map(Path, sys.argv[1:]))
