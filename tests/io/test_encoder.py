import numpy as np
import pytest

from pathe.errors import PatheError
from pathe.io import encoder
from pathe.io.encoder import SentenceEncoder


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """For an encoder, with a cache of its own."""
    hub = pytest.importorskip("huggingface_hub")
    monkeypatch.setattr(hub, "cached_assets_path", lambda *names: tmp_path)
    (tmp_path / "encoder").mkdir()
    return tmp_path / "encoder"


def test_each_text_is_encoded_once_until_the_encoder_changes(folder, monkeypatch):
    seen = []

    class Lengths:
        def encode(self, texts, **options):
            seen.extend(texts)
            return np.array([[len(text), 1.0] for text in texts])

    monkeypatch.setattr(encoder, "_load", lambda name: Lengths())
    encode = SentenceEncoder(str(folder))
    assert encode(["ccc", "a", "ccc"])[:, 0].tolist() == [3, 1, 3]
    assert encode(["a", "bb", "ccc"])[:, 0].tolist() == [1, 2, 3]
    assert seen == ["a", "ccc", "bb"]
    (folder / "model.safetensors").write_text("new weights")
    encode(["a"])
    assert seen[3:] == ["a"]


def test_a_folder_without_a_model_is_refused(folder):
    with pytest.raises(PatheError, match="cannot load the sentence encoder"):
        SentenceEncoder(str(folder))(["a"])


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(encoder, "find_spec", lambda name: None)
    with pytest.raises(PatheError, match=r"\.\[text\]"):
        SentenceEncoder()(["a"])
