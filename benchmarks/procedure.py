"""What parts of the authors' training procedure cost PathE on FB15k-237: python benchmarks/procedure.py [--steps N]

Each row is the run fb15k237 of params.yaml on a shorter schedule, with one part put in place of ours. The figure is the
last validation MRR. The authors' negatives are fixed for each query; here a step's queries still share them.
"""

import logging
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import typer
import yaml

import pathe
from pathe.graph.graph import Graph
from pathe.models.pathe import model
from pathe.training.loop import Epochs
from pathe.training.schedule import TrainState


def uniform_negatives(graph: Graph, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return np.sort(rng.choice(graph.num_entities, 99, replace=False)), np.zeros(99, np.float32)


def sorted_batch(epochs: Epochs, step: int) -> np.ndarray:
    return epochs.triples[step % (len(epochs.triples) // epochs.size) * epochs.size :][: epochs.size]


PARTS: dict[str, Any] = {
    "none": nullcontext(),
    "99 uniform negatives, unweighted": patch.object(model, "draw_negatives", uniform_negatives),
    "sorted triples": patch.object(Epochs, "batch", sorted_batch),
    "a constant rate of 0.001": patch.object(TrainState, "rate", lambda *_: 0.001),
}


def main(steps: int = 300) -> None:
    logging.disable(logging.WARNING)
    params, graph = yaml.safe_load(Path("params.yaml").read_bytes()), pathe.load_graph("fb15k237")
    config = {"model": params["model"], "train": params["train"] | {"steps": steps, "validations": 1}}
    for name, part in PARTS.items():
        with part:
            curve = pathe.train(graph, model="pathe", config=config, progress=False).curve
        print(f"{name}: {curve[-1]['mrr']:.3f}", flush=True)


if __name__ == "__main__":
    main.__doc__ = __doc__
    typer.run(main)
