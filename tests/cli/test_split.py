import numpy as np
import pytest

from pathe.io.loading import load_graph


def test_the_folder_holds_the_split_that_training_would_make(run, towns_file, tmp_path):
    arguments = "split", towns_file, "--out", tmp_path / "out", "--split-seed", 3, "--relation", "knows"
    assert run(*arguments).exit_code == 0
    written, made = load_graph(tmp_path / "out").dataset(), load_graph(towns_file).dataset(3, ["knows"])
    for name, triples in made.splits.items():
        assert np.array_equal(written.splits[name], triples)
        assert (tmp_path / "out" / f"{name}.tsv").read_text().count("\n") == len(triples)
    assert "--overwrite" in run(*arguments).stderr
    assert run(*arguments, "--overwrite").exit_code == 0
    assert "part of itself" in run("split", tmp_path / "out/train.tsv", "--out", tmp_path / "out", "--overwrite").stderr


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tsv", b"", "no triples"),
        ("a.tsv", b"a\tr\tb\n", "too few triples"),
        ("a.tsv", b"a\tb\nb\tc\n", "2 fields"),
        ("a.tsv", b"\x89PNG\r\n\x1a\n", "binary data"),
        ("a.tsv", None, "No such file"),
        ("wn18r", None, "nearest: wn18rr"),
        (".", None, "no training file"),
    ],
)
def test_bad_input_exits_2_with_its_cause(run, tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    result = run("split", tmp_path / name, "--out", tmp_path / "out")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert not (tmp_path / "out").exists()
