"""Every model on a second device. Without a GPU that is a simulation, which computes on the CPU."""

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

import pathe
from pathe import api
from pathe.devices import find_device
from pathe.kernels.segments import segment_sums
from pathe.models.bridge import propagation
from pathe.training import trainer

aten, CPU, ELSEWHERE = torch.ops.aten, torch.device("cpu"), torch.device("meta")
MAY_MIX = {aten.copy_, aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}


class Far(torch.Tensor):
    """A tensor that says it is elsewhere, so numpy and the compiled kernels cannot read it."""

    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        layout = {"strides": held.stride(), "storage_offset": held.storage_offset(), "dtype": held.dtype}
        far = torch.Tensor._make_wrapper_subclass(cls, held.shape, device=ELSEWHERE, **layout)
        far.held = held
        return far

    def __deepcopy__(self, memo):
        copied = self.detach().clone()
        return torch.nn.Parameter(copied) if isinstance(self, torch.nn.Parameter) else copied

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        return compute(func, args, kwargs or {})


def compute(func, args, kwargs):
    tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
    far = any(isinstance(tensor, Far) for tensor in tensors)
    if not far and kwargs.get("device") != ELSEWHERE:
        return func(*args, **kwargs)
    near = [tensor for tensor in tensors if not isinstance(tensor, Far) and tensor.dim()]
    if (
        far
        and near
        and not (func.overloadpacket is aten.copy_ or (func.overloadpacket in MAY_MIX and isinstance(args[0], Far)))
    ):
        raise RuntimeError(f"{func} got tensors of two devices")
    held, options = tree_map_only(Far, lambda tensor: tensor.held, (args, kwargs))
    result = func(*held, **(options | {"device": CPU} if "device" in options else options))
    if kwargs.get("device") == CPU:
        return result
    if func._schema.is_mutable:
        return None if result is None else kwargs.get("out", args[0])
    return tree_map_only(torch.Tensor, Far, result)


class Operations(TorchDispatchMode):
    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        return compute(func, args, kwargs or {})


class Constructors(TorchFunctionMode):
    """These would drop their data on the way to the device that stands in."""

    def __torch_function__(self, func, types, args=(), kwargs=None):
        if func in (torch.tensor, torch.as_tensor) and (kwargs or {}).get("device") == ELSEWHERE:
            return func(*args, **kwargs | {"device": CPU}).to(ELSEWHERE)
        return func(*args, **kwargs or {})


@pytest.fixture
def device(monkeypatch):
    if torch.cuda.is_available():
        yield "cuda"
        return
    for module in (api, trainer):
        monkeypatch.setattr(module, "find_device", lambda name: CPU if name == "cpu" else ELSEWHERE)
    with Constructors(), Operations():
        yield "elsewhere"


def test_the_second_device_refuses_a_tensor_of_the_cpu(device):
    far = torch.ones(2, device=api.find_device(device))
    assert not far.is_cpu and (far + far).cpu().tolist() == [2, 2]
    with pytest.raises(RuntimeError, match="two devices"):
        far + torch.ones(2)


SMALL = {"count_dropout": 0, "embedding_dim": 16, "dim_feedforward": 16}
CASES = {
    "bridge": ("bridge", {}),
    "bridge on a large graph": ("bridge", {}),
    "bridge relations": ("bridge", {"task": "relation"}),
    "complex": ("complex", {}),
    "pathe": ("pathe", SMALL),
    "pathe, two layers": ("pathe", SMALL | {"num_encoder_layers": 2, "num_agg_layers": 2, "node_projector": "GCN"}),
    "pathe relations": (
        "pathe",
        SMALL | {"task": "relation", "ent_aggregation": "single_query", "class_weights": True},
    ),
    "pathe, laf": ("pathe", SMALL | {"ent_aggregation": "laf", "loss": "bce"}),
    "pathe, context heads": ("pathe", SMALL | {"ent_aggregation": "recurrent", "context_heads": 1, "loss": "nssa"}),
}


@pytest.mark.filterwarnings("ignore:.*meta parameter")
@pytest.mark.parametrize("case", CASES)
def test_a_model_learns_and_ranks_alike_on_either_device(case, device, towns_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(propagation, "spare_bytes", lambda device: 0 if "large" in case else 2**30)
    model, settings = CASES[case]
    config = {"model": settings, "train": {"steps": 2, "batch_size": 8, "validation_triples": 8, "validations": 1}}
    moved = pathe.train(towns_folder, model=model, config=config, device=device, out=tmp_path / "model")
    plain = pathe.train(towns_folder, model=model, config=config, device="cpu")
    assert moved.curve[-1]["loss"] == pytest.approx(plain.curve[-1]["loss"], rel=2e-3)
    there, here = (pathe.evaluate(tmp_path / "model", towns_folder, device=name) for name in (device, "cpu"))
    assert there["all"]["mrr"] == pytest.approx(here["all"]["mrr"], abs=2e-3)


def test_a_gpu_is_taken_only_when_asked_for(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setenv("LOCAL_RANK", "1")
    assert (find_device("auto"), find_device("cuda")) == (CPU, torch.device("cuda:1"))


def test_segment_sums_equal_a_loop():
    rows, segments = torch.randn(40, 3, generator=torch.manual_seed(0)).requires_grad_(), torch.arange(40) % 7 * 2
    sums, weights = segment_sums(rows, segments, 15), torch.randn(15, 3)
    torch.testing.assert_close(sums, torch.stack([rows[segments == segment].sum(0) for segment in range(15)]))
    torch.testing.assert_close(torch.autograd.grad(sums, rows, weights)[0], weights[segments])
