"""The tables of the pretrained model and of the run with text."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

import pathe
from pathe.graph.numbering import labelled
from pathe.report.results import INGRAM, SPLITS, Results
from pathe.report.tables.peers import pretrained, text

ROOT = Path(__file__).resolve().parents[2]
PEERS = {"ultra": "ULTRA", "motif": "MOTIF", "trix": "TRIX", "semma": "SEMMA", "flock": "Flock", "kg_icl": "KG-ICL"}


def by_graph(root):
    return {row["Graph"]: row for table in pretrained(Results(root)).values() for row in table.rows}


def test_a_mean_stands_for_all_its_graphs_or_says_not_run(tmp_path):
    shutil.copy(ROOT / "quoted.yaml", tmp_path)
    (tmp_path / "metrics/pretrained").mkdir(parents=True)
    for share, mrr in {0: 0.1, 25: 0.2, 50: 0.3, 75: 0.4, 100: 1.0}.items():
        summary = {"all": {"mrr": mrr, "mrr_error": 0.01}, "popularity": {"all": {"mrr": mrr / 2}}}
        (tmp_path / f"metrics/pretrained/ingram_nl_{share}.json").write_text(json.dumps(summary))
    rows = by_graph(tmp_path)
    nell = [rows["the five of NELL, mean"][column] for column in ("pretrained", "popularity", "Standard error")]
    assert nell == pytest.approx([0.4, 0.2, 0.01 / 5**0.5])
    assert (rows["all 13, mean"]["pretrained"], rows["all 13, mean"]["Standard error"]) == ("not run", None)
    assert text(Results(tmp_path))["wn18rr"].rows[0]["MRR"] == "not run"


def test_the_peers_figures_and_their_means_are_the_published_ones(shared):
    published, results = yaml.safe_load((shared / "reference/peers.yaml").read_bytes()), Results(ROOT)
    for graph, scores in published["zero_shot"]["graphs"].items():
        quoted = {peer: results.quoted("zero_shot", name, graph) for peer, name in PEERS.items()}
        assert {peer: found.value for peer, found in quoted.items() if found} == scores
    rows, titles = by_graph(ROOT), ["all 13, mean", "the five of NELL, mean", "FB15k-237, mean", "WN18RR, mean"]
    for title, means in zip(titles, published["zero_shot"]["means"].values(), strict=True):
        found = {peer: cell.value for peer, name in PEERS.items() if (cell := rows[title][f"{name} (quoted)"])}
        assert found == pytest.approx(means, abs=1e-4)
    for peer in results.quoted_names("with_text"):
        assert results.quoted("with_text", peer, "wn18rr").value == published["with_text"][peer.lower()]["wn18rr"]


def test_the_notes_give_the_overlap_with_the_pretraining_graphs(datasets, monkeypatch):
    monkeypatch.setenv("PATHE_DATASETS", str(datasets))
    sources = [pathe.load_graph(name).given for name in ("fb15k237", "wn18rr", "codex_m")]
    seen = {row for graph in sources for row in labelled(graph, graph.triples).iter_rows()}

    def percents(*prefixes):
        found = []
        for name in (name for name in [*INGRAM, *SPLITS, "umls", "kinships"] if name.startswith(prefixes)):
            dataset = pathe.load_graph(name).dataset()
            ranked = dataset.inference or dataset
            triples = np.concatenate([ranked.valid, ranked.test]) if dataset.inference else ranked.test
            found.append(100 * np.mean([row in seen for row in labelled(ranked.context, triples).iter_rows()]))
        return found

    notes = " ".join(pretrained(Results(ROOT))["ingram"].notes)
    for source in "fb", "wk":
        shares = percents(f"ingram_{source}")
        assert f"{min(shares):.0f} to {max(shares):.0f}% of {source.upper()}'s" in notes
    assert set(percents("ingram_nl", "umls", "kinships")) == {0}
    assert set(percents("fb15k237", "wn18rr")) == {100}
