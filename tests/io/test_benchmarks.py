"""Downloads, against a server on this machine, and PyKEEN's own objects."""

import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from pathe.errors import PatheError
from pathe.io import benchmarks
from pathe.io.loading import load_graph

FILES = {"train.txt": b"e1\tr\te2\ne2\tr\te3\n", "valid.txt": b"e1\tr\te3\n", "test.txt": b"e1\tr\tnew\n"}


def archive(name):
    content = io.BytesIO()
    if name.endswith(".zip"):
        with zipfile.ZipFile(content, "w") as packed:
            for file, data in FILES.items():
                packed.writestr(f"Release/{file}", data)
    else:
        with tarfile.open(fileobj=content, mode="w:gz") as packed:
            for file, data in FILES.items():
                member = tarfile.TarInfo(file)
                member.size = len(data)
                packed.addfile(member, io.BytesIO(data))
    return content.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        fault, name = self.server.fault, self.path.rpartition("/")[2]
        self.server.asked.append(self.path)
        if fault == "silent":
            self.server.over.wait()
            return
        body = b"not an archive" if fault == "damaged" else FILES.get(name) or archive(name)
        self.send_response(404 if fault == "missing" else 200)
        self.send_header("Content-Length", str(len(body) + (fault == "cut")))
        self.send_header("Content-Type", "text/html" if fault == "page" else "text/plain")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Point every address that PyKEEN knows for our benchmarks at a loopback server, and its cache at tmp_path."""
    import pykeen.datasets

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.fault, server.over = [], None, threading.Event()
    url = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.delenv("PATHE_DATASETS", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for module in "constants", "datasets.base", "datasets.inductive.base":
        monkeypatch.setattr(f"pykeen.{module}.PYKEEN_DATASETS", tmp_path)
    for module in "codex", "inductive.ilp_teru":
        monkeypatch.setattr(f"pykeen.datasets.{module}.BASE_URL", url)
    for module in "base", "inductive.base":
        monkeypatch.setattr(f"pykeen.datasets.{module}.download", lambda *_, **__: pytest.fail("not in its cache"))
    for name in "FB15k237", "WN18RR", "YAGO310":
        dataset = getattr(pykeen.datasets, name)()
        dataset.url = f"{url}/{dataset.url.rpartition('/')[2]}"
        monkeypatch.setattr(pykeen.datasets, name, lambda dataset=dataset: dataset)
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.over.set()
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("name", "kind", "asked"),
    [
        ("fb15k237", "FB15k237", "/FB15K-237.2.zip"),
        ("wn18rr", "WN18RR", "/WN18RR.tar.gz"),
        ("yago310", "YAGO310", "/YAGO3-10.tar.gz"),
        ("codex_m", "CoDExMedium", "/codex-m/test.txt"),
        ("fb15k237_v1", "inductive.InductiveFB15k237", "/fb237_v1/valid.txt"),
        ("wn18rr_v1", "inductive.InductiveWN18RR", "/WN18RR_v1_ind/test.txt"),
    ],
)
def test_a_benchmark_is_fetched_once_into_the_cache_that_pykeen_reads(server, name, kind, asked):
    from pkgutil import resolve_name

    dataset = load_graph(name).dataset()
    assert dataset.entities.to_list() == ["e1", "e2", "e3", "new"]
    assert (dataset.inference is not None) == ("_v" in name)
    assert asked in server.asked
    server.asked.clear()
    load_graph(name)
    theirs = load_graph(resolve_name(f"pykeen.datasets.{kind}")())
    assert len(theirs.given.triples) == 2
    assert (theirs.inference is not None) == ("_v" in name)
    assert not server.asked


@pytest.mark.parametrize(
    ("name", "fault"),
    [("codex_s", "missing"), ("codex_s", "cut"), ("codex_s", "page"), ("wn18rr_v2", "silent"), ("wn18rr", "damaged")],
)
def test_a_failed_download_names_the_way_out_and_spoils_no_later_one(server, monkeypatch, name, fault):
    server.fault = fault
    with monkeypatch.context() as patch:
        patch.setattr(benchmarks, "TIMEOUT", 0.2)
        with pytest.raises(PatheError, match="PATHE_DATASETS"):
            load_graph(name)
    server.fault = None
    assert len(load_graph(name).whole().triples) == 4


def test_nothing_is_fetched_while_the_datasets_folder_is_set(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PATHE_DATASETS", str(tmp_path))
    with pytest.raises(PatheError, match=r"PATHE_DATASETS.*no folder codex_l"):
        load_graph("codex_l")
    assert not server.asked


def test_pykeens_datasets_and_factories_equal_the_benchmark():
    from pykeen.datasets import EagerDataset, Nations

    ours, theirs = load_graph("nations"), Nations(create_inverse_triples=True)
    assert load_graph(theirs.training).fingerprint == ours.fingerprint
    for dataset in theirs, EagerDataset(theirs.training, theirs.testing, theirs.validation):
        splits = load_graph(dataset).dataset().splits
        assert all(np.array_equal(splits[name], triples) for name, triples in ours.dataset().splits.items())
