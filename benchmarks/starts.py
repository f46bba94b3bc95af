"""Test MRR after training from the pretrained model, and after training from scratch for twice as long.

python benchmarks/starts.py [GRAPH]... [--seconds 30]

The graphs are InGram's thirteen by default. Ties rank last.
"""

from typing import Annotated

import numpy as np
import typer

import pathe
from pathe.io.benchmarks import NAMES


def main(graphs: Annotated[list[str] | None, typer.Argument()] = None, seconds: float = 30):
    rows = []
    for name in graphs or [name for name in NAMES if name.startswith("ingram")]:
        source, row = pathe.load_graph(name), []
        for start, allowed in ("pretrained", seconds), ("scratch", 2 * seconds):
            model = pathe.train(source, start=start, max_minutes=allowed / 60, progress=False)
            row.append(pathe.evaluate(model, source, ties="last", progress=False)["all"]["mrr"])
        rows.append(row)
        print(f"{name}: from pretrained {row[0]:.4f}, from scratch {row[1]:.4f}", flush=True)
    print("mean: from pretrained {:.4f}, from scratch {:.4f}".format(*np.mean(rows, axis=0)))


if __name__ == "__main__":
    typer.run(main)
