import logging

import polars as pl
import pytest

import pathe

TRIPLE = ["head", "relation", "tail"]
FACTS = pl.DataFrame(
    [
        ("c1", "treats", "d1"),
        ("c2", "treats", "d2"),
        ("c3", "treats", "d2"),
        ("c1", "causes", "s1"),
        ("c2", "causes", "s2"),
        ("c3", "causes", "s3"),
        ("d1", "shows", "y1"),
    ],
    TRIPLE,
    orient="row",
)
NAMES = pl.DataFrame(
    [
        ("c1", "Alodine", "compound"),
        ("c2", "Belomol", "compound"),
        ("c3", "Belomol", "compound"),
        ("d1", "asthma", "disease"),
        ("d2", "Gout", "disease"),
        ("s1", "Asthma", "side effect"),
        ("s2", "Gout", "side effect"),
        ("s3", "Nausea", "side effect"),
        ("y1", "Nausea", "symptom"),
        ("treats", "is a treatment for", None),
    ],
    ["id", "name", "type"],
    orient="row",
)


@pytest.fixture(scope="module")
def predictor():
    return pathe.Predictor(pathe.train(FACTS, model="popularity", progress=False), pathe.load_graph(FACTS, names=NAMES))


@pytest.mark.parametrize(
    ("relation", "name", "label"),
    [
        ("treats", "Asthma", "d1"),
        ("causes", "Asthma", "s1"),
        ("causes", "asthma", "s1"),
        ("treats", "Gout", "d2"),
        ("is a treatment for", "GOUT", "d2"),
        ("causes", "Gout", "s2"),
    ],
)
def test_a_name_is_the_entity_that_fits_the_relation(predictor, relation, name, label, caplog):
    with caplog.at_level(logging.INFO):
        assert predictor.predict(relation=relation, tail=name)["tail"][0] == label
    assert ("is taken as" in caplog.text) == (name != NAMES.filter(id=label)["name"][0])
    assert "never" not in caplog.text


def test_each_row_of_a_table_resolves_by_its_own_relation(predictor):
    claims = pl.DataFrame([("Alodine", "treats", "Gout"), ("Alodine", "causes", "Gout")], TRIPLE, orient="row")
    assert predictor.score(claims)["tail"].to_list() == ["d2", "s2"]
    assert predictor.predict(head="Alodine", relation="treats", candidates=["Gout"])["tail"].to_list() == ["d2"]


def test_a_name_that_the_types_do_not_decide_is_refused(predictor):
    with pytest.raises(pathe.PatheError, match="'Belomol' is the name of both 'c2' and 'c3'; give the id"):
        predictor.predict(head="Belomol", relation="treats")
    with pytest.raises(pathe.PatheError, match=r"neither fits.*its tails have the type 'disease'"):
        predictor.predict(relation="treats", tail="Nausea")
    with pytest.raises(pathe.PatheError, match="unknown entity 'Alodin'; nearest: 'Alodine'"):
        predictor.predict(head="Alodin", relation="treats")


def test_an_entity_of_a_type_that_never_stands_there_is_told_so(predictor, caplog):
    assert len(predictor.predict(relation="treats", tail="s1"))
    assert "'Asthma' (s1) has the type 'side effect', which is never the tail of 'treats'" in caplog.text
    predictor.score(pl.DataFrame([("c1", "treats", "d2"), ("d1", "treats", "d2")], TRIPLE, orient="row"))
    assert "1 of 2 triples name an entity of the wrong type. 'asthma' (d1)" in caplog.text


@pytest.mark.parametrize("command", ["predict --relation treats --head Alodine --top 20", "score", "embed"])
def test_names_may_be_repeated_and_are_never_replaced(run, predictor, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    predictor.trained.save("model")
    for name, frame in {"facts.csv": FACTS, "one.csv": NAMES[:3], "two.csv": NAMES[3:]}.items():
        frame.write_csv(name)
    verb, *options = command.split()
    given = verb, "model", "facts.csv", *options, "--names", "one.csv", "--names", "two.csv"
    assert "would replace an input" in run(*given, "--out", "one.csv").stderr
    if verb != "embed":
        shown = run(*given).stdout
        assert "Alodine (c1)" in shown and "Gout (d2)" in shown


@pytest.mark.parametrize("victim", ["facts.csv", "names.csv", "link.csv"])
def test_the_files_of_a_graph_that_was_loaded_first_are_never_replaced(predictor, tmp_path, victim):
    FACTS.write_csv(tmp_path / "facts.csv")
    NAMES.write_csv(tmp_path / "names.csv")
    (tmp_path / "link.csv").symlink_to("facts.csv")
    graph = pathe.load_graph(tmp_path / "facts.csv", names=tmp_path / "names.csv")
    for verb, keywords in (pathe.predict, {"relation": "treats"}), (pathe.score, {}), (pathe.embed, {}):
        with pytest.raises(pathe.PatheError, match="would replace an input"):
            verb(predictor.trained, graph, **keywords, out=tmp_path / victim)


def test_the_tables_of_a_description_are_never_replaced(predictor, tmp_path):
    FACTS.write_csv(tmp_path / "facts.csv")
    (tmp_path / "graph.yaml").write_text("facts:\n  - file: facts.csv\n")
    with pytest.raises(pathe.PatheError, match="would replace an input"):
        pathe.score(predictor.trained, tmp_path / "graph.yaml", out=tmp_path / "facts.csv")


def test_a_model_that_was_loaded_first_is_never_replaced(predictor, tmp_path):
    predictor.trained.save(tmp_path / "model")
    with pytest.raises(pathe.PatheError, match="would replace an input"):
        pathe.score(pathe.load_model(tmp_path / "model"), FACTS, out=tmp_path / "model" / "model.json")
