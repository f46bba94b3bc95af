import json
import shlex

import pytest

import pathe


@pytest.fixture
def here(run, towns_file, towns_folder, tmp_path, monkeypatch):
    """Run a command line in a folder that holds towns.tsv, towns/ and `model`, trained on the latter."""
    monkeypatch.chdir(tmp_path)
    pathe.train(towns_folder, model="popularity", out="model")
    return lambda line: run(*shlex.split(line))


def test_train_then_evaluate_print_results_alone_on_standard_output(here, tmp_path):
    (tmp_path / "config.yaml").write_text("train:\n  steps: 9\n  batch_size: 8\n")
    trained = here("train towns.tsv --out new --config config.yaml --set train.steps=2 --seed 4 --split-seed 5")
    assert trained.exit_code == 0 and "popularity  MRR" in trained.stdout
    assert "train.seed=4 train.batch_size=8 train.accumulate_gradient=1 train.steps=2" in trained.stderr
    result = json.loads(here("evaluate new towns.tsv --json").stdout)
    assert result == pathe.evaluate("new", "towns.tsv")
    assert set(result["all"]) == set(result["seen"]) == {"mrr", "mrr_error", "hits1", "hits3", "hits10", "queries"}
    table = here("evaluate new towns.tsv").stdout.splitlines()
    assert table[1].split()[:3] == ["all", "bridge", f"{result['all']['mrr']:.4f}"]
    assert table[2].split()[:3] == ["all", "popularity", f"{result['popularity']['all']['mrr']:.4f}"]


def test_queries_whose_answer_is_no_candidate_are_counted_aloud(here, tmp_path):
    (tmp_path / "two.txt").write_text("town0\ntown1\n")
    result = here("evaluate model towns --relation 'lives in' --side tail --candidates two.txt --json")
    test = (tmp_path / "towns" / "test.tsv").read_text()
    asked, kept = test.count("lives in"), test.count("lives in\ttown0") + test.count("lives in\ttown1")
    assert json.loads(result.stdout)["all"]["queries"] == kept
    assert f"left out {asked - kept} of {asked} queries" in result.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train towns --out model", "already holds a model"),
        ("train towns --out model --resume", "nothing to resume"),
        ("train towns --out towns --overwrite", "is not a model"),
        ("train towns --out towns.tsv/model", "cannot write"),
        ("train towns --out new --resume --overwrite", "give one of them"),
        ("train missing.tsv --out new", "missing.tsv"),
        ("train towns --out new --model brige", "did you mean bridge"),
        ("train towns --out new --set train.step=1", "did you mean train.steps"),
        ("train towns --out new --set train.batch_size=0", "at least 1"),
        ("train towns --out new --seed 1 --set train.seed=2", "set twice"),
        ("train towns --out new --config missing.yaml", "missing.yaml"),
        ("train towns --out new --config towns.tsv", "towns.tsv"),
        ("train towns --out new --max-minutes 0", "above 0"),
        ("train towns --out new --device gpu", "choose auto, cpu"),
        ("train towns --out new --device cuda:99", "not available"),
        ("train towns --out new --relation works_at", "'works at'"),
        ("evaluate towns towns", "holds no model.json"),
        ("evaluate missing towns", "does not exist"),
        ("evaluate model towns --split tests", "did you mean test"),
        ("evaluate model towns --side left", "tail, head"),
        ("evaluate model towns --split valid --test towns.tsv", "give one of them"),
        ("evaluate model towns --test towns/train.tsv", "no triple to rank"),
        ("evaluate model towns --ranks ranks.xls", "must end in"),
        ("evaluate model towns --ranks towns/test.tsv", "would replace an input"),
        ("evaluate model towns.tsv --ranks towns.tsv", "would replace an input"),
    ],
)
def test_a_mistake_exits_2_with_its_cause(here, line, cause):
    result = here(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.count("error: ") == 1 and cause in result.stderr.splitlines()[-1]


def test_a_label_stays_text_in_the_terminal(here, towns, tmp_path, write_triples):
    label = "[red]\x1b[2Jknows"
    write_triples(tmp_path / "odd.tsv", [(h, label if r == "knows" else r, t) for h, r, t in towns.rows()])
    result = here(f"train odd.tsv --model popularity --out odd --relation '{label}'")
    assert "[red]\\x1b[2Jknows" in result.stdout and "\x1b" not in result.stdout + result.stderr
