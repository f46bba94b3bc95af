"""The forms in which other tools export graphs."""

import bz2
import io
import lzma
import shutil
from pathlib import Path

import polars as pl
import pyarrow as pa
import pytest

from pathe.errors import PatheError
from pathe.graph.numbering import TRIPLE, labelled
from pathe.io.loading import load_graph
from pathe.io.reading import read_beside, read_table

SAMPLES = Path(__file__).parent / "samples" / "as_shipped"
EX = "http://example.org/"
FACTS = [("Ada", "born in", "Zürich"), ("Ben", "knows", "Ada")]
TEXT = "Ada,born in,Zürich\nBen,knows,Ada\n"


def facts(source):
    return labelled(source.whole(), source.whole().triples).rows()


@pytest.fixture
def load(tmp_path):
    def load(content, name="facts.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_graph(tmp_path / name, **options)

    return load


@pytest.mark.parametrize(
    ("name", "counts", "example", "said"),
    [
        ("cypher_header.csv", (24, 13, 3), ("Ansa", "lives_in", "Norby"), ""),
        ("neo4j_id_groups.csv", (24, 12, 3), ("p0", "LIVES_IN", "t0"), ""),
        ("kgx_empty_relation.tsv", (8, 7, 1), ("GENE:0", "ex:has_trait", "TRAIT:0"), "'predicate'"),
        ("type_and_label.csv", (12, 23, 5), ("Ada Brook", "works at", "Ember Foods"), "left out 12"),
        ("negated_edges.tsv", (6, 7, 1), ("ILL:0", "ex:has_trait", "TRAIT:0"), "left out 2"),
        ("negated_mappings.tsv", (2, 4, 1), ("A:2", "ex:match", "B:2"), "left out 1"),
        ("ids_per_type.csv", (9, 9, 3), ("drug:0", "treats", "disease:0"), "id '0' has the types"),
        ("ntriples_as_txt.txt", (6, 9, 1), (f"{EX}Ansa", f"{EX}lives_in", f"{EX}Norby"), ""),
        ("ntriples_with_tabs.txt", (6, 10, 2), (f"{EX}Ansa", f"{EX}knows", f"{EX}Dalu"), ""),
        ("long_language_tag.nt", (6, 9, 1), (f"{EX}Ansa", f"{EX}lives_in", f"{EX}Norby"), "left out 1"),
        ("sparql_results.tsv", (6, 9, 1), (f"{EX}Ansa", f"{EX}lives_in", f"{EX}Norby"), "left out 5"),
        ("neo4j_one_table.csv", (5, 5, 1), ("0", "KNOWS", "2"), "5 rows"),
        ("facts.ndjson", (25, 43, 6), ("Acme Foods", "based in", "Leeds"), ""),
        ("marked_comment.csv", (3, 3, 2), ("Zoë", "lives in", "Zürich"), ""),
        ("openke_folder", (18, 13, 3), ("2", "0", "10"), ""),
    ],
)
def test_samples_give_their_results(caplog, name, counts, example, said):
    caplog.set_level("INFO")
    source = load_graph(SAMPLES / name)
    assert (len(facts(source)), source.given.num_entities, source.given.num_relations) == counts
    assert example in facts(source)
    assert said in caplog.text


def test_groups_node_rows_and_literals_fill_the_entity_table():
    def table(name):
        return load_graph(SAMPLES / name).given.table

    assert table("neo4j_id_groups.csv").types(pl.Series(["t0", "p0"])).to_list() == ["Town", "Person"]
    assert table("neo4j_one_table.csv").rows.rows()[:2] == [
        ("0", "Ansa", "Person", None),
        ("1", "Brin", "Person", None),
    ]
    assert table("sparql_results.tsv").names(pl.Series([f"{EX}Ansa", "x"])).to_list() == ["Ansa", "x"]
    assert table("sparql_results.tsv").attributes.row(0) == (f"{EX}Ansa", f"{EX}age", "41")


def test_sparql_results_are_rdf_in_any_order_of_their_variables(load):
    text = '?g\t?object\t?predicate\t?subject\n<a:g>\t<a:b>\t<a:r>\t<a:a>\n\t"x"@en\t<a:n>\t<a:a>\n'
    assert facts(load(text, "a.tsv")) == [("a:a", "a:r", "a:b")]


def test_rdf_labels_and_comments_are_taken_in_english(load):
    text = """@prefix : <http://e.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        :a :r :b ; rdfs:label "Köln"@de, "Cologne"@en ; rdfs:comment "A city." . :r rdfs:label "lies near" ."""
    table = load(text, "a.ttl").given.table
    assert table.rows.rows() == [("http://e.org/a", "Cologne", None, "A city.")]
    assert table.relation_names == {"http://e.org/r": "lies near"}


@pytest.mark.parametrize("columns", [None, "1,2,3"])
def test_rows_marked_false_are_in_no_split(columns):
    source = load_graph(SAMPLES / "labelled_negatives", columns)
    assert [len(source.held_out[split]) for split in ("valid", "test")] == [1, 2]
    assert ("Ansa", "lives_in", "Rudo Co") not in facts(source)


@pytest.mark.parametrize(
    ("column", "yes", "no"),
    [
        ("negated", "", "TRUE"),
        ("is_negated", "0", "1"),
        ("qualifier", "often", "NOT"),
        ("Label", "1.0", "0.0"),
        ("class", "positive", "negative"),
    ],
)
def test_a_denied_row_is_no_fact_but_may_be_scored(load, tmp_path, column, yes, no):
    source = load(f"head,relation,tail,{column}\na,r,b,{yes}\nb,r,a,{no}\n")
    assert facts(source) == read_beside(tmp_path / "facts.csv", source.given).rows() == [tuple("arb")]
    assert len(read_beside(tmp_path / "facts.csv", source.given, keep_denied=True)) == 2


def test_frames_and_lists_are_denied_alike_but_a_weight_denies_nothing():
    frame = pl.DataFrame({"head": ["a", "b"], "relation": "r", "tail": ["b", "a"], "negated": [False, True]})
    assert facts(load_graph(frame)) == facts(load_graph([(*"arb", 1), (*"bra", -1)], "1,2,3")) == [tuple("arb")]
    assert len(facts(load_graph(frame.drop("negated").with_columns(weight=pl.Series([1, 0]))))) == 2


@pytest.mark.parametrize(
    "header",
    [
        "a.name,type(rel),b.name",
        "n.id,r.type,m.id",
        "src:START_ID,role:TYPE,dst:END_ID",
        "?s,?p,?o",
        "source:ID,edge:string,target:ID",
    ],
)
def test_a_header_with_marks_is_no_fact(load, header):
    assert facts(load(f"{header}\n{TEXT}")) == FACTS


def test_qualifiers_are_left_when_the_columns_are_given_but_a_comma_in_a_label_is_not(load):
    assert len(facts(load_graph(SAMPLES / "qualifiers.txt", "1,2,3"))) == 12
    with pytest.raises(PatheError, match="line 3: 4 fields"):
        load(TEXT + "Smith, J,knows,Ada\n", columns="1,2,3")


@pytest.mark.parametrize(
    "text",
    [
        (SAMPLES / "weighted_edges.tsv").read_text(),
        "".join(f"user{n % 7} item{n} {n % 5 + 1}\n" for n in range(30)),
        "source,target,weight\na,b,1\n",
        "source,target,label\na,b,1\nb,c,0\n",
        "a,b\nb,c\n",
    ],
    ids=range(5),
)
def test_an_edge_list_is_refused_with_a_description_that_reads_it(load, tmp_path, text):
    with pytest.raises(PatheError, match="value") as refusal:
        load(text)
    (tmp_path / "graph.yaml").write_text(str(refusal.value).partition("\n")[2])
    assert load_graph(tmp_path / "graph.yaml").given.relations == ("related to",)


def test_numbers_as_tails_of_a_few_relations_are_facts(load):
    assert len(facts(load("".join(f"p{n},{name},{n}.5\n" for n in range(9) for name in ("height", "age"))))) == 18


def test_a_table_beside_a_typed_graph_gets_the_same_labels(tmp_path):
    (tmp_path / "a.csv").write_text("head,head_type,relation,tail\n1,drug,treats,\n")
    graph = load_graph(SAMPLES / "ids_per_type.csv").given
    assert read_beside(tmp_path / "a.csv", graph, queries=True).rows() == [("drug:1", "treats", None)]


def test_a_blank_node_belongs_to_its_file():
    assert len({tail for _, relation, tail in facts(load_graph(SAMPLES / "blank_nodes")) if "address" in relation}) == 2


def test_a_relation_does_not_take_the_name_of_the_entity_with_its_number():
    folder = SAMPLES / "names_shared_numbers"
    table = load_graph(folder / "graph.txt", names=folder / "entities.dict").given.table
    assert (table.names(pl.Series(["1"]))[0], table.relations(["1"])) == ("thing_1", ("1",))
    both = [[("0", "lives in"), ("1", "works at")], folder / "entities.dict"]
    table = load_graph(folder / "graph.txt", names=[pl.DataFrame(both[0], ["id", "name"], orient="row"), both[1]])
    assert (table.given.table.names(pl.Series(["1"]))[0], table.given.table.relations(["1"])) == (
        "thing_1",
        ("works at",),
    )


def test_two_columns_that_could_be_the_id_are_named():
    folder = SAMPLES / "names_by_index"
    with pytest.raises(PatheError, match="both 'node_id' and 'node_index' could be the id"):
        load_graph(folder / "edges.csv", "x_index,relation,y_index", folder / "nodes.csv")


def test_a_folder_with_an_unused_file_of_triples_is_refused():
    with pytest.raises(PatheError, match=r"inference\.txt would go unused"):
        load_graph(SAMPLES / "inductive_flat")


@pytest.mark.parametrize(
    ("name", "text", "is_refused"),
    [
        ("more.tsv", "Ivo\tlives_in\tSarn\nJala\tlives_in\tSarn\nbroken\n", True),
        ("side.csv", "Ansa,met,Brin\nBrin,met,Coro\n", True),
        ("one.csv", "subject,predicate,object\nx,y,z\n", True),
        ("msg.txt", "x,one,y\ny,two,z\n", True),
        ("train.jsonl", '{"head": "x", "relation": "y", "tail": "z"}', True),
        ("losses.csv", "step,split,loss\n1,a,0.5\n2,a,0.4\n3,a,1\n4,a,0.2\n", False),
        ("onto.nt", "<a:x> <a:y> <a:z> .\n", True),
        ("entities.tsv", "Ansa\tAnsa A.\tperson\nBrin\tBrin B.\tperson\n", False),
        ("numbers.tsv", "Ansa\tage\t4\nBrin\tage\t5\n", False),
        ("test_negatives.txt", "Ansa\tlives_in\tOstel\nBrin\tlives_in\tNorby\n", False),
        ("all.txt", "Coro\tlives_in\tPavik\nDalu\tlives_in\tNorby\n", False),
        ("leads.csv", "head,relation,tail,score,rank\nAnsa,lives_in,Ostel,0.5,1\n", False),
        ("about.txt", "A small graph.\nIt was made up, by hand.\n", False),
    ],
)
def test_only_further_facts_make_a_folder_ambiguous(tmp_path, name, text, is_refused):
    folder = shutil.copytree(SAMPLES / "labelled_negatives", tmp_path / "graph", copy_function=shutil.copyfile)
    (folder / name).write_text(text)
    if is_refused:
        with pytest.raises(PatheError, match=f"{name} would go unused"):
            load_graph(folder)
        assert len(facts(load_graph(folder, beside=[folder / name]))) == 23
    else:
        assert len(facts(load_graph(folder))) == 23


@pytest.mark.parametrize(
    ("ending", "pack"), [("bz2", bz2.compress), ("xz", lzma.compress), ("zst", lambda data: pa.compress(data, "zstd"))]
)
def test_packed_files_are_read_and_cut_ones_refused(load, ending, pack):
    packed = bytes(pack(TEXT.encode()))
    assert facts(load(packed, f"a.csv.{ending}")) == FACTS
    with pytest.raises(PatheError, match="cannot be read"):
        load(packed[:-12], f"a.csv.{ending}")


@pytest.mark.parametrize("ending", ["nq", "trig", "n3", "rdf", "jsonld"])
def test_every_syntax_of_rdf_is_read(load, ending):
    import pyoxigraph as ox

    quad = ox.Quad(*(ox.NamedNode(EX + name) for name in "arb"))
    text = ox.serialize([quad], format=ox.RdfFormat.from_extension(ending))
    assert facts(load(text, f"a.{ending}")) == [tuple(EX + name for name in "arb")]


def test_a_workbook_is_read_by_its_one_table(tmp_path):
    from xlsxwriter import Workbook

    def write(sheets):
        with Workbook(tmp_path / "a.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for at, row in enumerate(rows):
                    sheet.write_row(at, 0, row)

    table = [["My facts"], [], ["Tail", "Relation", "Head"], [7, "r", '12" disc'], ["007", "r", 1.5]]
    write({"notes": [["Made up."]], "facts": table})
    assert read_table(tmp_path / "a.xlsx", TRIPLE).rows() == [('12" disc', "r", "7"), ("1.5", "r", "007")]
    write({"old": table, "new": FACTS})
    with pytest.raises(PatheError, match="its sheets are old, new"):
        load_graph(tmp_path / "a.xlsx")
    (tmp_path / "graph.yaml").write_text("facts: [{file: a.xlsx, sheet: new}]")
    assert facts(load_graph(tmp_path)) == FACTS


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    assert facts(load_graph("-")) == FACTS
