import os
import subprocess
import sys

import pytest

import pathe


def test_a_terminal_that_lacks_a_letter_shows_its_code(towns_file, tmp_path):
    command = [sys.executable, "-m", "pathe", "split", towns_file, "--out", tmp_path / "東"]
    done = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"\u6771" in done.stdout


@pytest.mark.parametrize("victim", ["model/model.json", "towns/inference/train.tsv"])
@pytest.mark.parametrize(
    "command", ["predict --relation knows --out", "score --out", "embed --out", "evaluate --ranks"]
)
def test_no_result_replaces_a_part_of_the_model_or_of_the_graph(run, towns_folder, write_triples, victim, command):
    home = towns_folder.parent
    pathe.train(towns_folder, model="popularity", out=home / "model")
    write_triples(towns_folder / "inference" / "train.tsv", [("a", "knows", "b")])
    verb, *options = command.split()
    result = run(verb, home / "model", towns_folder, *options, home / victim)
    assert result.exit_code == 2 and "would replace an input" in result.stderr
