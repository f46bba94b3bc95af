import numpy as np
import pytest
import torch
from scipy.stats import zscore

from pathe.analysis.weights import describe_model, first_component
from pathe.errors import PatheError
from pathe.models.checkpoint import Trained
from pathe.models.pathe import PathE
from pathe.models.pathe.config import PathEConfig


def test_the_first_component_is_the_top_eigenvector_of_the_correlations():
    rows = np.random.default_rng(0).normal(size=(11, 6)) * np.arange(1, 7)
    variances, axes = np.linalg.eigh(np.corrcoef(rows.T))
    expected = zscore(rows) @ axes[:, -1]
    found = first_component(np.column_stack([rows, np.ones(11)]))
    assert found["values"] == pytest.approx(expected * np.sign(expected[0]), abs=1e-5)
    assert found["explained"] == pytest.approx(variances[-1] / 6, abs=1e-5)
    assert first_component(np.ones((3, 4))) is None


def test_positions_are_read_at_the_entities_of_a_walk(tmp_path):
    model = PathE(PathEConfig(embedding_dim=4, walk_steps=2), ("r",))
    model.network.encoder.positions.data = torch.tensor([1.0, 50, 0, -70, -1])[:, None].repeat(1, 4)
    Trained(model=model).save(tmp_path)
    found = describe_model(tmp_path)
    assert found["positions"] == {"values": pytest.approx([6**0.5, 0, -(6**0.5)], abs=1e-5), "explained": 1}
    assert sum(found["tensors"].values()) == found["parameters"]
    assert found["config"]["model"]["walk_steps"] == 2


def test_a_missing_model_says_how_to_get_it(tmp_path):
    with pytest.raises(PatheError, match="dvc pull"):
        describe_model(tmp_path)
