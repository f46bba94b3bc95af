import subprocess
import sys

import pytest

SCRIPT = """
import multiprocessing, sys
import torch
import pathe

def best(_):
    try:
        return pathe.predict(sys.argv[1], sys.argv[2], head="person0", relation="knows")["tail"][0]
    except pathe.PatheError as error:
        return str(error)

def in_a_fork():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.map_async(best, [0]).get(100)[0]

pathe.load_model(sys.argv[1])
torch.set_num_threads(2)
torch.ones(1 << 20).exp().sum()
print(in_a_fork(), best(0), in_a_fork(), sep="\\n")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only there do pools fork")
def test_a_fork_predicts_or_says_why_it_cannot(run, towns_file, tmp_path):
    run("train", towns_file, "--model", "popularity", "--out", tmp_path / "model")
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, tmp_path / "model", towns_file], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    before_polars, parent, after_polars = done.stdout.splitlines()
    assert before_polars == parent and parent.startswith("person")
    assert 'get_context("spawn")' in after_polars
