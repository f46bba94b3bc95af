import numpy as np
import pytest
import torch

from pathe.kernels.dense import linear_of_relu, linear_of_relu_torch, log_sum_exp
from pathe.kernels.pathe.attention import Ragged, attend, attend_torch
from pathe.kernels.pathe.pairs import pair_scores, pair_scores_torch


@pytest.fixture(autouse=True, params=[1, 3])
def threads(request):
    before = torch.get_num_threads()
    torch.set_num_threads(request.param)
    torch.manual_seed(0)
    yield
    torch.set_num_threads(before)


def assert_same(fast, plain, *tensors):
    """In values and in every gradient, with the torch form in double precision."""
    results = []
    for function, dtype in ((fast, torch.float32), (plain, torch.float64)):
        inputs = [tensor.to(dtype, copy=True).requires_grad_() for tensor in tensors]
        out = function(*(tensor.clone() for tensor in inputs))
        pull = torch.randn(out.shape, generator=torch.Generator().manual_seed(1)).to(dtype)
        results.append([out, *torch.autograd.grad(out, inputs, pull)])
    for found, expected in zip(*results, strict=True):
        torch.testing.assert_close(found.double(), expected, rtol=0, atol=1e-4 * max(1, expected.abs().max().item()))


@pytest.mark.parametrize(("groups", "heads", "scale"), [(1, 1, 1), (800, 2, 1), (40, 3, 30)])
def test_attention_equals_its_torch_form_on_unequal_lengths_and_view_counts(groups, heads, scale):
    rng = np.random.default_rng(groups)
    views = np.cumsum([0, *rng.integers(1, 5, groups)])
    starts = np.cumsum([0, *rng.integers(1, 12, views[-1])])
    ragged = Ragged(views, starts, *(rng.integers(size, size=starts[-1], dtype=np.int32) for size in (30, 6)))
    tensors = scale * torch.randn(groups, heads, 8), torch.randn(30, 8), torch.randn(6, 8)
    assert_same(lambda *x: attend(*x, ragged), lambda *x: attend_torch(*x, ragged), *tensors)


@pytest.mark.parametrize(("queries", "candidates", "width"), [(1, 1, 8), (50, 64, 8), (37, 131, 12)])
def test_pair_scores_equal_their_torch_form(queries, candidates, width):
    tensors = torch.randn(queries, width), torch.randn(candidates, width), torch.randn(width)
    assert_same(lambda *x: pair_scores(*x).add_(1), lambda *x: pair_scores_torch(*x) + 1, *tensors)


def test_equal_candidates_tie_exactly_wherever_they_stand():
    scores = pair_scores(torch.randn(30, 8), torch.randn(1, 8).repeat(131, 1), torch.randn(8))
    assert (scores == scores[:, :1]).all()


def test_a_nan_candidate_gets_a_nan_score():
    candidates = torch.randn(3, 8)
    candidates[1, 5] = torch.nan
    assert pair_scores(torch.randn(1, 8), candidates, torch.randn(8)).isnan().tolist() == [[False, True, False]]


def test_linear_of_relu_equals_its_torch_form():
    assert_same(linear_of_relu, linear_of_relu_torch, torch.randn(3101, 13), torch.randn(5, 13), torch.randn(5))


def test_log_sum_exp_equals_torchs():
    assert_same(log_sum_exp, lambda scores: scores.logsumexp(1), 50 * torch.randn(20, 33))
