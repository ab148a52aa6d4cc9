"""Eight floats as one numba value, so that a kernel can keep its sums in vector registers.

LLVM maps the type to what the processor has: one AVX register, or two of SSE or NEON.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from domainvec.vectors.space import Matrix

LANES = 8
CACHE_LINE = 64  # bytes

intrinsic: Any = extending.intrinsic  # its annotation keeps the first parameter, which callers do not pass

_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


lanes = _Lanes()
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def aligned_zeros(rows: int, columns: int) -> Matrix:
    """A matrix that `row` can read: it starts on a cache line, and its rows are padded to whole lanes."""
    width = -(-columns // LANES) * LANES
    memory = np.zeros(rows * width + CACHE_LINE, np.float32)
    start = -memory.ctypes.data % CACHE_LINE // 4
    return memory[start : start + rows * width].reshape(rows, width)


@intrinsic
def row(_: Any, matrix: Any, index: Any) -> Any:
    """A row of an `aligned_zeros` matrix, indexed in lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(matrix)(context, builder, args[0])
        offset = builder.mul(args[1], builder.extract_value(array.shape, 1))
        return builder.bitcast(builder.gep(array.data, [offset]), _VECTOR.as_pointer())

    return types.CPointer(lanes)(matrix, types.intp), emit


@intrinsic
def registers(_: Any) -> Any:
    """Room for eight values. LLVM keeps them in registers wherever it can unroll the loops that index them."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once(builder, _VECTOR, size=8)

    return types.CPointer(lanes)(), emit


@intrinsic(prefer_literal=True)
def pointers(_: Any, count: Any) -> Any:
    """Room on the stack for a constant number of `row`s."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once(builder, _VECTOR.as_pointer(), size=count.literal_value)

    return types.CPointer(types.CPointer(lanes))(count), emit


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """A number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[0], _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))

    return lanes(types.float32), emit


@intrinsic
def totals(_: Any, values: Any) -> Any:
    """Lane k of the result is the sum of the lanes of values[k], for eight values."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def add(first: Any, second: Any, low: list[int], step: int) -> Any:
            masks = (ir.VectorType(_INT, LANES)([lane + shift for lane in low]) for shift in (0, step))
            return builder.fadd(*(builder.shuffle_vector(first, second, mask) for mask in masks))

        level = [builder.load(builder.gep(args[0], [_INT(k)])) for k in range(LANES)]
        pairs = [0, 2, 8, 10, 4, 6, 12, 14]
        for low, step in ((pairs, 1), (pairs, 1), ([0, 1, 2, 3, 8, 9, 10, 11], 4)):
            level = [add(level[k], level[k + 1], low, step) for k in range(0, len(level), 2)]
        return level[0]

    return lanes(values), emit


@intrinsic
def prefetch(_: Any, pointer: Any, index: Any) -> Any:
    """Start loading the cache line of pointer[index]."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(builder.gep(args[0], [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(1), _INT(3), _INT(1)])  # for writing, keep close, data

    return types.void(pointer, types.intp), emit


def _define(instruction: str, *operators: Any) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return lanes(lanes, lanes), lambda _, builder, __, args: getattr(builder, instruction)(*args, flags=["fast"])

    for function in operators:
        overload(function)(lambda left, right: (lambda left, right: apply(left, right)) if left == lanes else None)


_define("fadd", operator.add, operator.iadd)
_define("fmul", operator.mul)
