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
    (tmp_path / "out/test.tsv").chmod(0o600)
    assert run(*arguments, "--overwrite").exit_code == 0
    assert (tmp_path / "out/test.tsv").stat().st_mode & 0o777 == 0o600
    assert "part of itself" in run("split", tmp_path / "out/train.tsv", "--out", tmp_path / "out", "--overwrite").stderr


def test_a_description_is_cut_by_time_for_training_as_for_the_folder(run, towns, tmp_path):
    dated = towns.sample(fraction=1, shuffle=True, seed=0).with_row_index("day")
    dated.write_csv(tmp_path / "train.tsv", separator="\t")
    graph = tmp_path / "facts.yaml"
    graph.write_text("facts:\n  - {file: train.tsv, head: head, relation: relation, tail: tail, time: day}\n")
    assert "part of itself" in run("split", graph, "--out", tmp_path, "--overwrite").stderr
    run("split", graph, "--out", tmp_path / "out", "--split-by", "time")
    latest = {"\t".join(row) for row in dated.drop("day").tail(55).rows()}
    assert set((tmp_path / "out/test.tsv").read_text().splitlines()) == latest
    run("train", graph, "--model", "popularity", "--split-by", "time", "--out", tmp_path / "model")
    by_file, by_folder = (run("evaluate", tmp_path / "model", source).stdout for source in (graph, tmp_path / "out"))
    assert by_file == by_folder != ""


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
