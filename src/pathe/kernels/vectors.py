"""Rows of float32 as SIMD values inside numba kernels.

`rows(tensor)` views a [..., width] tensor as a flat array of rows whose dtype carries the width, so numba compiles one
version of a kernel for each width. In a kernel, `load(array, i)` gives row i as one value that stays in registers and
supports +, - and * with vectors and numbers. LLVM maps it onto whatever vector instructions the processor has, so speed
does not hang on its auto-vectoriser. No index is checked.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model
from torch import Tensor

_FLOAT = ir.FloatType()
_INDEX = ir.IntType(32)


def rows(tensor: Tensor) -> np.ndarray:
    """View a contiguous float32 tensor as a flat array of its rows, sharing its memory."""
    return tensor.detach().view(-1).numpy().view(_row_dtype(tensor.shape[-1]))


@cache
def _row_dtype(width: int) -> np.dtype:
    """numba's fast dispatch knows a structured dtype by its address, so there is one object for each width."""
    return np.dtype([("row", np.float32, (width,))])


class Vector(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Vector{width}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(_FLOAT, vector.width))


def _row_type(array: Any) -> Vector:
    return Vector(array.dtype.size // 4)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """A pointer to row args[1] of the array args[0]."""
    array = signature.args[0]
    data = context.make_array(array)(context, builder, args[0]).data
    row = builder.gep(data, [context.cast(builder, args[1], signature.args[1], types.intp)])
    return builder.bitcast(row, context.get_value_type(_row_type(array)).as_pointer())


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, vector: Vector) -> Any:
    if isinstance(kind, Vector):
        return value
    empty = ir.Constant(context.get_value_type(vector), ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, kind, types.float32), _INDEX(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INDEX, vector.width), None))


@intrinsic
def width(typing: Any, array: Any) -> Any:
    """The width of the array's rows, as a compile-time constant."""
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, _row_type(array).width)


@intrinsic
def zero(typing: Any, array: Any) -> Any:
    """A zero vector as wide as the array's rows."""
    vector = _row_type(array)
    return vector(array), lambda context, *_: ir.Constant(context.get_value_type(vector), None)


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """array[row]"""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return _row_type(array)(array, row), build


@intrinsic
def item(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """array[row, column]"""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = builder.bitcast(_address(context, builder, signature, args), _FLOAT.as_pointer())
        return builder.load(builder.gep(start, [args[2]]))

    return types.float32(array, row, types.intp), build


@intrinsic
def store(typing: Any, array: Any, row: Any, value: Any) -> Any:
    """array[row] = value"""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.void(array, row, _row_type(array)), build


@intrinsic
def add_to(typing: Any, array: Any, row: Any, value: Any) -> Any:
    """array[row] += value"""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args)
        builder.store(builder.fadd(builder.load(address, align=4), args[2], flags=["contract"]), address, align=4)

    return types.void(array, row, _row_type(array)), build


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of a vector's entries."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_FLOAT, [_FLOAT, args[0].type])
        reduce = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{vector.width}f32")
        return builder.call(reduce, [_FLOAT(-0.0), args[0]], fastmath=["reassoc"])

    return types.float32(vector), build


@intrinsic
def where_positive(typing: Any, condition: Any, value: Any) -> Any:
    """value, with 0 wherever condition ≤ 0. So where_positive(x, x) is relu(x), and a NaN passes through."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zeros = ir.Constant(args[0].type, None)
        kept = _broadcast(context, builder, args[1], value, condition)
        return builder.select(builder.fcmp_ordered("<=", args[0], zeros), zeros, kept)

    return condition(condition, value), build


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        vector = left if isinstance(left, Vector) else right

        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            operands = [_broadcast(context, builder, *pair, vector) for pair in zip(args, signature.args, strict=True)]
            return getattr(builder, instruction)(*operands, flags=["contract"])

        return vector(left, right), build

    def choose(left, right):  # type: ignore[no-untyped-def]  # numba wants the signature of the lambda
        if isinstance(left, Vector) or isinstance(right, Vector):
            return lambda left, right: apply(left, right)
        return None

    for function in operators:
        overload(function)(choose)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
