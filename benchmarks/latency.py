"""How long one prediction takes: `pathe --help`, a whole `pathe predict` process, and a call in a warm process."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import typer

import pathe
from pathe.graph.numbering import labelled


def report(name, call, repeats):
    """Time call(1) to call(repeats). Call 0 fills the caches of the disk, the kernels and the graph's indexes."""
    seconds = []
    for repeat in range(repeats + 1):
        start = time.perf_counter()
        call(repeat)
        seconds.append(time.perf_counter() - start)
    median, high = 1000 * np.percentile(seconds[1:], [50, 95])
    print(f"{name}: median {median:,.1f} ms, 95th percentile {high:,.1f} ms of {repeats}; first {seconds[0]:.2f} s")


def main(model: Path, graph: str, processes: int = 5, calls: int = 200):
    trained, source = pathe.load_model(model), pathe.load_graph(graph)
    facts = source.whole()
    sample = np.random.default_rng(0).choice(facts.triples, max(processes, calls) + 1)
    queries = labelled(facts, sample).select("head", "relation").to_dicts()

    def command(*arguments):
        subprocess.run([Path(sys.executable).with_name("pathe"), *arguments], check=True, capture_output=True)

    def process(repeat):
        command("predict", model, graph, *(f"--{field}={label}" for field, label in queries[repeat].items()))

    report("pathe --help", lambda _: command("--help"), processes)
    report("pathe predict, whole process", process, processes)
    report("pathe.predict, warm", lambda repeat: pathe.predict(trained, source, **queries[repeat]), calls)
    report(
        "pathe.predict with explain, warm",
        lambda i: pathe.predict(trained, source, **queries[i], explain=True),
        calls // 10,
    )


if __name__ == "__main__":
    typer.run(main)
