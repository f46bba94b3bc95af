"""Ranked queries a second with no training, from a fresh binding: python benchmarks/pretrained.py [GRAPH]"""

import time

import typer

import pathe


def main(graph: str = "ingram_fb_25"):
    pathe.evaluate("pretrained", "umls", progress=False)  # loads the kernels
    began = time.monotonic()
    queries = pathe.evaluate("pretrained", graph, progress=False)["all"]["queries"]
    print(f"{queries / (time.monotonic() - began):,.0f} queries a second, reading and statistics included")


if __name__ == "__main__":
    typer.run(main)
