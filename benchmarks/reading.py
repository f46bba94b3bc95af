"""Time the reading and splitting of a large generated file.

python benchmarks/reading.py [--triples 10000000] [--form tsv|quoted.csv|tsv.gz|parquet|nt]
"""

import argparse
import gzip
import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from pathe.graph.loading import load_graph
from pathe.graph.storage import write_dataset


def generate(path: Path, count: int) -> None:
    """A graph with five triples an entity and skewed degrees, in which a tenth of the triples mirror another."""
    rng = np.random.default_rng(0)
    heads, tails = (rng.random((2, count)) ** 2 * (count // 5)).astype(np.int32)
    relations = rng.integers(1, 200, count, dtype=np.int32)
    twins = count // 20
    relations[: 2 * twins] = 0
    heads[twins : 2 * twins], tails[twins : 2 * twins] = tails[:twins], heads[:twins]
    entity, relation = ("<http://e.org/Q{}>", "<http://e.org/P{}>") if path.suffix == ".nt" else ("entity/{}", "rel/{}")
    table = pl.DataFrame({"head": heads, "relation": relations, "tail": tails}).select(
        head=pl.format(entity, "head"), relation=pl.format(relation, "relation"), tail=pl.format(entity, "tail")
    )
    if path.suffix == ".parquet":
        table.write_parquet(path)
    elif path.suffix == ".csv":
        table.write_csv(path, quote_style="always")
    elif path.suffix == ".nt":
        table.write_csv(path, separator=" ", include_header=False, line_terminator=" .\n", quote_style="never")
    else:
        text = table.write_csv(separator="\t", include_header=False).encode()
        path.write_bytes(gzip.compress(text, 1) if path.suffix == ".gz" else text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triples", type=int, default=10_000_000)
    parser.add_argument("--form", choices=["tsv", "quoted.csv", "tsv.gz", "parquet", "nt"], default="tsv")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / f"graph.{options.form}"
        # In a process of its own, so that the peak memory below is the reader's.
        writer = multiprocessing.get_context("spawn").Process(target=generate, args=(path, options.triples))
        writer.start()
        writer.join()
        print(f"{path.name}: {path.stat().st_size / 1e6:,.0f} MB, {pl.thread_pool_size()} threads")

        def timed(name, work):
            wall, cpu = time.perf_counter(), time.process_time()
            result = work()
            print(f"{name:6}{time.perf_counter() - wall:6.1f} s ({time.process_time() - cpu:.1f} s of CPU)")
            return result

        source = timed("read", lambda: load_graph(path))
        dataset = timed("split", source.dataset)
        timed("write", lambda: write_dataset(dataset, Path(scratch) / "splits", ".tsv"))
    print(", ".join(f"{name} {len(triples):,}" for name, triples in dataset.splits.items()))
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


if __name__ == "__main__":
    main()
