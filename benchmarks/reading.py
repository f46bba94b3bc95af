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

import polars as pl
from timing.graphs import Size, frame

from pathe.io.loading import load_graph
from pathe.io.storage import write_dataset


def generate(path: Path, count: int) -> None:
    labels = ("<http://e.org/Q{}>", "<http://e.org/P{}>") if path.suffix == ".nt" else ()
    table = frame(Size(count, count // 5), *labels)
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
