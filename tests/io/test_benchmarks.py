"""Downloads, against a server on this machine, and PyKEEN's own objects."""

import gzip
import hashlib
import io
import re
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from pathe.errors import PatheError
from pathe.io import benchmarks
from pathe.io.loading import load_graph

FILES = {"train.txt": b"e1\tr\te2\ne2\tr\te3\n", "valid.txt": b"e1\tr\te3\n", "test.txt": b"e1\tr\tnew\n"}
SERVED = FILES | {"msg.txt": FILES["train.txt"], "entity2text.txt": b'e1\tstool, a seat, "with no back"\n'}


def archive():
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as packed:
        for file, data in FILES.items():
            member = tarfile.TarInfo(f"./{file}")
            member.size = len(data)
            packed.addfile(member, io.BytesIO(data))
    return content.getvalue()


def body(name):
    return SERVED.get(name.rpartition("/")[2]) or archive()


def digest(kind, content):
    if kind.startswith("git"):
        return "git:" + hashlib.sha1(f"blob {len(content)}\0".encode() + content).hexdigest()
    return "sha256:" + hashlib.sha256(content).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        fault = self.server.fault
        self.server.asked.append(self.path)
        if fault == "silent":
            self.server.over.wait()
            return
        content = b"e1\tr\tother\n" if fault == "changed" else body(self.path)
        self.send_response(404 if fault == "missing" else 200)
        self.send_header("Content-Length", str(len(content) + (fault == "cut")))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server in place of the publishers', with the checksums of its files, and a cache in tmp_path."""
    import pykeen.datasets  # noqa: F401 - its modules are patched below

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.fault, server.over = [], None, threading.Event()
    monkeypatch.delenv("PATHE_DATASETS", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(benchmarks, "HOST", f"http://127.0.0.1:{server.server_port}")
    checksums = {key: digest(real, body(key)) for key, real in benchmarks.checksums().items()}
    monkeypatch.setattr(benchmarks, "checksums", lambda: checksums)
    for module in "constants", "datasets.base", "datasets.inductive.base":
        monkeypatch.setattr(f"pykeen.{module}.PYKEEN_DATASETS", tmp_path)
    for module in "base", "inductive.base":
        monkeypatch.setattr(f"pykeen.datasets.{module}.download", lambda *_, **__: pytest.fail("not in its cache"))
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.over.set()
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("name", "kind", "asked"),
    [
        ("fb15k237", None, "/FB15k-237.tar.gz"),
        ("wn18rr", "WN18RR", "/WN18RR.tar.gz"),
        ("yago310", "YAGO310", "/YAGO3-10.tar.gz"),
        ("codex_l", "CoDExLarge", "/data/triples/codex-l/test.txt"),
        ("fb15k237_v1", "inductive.InductiveFB15k237", "/data/fb237_v1/valid.txt"),
        ("wn18rr_v1", "inductive.InductiveWN18RR", "/data/WN18RR_v1_ind/test.txt"),
        ("ingram_nl_0", None, "/data/NL-0/msg.txt"),
    ],
)
def test_a_benchmark_is_fetched_once_from_a_commit_into_the_cache_that_pykeen_reads(server, name, kind, asked):
    from pkgutil import resolve_name

    dataset = load_graph(name).dataset()
    assert dataset.entities.to_list() == ["e1", "e2", "e3", "new"]
    assert (dataset.inference is not None) == ("_v" in name)
    assert any(re.fullmatch(rf"/[\w-]+/[\w-]+/[0-9a-f]{{40}}{asked}", path) for path in server.asked)
    server.asked.clear()
    load_graph(name)
    if kind:
        theirs = load_graph(resolve_name(f"pykeen.datasets.{kind}")())
        assert len(theirs.given.triples) == 2
        assert (theirs.inference is not None) == ("_v" in name)
    assert not server.asked


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("codex_s", "missing"),
        ("codex_s", "cut"),
        ("wn18rr_v2", "silent"),
        ("wn18rr", "changed"),
        ("codex_l", "changed"),
    ],
)
def test_a_failed_download_names_the_way_out_and_spoils_no_later_one(server, monkeypatch, name, fault):
    server.fault = fault
    with monkeypatch.context() as patch:
        patch.setattr(benchmarks, "TIMEOUT", 0.2)
        with pytest.raises(PatheError, match="PATHE_DATASETS"):
            load_graph(name)
    server.fault = None
    assert len(load_graph(name).whole().triples) == 4


def test_a_changed_file_in_the_cache_is_fetched_again(server):
    load_graph("codex_s").files[0].write_bytes(b"x\ty\tz\n")
    assert load_graph("codex_s").given.relations == ("r",)


def test_a_benchmarks_text_is_attached_only_if_asked_for(server):
    assert load_graph("wn18rr").given.table is None
    rows = load_graph("wn18rr", names="WN18RR").given.table.rows
    assert rows.rows() == [("e1", "stool", None, 'a seat, "with no back"')]
    with pytest.raises(PatheError, match="codex_s comes with no names"):
        load_graph("codex_s", names="codex_s")


def test_the_checksums_are_those_of_the_local_copies(datasets):
    local = {key: path for key in benchmarks.checksums() if (path := datasets / f"{key}.gz").is_file()}
    assert {key.partition("/")[0] for key in local} >= set(benchmarks.INGRAM)
    for key, path in local.items():
        assert digest("sha256", gzip.decompress(path.read_bytes())) == benchmarks.checksums()[key]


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
