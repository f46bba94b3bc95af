import re
import runpy
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest

import pathe
from pathe import PatheError
from pathe.models import model_type
from pathe.models.popularity import Popularity
from pathe.models.protocol import Model

ROOT = Path(__file__).parents[2]
EXAMPLE = str(ROOT / "examples" / "own_model.py")


@pytest.fixture(scope="module")
def own():
    return runpy.run_path(EXAMPLE)["DistMult"]


@pytest.fixture
def folder(own, towns, tmp_path):
    pathe.train(towns, model=own, out=tmp_path / "model", config={"train.steps": 5}, progress=False)
    return tmp_path / "model"


def test_the_example_learns(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [EXAMPLE, "umls", str(tmp_path / "model")])
    runpy.run_path(EXAMPLE, run_name="__main__")
    mrr, popularity = map(float, re.findall(r"\d\.\d+", capsys.readouterr().out))
    assert mrr > popularity + 0.1


def test_a_loaded_model_predicts_as_it_did(own, towns, tmp_path):
    trained = pathe.train(towns, model=own, out=tmp_path, config={"model.width": 5, "train.steps": 5}, progress=False)
    loaded, asked = pathe.load_model(tmp_path, model=own), {"head": "person1", "relation": "knows"}
    assert pathe.predict(loaded, towns, **asked).equals(pathe.predict(trained, towns, **asked))
    with pytest.raises(PatheError, match="no entity vectors"):
        pathe.embed(loaded, towns)


def test_a_class_without_entities_is_saved_without_them(towns, tmp_path):
    mine = type("Mine", (Popularity,), {"name": "mine"})
    pathe.train(towns, model=mine, out=tmp_path, progress=False)
    assert type(pathe.load_model(tmp_path, model=mine).model) is mine
    assert "person1" not in (tmp_path / "model.json").read_text()


def test_loading_needs_the_right_class(folder, run, towns_file):
    result = run("evaluate", folder, towns_file)
    assert result.exit_code == 2 and "model=MyModel" in result.stderr
    with pytest.raises(PatheError, match="holds a 'distmult' model, but Popularity"):
        pathe.load_model(folder, model=Popularity)


def test_a_checkpoint_cannot_name_a_module_to_import(folder, monkeypatch):
    (folder / "planted.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(folder)
    file = folder / "model.json"
    file.write_text(file.read_text().replace('"distmult"', '"planted"'))
    with pytest.raises(PatheError, match="not built into pathe"):
        pathe.load_model(folder)


@dataclass
class NoDefault:
    width: int


@dataclass
class Unreadable:
    widths: list[int] = field(default_factory=list)


@pytest.mark.parametrize(
    ("base", "attributes", "message"),
    [
        (object, {}, "the class Mine; give one of bridge"),
        (Model, {}, "Mine has no name"),
        (Model, {"name": "mine"}, "must define loss and scorer"),
        (Popularity, {}, "'popularity', so its checkpoints would load as that built-in"),
        (Popularity, {"name": "mine", "config_type": None}, "no config class"),
        (Popularity, {"name": "mine", "config_type": NoDefault}, "NoDefault cannot be saved.*width"),
        (Popularity, {"name": "mine", "config_type": Unreadable}, "Unreadable cannot be saved.*widths"),
    ],
)
def test_a_faulty_class_is_refused_before_the_graph_is_read(base, attributes, message):
    with pytest.raises(PatheError, match=message):
        pathe.train("no such graph", model=type("Mine", (base,), attributes))


def test_a_built_in_class_is_accepted_but_not_an_instance():
    assert model_type(Popularity) is Popularity
    with pytest.raises(PatheError, match="an instance of Popularity"):
        model_type(Popularity(None, ()))
