import dataclasses
import json
import threading

import numpy as np
import polars as pl
import pytest
from torch.distributed.run import get_args_parser
from typer.main import get_command

import pathe
from pathe import PatheError
from pathe.cli.app import app
from pathe.evaluation.held_out import split_as_trained
from pathe.graph.numbering import TRIPLE, labelled
from pathe.training.validation import verdict


@pytest.fixture(scope="module")
def noise():
    """Random edges, each listed under two relations."""
    pairs = {(f"e{h}", f"e{t}") for h, t in np.random.default_rng(0).integers(150, size=(900, 2)) if h != t}
    return pl.DataFrame([(h, r, t) for h, t in sorted(pairs) for r in "ab"], TRIPLE, orient="row")


def test_duplicated_noise_cannot_be_predicted(noise):
    trained = pathe.train(noise, start="scratch", config={"train.steps": 40, "model.hops": 2, "model.width": 8})
    result = pathe.evaluate(trained, noise)
    assert result["all"]["mrr"] < 0.1 and result["mirrored_share"] == 0
    assert trained.twins == ((0, 1, False), (1, 0, False))


def test_a_given_split_that_parts_twins_stays_and_is_called_easy(noise, toy, tmp_path, write_triples):
    rows = [noise.row(int(row)) for row in np.random.default_rng(0).permutation(len(noise))]
    for name, part in {"valid": rows[:180], "test": rows[180:360], "train": rows[360:]}.items():
        write_triples(tmp_path / f"{name}.tsv", part)
    trained = pathe.train(tmp_path, model="toy", config={"train.steps": 1})
    stated = {row[::2] for row in rows[360:]}
    assert trained.train_config["hiding"] == "edge"
    expected = np.mean([row[::2] in stated for row in rows[180:360]])
    assert pathe.evaluate(trained, tmp_path)["mirrored_share"] == pytest.approx(expected) and expected > 0.7
    assert pathe.profile(tmp_path)["held_out_twin_share"] == pytest.approx(expected)


def test_an_audit_hides_the_twins_that_a_model_does_not_list(noise):
    trained, graph = pathe.train(noise, model="popularity"), pathe.load_graph(noise).whole()
    for model in trained, dataclasses.replace(trained, twins=None):
        assert model.hiding(graph).edges(graph, graph.triples[:1])[1].tolist() == [0, 1]


def test_a_model_that_lost_to_popularity_says_so_wherever_it_is_used(run, towns_file, tmp_path):
    config = {"train.steps": 0, "model.rank": 4}
    pathe.train(towns_file, model="complex", config=config, out=tmp_path / "model")
    commands = {
        "evaluate": (),
        "predict": ("--head", "person0", "--relation", "knows"),
        "score": (towns_file,),
        "embed": ("--out", tmp_path / "vectors.tsv"),
    }
    for command, options in commands.items():
        result = run(command, tmp_path / "model", towns_file, *options)
        assert result.exit_code == 0 and result.stderr.count("no better than popularity") == 1, command


def test_four_queries_are_too_few_to_tell(toy, towns, caplog):
    trained = pathe.train(towns, model="toy", config={"train.validation_triples": 2})
    assert trained.outcome["validation"]["queries"] == 4 and trained.outcome["beats_popularity"] is None
    assert "too few queries to tell" in verdict(trained)
    assert "no better" not in verdict(trained) + caplog.text


def test_a_second_training_into_one_folder_is_refused_at_once(toy, towns, tmp_path):
    refusals = []

    def second():
        with pytest.raises(PatheError, match="another training is writing") as refusal:
            pathe.train("no such graph", out=tmp_path / "model", overwrite=True)
        refusals.append(refusal)

    def meanwhile(count):
        other = threading.Thread(target=second)
        other.start()
        other.join()

    toy.on_step = meanwhile
    pathe.train(towns, model="toy", out=tmp_path / "model", config={"train.steps": 2})
    assert len(refusals) == 2 and [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_every_option_has_a_name_that_torchrun_passes_on(command):
    for parameter in get_command(app).commands[command].params:
        arguments = ["pathe", command, parameter.opts[-1], "value"]
        assert get_args_parser().parse_args(["-m", *arguments]).training_script_args == arguments[1:]


@pytest.mark.parametrize("given", [False, True])
def test_training_poses_the_task_of_a_split_by_head(run, toy, towns_file, tmp_path, monkeypatch, given):
    options, graph, seen = ("--relation", "knows", "--split-by", "head"), towns_file, []
    loss = toy.loss
    monkeypatch.setattr(toy, "loss", lambda self, *arguments: seen.append(arguments[2]) or loss(self, *arguments))
    run("split", towns_file, "--out", tmp_path / "parts", *options)
    if given:
        graph, options = tmp_path / "parts", options[:2]
    result = run("train", graph, "--model", "toy", "--set", "train.steps=2", "--out", tmp_path / "model", *options)
    assert "Asked for the head:" in result.stdout and "Asked for the tail:" in result.stdout
    trained = pathe.load_model(tmp_path / "model")
    assert trained.model.relations.index("knows") in seen[0].cold_types
    validation = trained.outcome["validation"]
    assert validation["mrr"] == validation["by_side"]["tail"]["mrr"] != validation["by_side"]["head"]["mrr"]

    dataset = split_as_trained(trained, pathe.load_graph(graph))
    lines = (tmp_path / "parts" / "test.tsv").read_text().splitlines()
    assert {"\t".join(row) for row in labelled(dataset.context, dataset.test).rows()} == set(lines)
    found = json.loads(run("evaluate", tmp_path / "model", graph, "--side", "tail", "--breakdown", "--json").stdout)
    assert list(found["by_support"]) == ["0"]
