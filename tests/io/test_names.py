import polars as pl
import pytest

from pathe.errors import PatheError
from pathe.io.loading import input_files, load_graph, with_names
from pathe.io.storage import read_dataset, write_dataset

FACTS = [("p1", "in", "c1"), ("p2", "in", "c1"), ("p3", "in", "c2"), ("p1", "knows", "p2")]


@pytest.fixture
def read(tmp_path):
    def read(*texts, graph=FACTS):
        for number, text in enumerate(texts):
            (tmp_path / f"names{number}.csv").write_text(text)
        return load_graph(graph, names=[tmp_path / f"names{number}.csv" for number in range(len(texts))]).given.table

    return read


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("p1\tAda\n", ("Ada", None, None)),
        ("Ada\tp1\nBen\tp2\n", ("Ada", None, None)),
        ("label,id\nAda,p1\n", ("Ada", None, None)),
        ("id,type\np1,person\n", (None, "person", None)),
        ("personID,personName\np1,Ada\n", ("Ada", None, None)),
        ("p1,Ada,person\n", ("Ada", "person", None)),
        ("id,name,group\np1,Ada,person\n", ("Ada", "person", None)),
        ("p1\tAda\tthe first to write a program\n", ("Ada", None, "the first to write a program")),
        ("p1,Ada,person,writer\n", ("Ada", "person", "writer")),
        ("definition;node_name;kind;node_id\nwriter;Ada;person;p1\n", ("Ada", "person", "writer")),
        ("key:ID,name,:LABEL\np1,Ada,Person\n", ("Ada", "Person", None)),
    ],
)
def test_the_header_or_else_the_contents_say_what_a_column_is(read, text, row):
    table = read(text)
    assert table.of(pl.Series(["p1"])).row(0)[1:] == row
    assert table.attributes.is_empty()


@pytest.mark.parametrize(
    "text",
    [
        "id,age,hair\np1,36,red\np2,7,grey\n",
        "id,name,type,age,hair\np1,Ada,,36,red\np2,Ben,,7,grey\n",
        "id,attribute,value\np1,age,36\np1,hair,red\np2,age,7\np2,hair,grey\n",
        "p1\tage\t36\np1\thair\tred\np2\tage\t7\np2\thair\tgrey\n",
    ],
)
def test_attributes_are_wide_or_long(read, text):
    assert read(text).attributes.filter(id="p1").rows() == [("p1", "age", "36"), ("p1", "hair", "red")]


@pytest.mark.parametrize("towns", [("c1", "c2"), ("Ulm", "Lyon")])
def test_an_attribute_that_repeats_a_relation_is_left_out(read, caplog, towns):
    text = "id,name,town,age\nc1,Ulm,,\nc2,Lyon,,\np1,A,{0},1\np2,B,{0},2\np3,C,{1},3\n".format(*towns)
    assert set(read(text).attributes["attribute"]) == {"age"}
    assert "'town', which repeats the relation 'in'" in caplog.text


def test_repeated_tables_add_up_and_the_first_name_wins(read, caplog):
    table = read("p1,Ada\nin,lives in\n", "id,name,type\np1,Lovelace,person\nc1,Ulm,city\nnew,Eve,person\n")
    assert table.rows.select("name", "type").rows() == [("Ulm", "city"), ("Eve", "person"), ("Ada", "person")]
    assert table.relation_names == {"in": "lives in"}
    assert "several names" in caplog.text


def test_ids_get_their_type_where_the_graphs_labels_have_it(read):
    table = read("id,type,name\n0,drug,Aspirin\n0,disease,Flu\n", graph=[("drug:0", "treats", "disease:0")])
    assert table.names(pl.Series(["drug:0", "disease:0"])).to_list() == ["Aspirin", "Flu"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p1,Ada,person\np1,Ada,club\n", "'p1' has two types, 'person' and 'club'"),
        ("P1,Ada\n", "no id, such as 'P1', is a label"),
        ("p1\np2\n", "no names"),
        ("", "no rows"),
        ("p1,Ada\np2,Smith, J\np3,Eve\n", "line 2: 3 fields"),
    ],
)
def test_a_mistake_is_named(read, text, message):
    with pytest.raises(PatheError, match=rf"names0\.csv.*{message}"):
        read(text)


def test_a_loaded_graph_keeps_its_indexes_and_is_itself_if_nothing_is_added():
    names, source = pl.DataFrame({"id": ["p1"], "name": ["Ada"]}), load_graph(FACTS)
    targets = source.given.targets
    named = load_graph(source, names=names)
    assert named.given.targets is targets and source.given.table is None
    assert load_graph(named) is load_graph(named, names=[names]) is named
    assert with_names(named.given, names) is load_graph(named.given).given is named.given


@pytest.mark.parametrize("suffix", [".tsv", ".parquet"])
def test_the_table_is_stored_beside_the_splits(towns_file, tmp_path, suffix):
    path, out = tmp_path / "names.csv", tmp_path / "out"
    path.write_text('id,name,description,age\nperson1,Ada,"two\nlines",36\nknows,is a friend of,,\n')
    source = load_graph(towns_file, names=path)
    assert input_files(source) == [towns_file.resolve(), path.resolve()]
    write_dataset(source.dataset(), out, suffix)
    assert load_graph(out).given.table.equals(source.given.table)
    assert suffix == ".tsv" or read_dataset(out, test=False).train.table.equals(source.given.table)
    write_dataset(load_graph(towns_file).dataset(), out, suffix)
    assert load_graph(out).given.table is None
