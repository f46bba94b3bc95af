import pytest
import torch

from pathe.training.muon import muon_step, orthogonalised


@pytest.mark.parametrize("shape", [(8, 20), (20, 8), (3, 8, 12)])
def test_singular_values_come_near_one_and_the_directions_stay(shape):
    matrices = 50 * torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    core = left.mT @ orthogonalised(matrices) @ right.mT
    values = core.diagonal(dim1=-2, dim2=-1)
    torch.testing.assert_close(core, torch.diag_embed(values), atol=1e-4, rtol=0)
    assert 0.6 < values.min() <= values.max() < 1.25


def test_steps_equal_those_of_torch():
    torch.manual_seed(0)
    ours, momentum, theirs = torch.zeros(8, 20), torch.zeros(8, 20), torch.zeros(8, 20)
    optimiser = torch.optim.Muon([theirs], lr=0.1, weight_decay=0, momentum=0.9, adjust_lr_fn="match_rms_adamw")
    for theirs.grad in torch.randn(4, 8, 20):
        muon_step(ours, theirs.grad, momentum, 0.1)
        optimiser.step()
    torch.testing.assert_close(ours, theirs, atol=5e-3, rtol=0)  # torch works in bfloat16
