import numpy as np
import polars as pl
import pytest

from pathe.errors import PatheError
from pathe.graph.numbering import TRIPLE, fingerprint, labelled
from pathe.graph.relabel import entity_ids, find, with_relations
from pathe.io.loading import load_graph
from pathe.io.storage import read_dataset, write_dataset


def rows(dataset, split):
    return sorted(labelled(dataset.context, dataset.splits[split]).rows())


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("FB15k-237", (14_541, 237, 272_115, 17_535, 20_466)),
        ("wn18rr", (40_943, 11, 86_835, 3_034, 3_134)),
        ("fb15k237_v1", (1_093, 180, 1_993, 206, 205)),
        ("umls", (135, 46, 5_216, 652, 661)),
    ],
)
def test_benchmarks_have_their_published_sizes(datasets, monkeypatch, caplog, name, counts):
    monkeypatch.setenv("PATHE_DATASETS", str(datasets))
    dataset = load_graph(name).dataset()
    ranked = dataset.inference or dataset
    assert (len(ranked.entities), ranked.train.num_relations, *map(len, ranked.splits.values())) == counts
    assert not caplog.text


def test_a_model_folder_does_not_hide_the_benchmark_of_its_name_but_a_graph_does(tmp_path, monkeypatch, write_triples):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "nations").mkdir()
    assert load_graph("nations").whole().num_entities == 14
    write_triples(tmp_path / "nations" / "train.tsv", [("a", "r", "b")])
    assert load_graph("nations").whole().num_entities == 2


def test_repeats_leaks_and_untrainable_triples_are_removed_aloud(tmp_path, write_triples, caplog):
    write_triples(tmp_path / "Train.txt", ["brc", "brc", "crd", "bRd"])
    write_triples(tmp_path / "dev.tsv", ["brc", "zrb"])
    write_triples(tmp_path / "my_test.tsv", ["arb", "bqc", "zrb"])
    source = load_graph(tmp_path)
    dataset = source.dataset()
    assert dataset.entities.to_list() == list("bcdza")
    assert (dataset.train.num_entities, dataset.train.relations) == (3, ("R", "r"))
    assert [rows(dataset, "valid"), rows(dataset, "test")] == [[tuple("zrb")], [tuple("arb"), tuple("zrb")]]
    assert len(source.whole().triples) == 6
    for message in "1 duplicate", "1 valid triples that are also in", "left out 1 test", "also in valid", "'R' and 'r'":
        assert message in caplog.text


@pytest.mark.parametrize("has_valid", [True, False])
def test_the_test_file_changes_nothing_that_training_reads(towns_folder, tmp_path, write_triples, has_valid):
    if not has_valid:
        (towns_folder / "valid.tsv").unlink()
    seen = []
    for name in "before", "after":
        source = load_graph(towns_folder)
        dataset = source.dataset()
        write_dataset(dataset, tmp_path / name)
        files = [(tmp_path / name / f"{split}.parquet").read_bytes() for split in ("train", "valid")]
        seen.append([source.fingerprint, dataset.train.triples.tolist(), dataset.valid.tolist(), files])
        write_triples(towns_folder / "test.tsv", [("Aaron", "adores", "town0"), ("Abe", "knows", "person1")])
    assert seen[0] == seen[1]
    assert len(dataset.valid) > 20


def test_a_stored_dataset_comes_back_with_or_without_its_test_files(towns_folder, tmp_path, write_triples):
    write_triples(towns_folder / "inference" / "train.tsv", [("x", "works at", "y")])
    write_triples(towns_folder / "inference" / "test.tsv", [("x", "knows", "z")])
    dataset = load_graph(towns_folder).dataset()
    write_dataset(dataset, tmp_path / "stored")
    for back in read_dataset(tmp_path / "stored"), load_graph(tmp_path / "stored").dataset():
        for first, second in (dataset, back), (dataset.inference, back.inference):
            assert first.entities.equals(second.entities)
            assert all(np.array_equal(first.splits[name], second.splits[name]) for name in first.splits)
    (tmp_path / "stored" / "test.parquet").unlink()
    assert np.array_equal(read_dataset(tmp_path / "stored", test=False).valid, dataset.valid)


def test_the_fingerprint_follows_the_facts_and_not_their_form(towns, towns_file):
    assert load_graph(towns_file).fingerprint == load_graph(towns.reverse().to_pandas()).fingerprint
    assert load_graph(towns_file).fingerprint != load_graph(towns[1:]).fingerprint


def test_renumbering_keeps_the_facts(towns_folder):
    dataset = load_graph(towns_folder).dataset()
    other = with_relations(dataset, ("unused", *dataset.train.relations[::-1]))
    assert all(rows(other, split) == rows(dataset, split) for split in dataset.splits)
    assert other.train.triples.tolist() == sorted(other.train.triples.tolist())
    assert fingerprint(with_relations(dataset.train, (*dataset.train.relations, "z"))) == fingerprint(dataset.train)


def test_an_unknown_label_is_named_with_the_nearest():
    graph = load_graph(pl.DataFrame([(f"town {n}", "r", "Zürich") for n in range(900)], TRIPLE, orient="row")).whole()
    assert find(["town 0", "nowhere", "Zu\u0308rich"], graph.entities).tolist() == [1, -1, 0]
    with pytest.raises(PatheError, match=r"unknown entity 'zurich' \(and 1 more\); nearest: 'Zürich'"):
        entity_ids(graph, ["town 1", "zurich", "x"])


def test_too_many_relations_point_to_the_columns():
    with pytest.raises(PatheError, match=r"10,000 relations.*`columns`"):
        load_graph(pl.DataFrame({"a": "x", "b": range(10_001), "c": "y"}))
