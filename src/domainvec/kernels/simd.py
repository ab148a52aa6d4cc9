"""Several floats as one numba value, so that a kernel can keep its sums in vector registers.

It has 16 lanes with AVX-512, and else 8, which LLVM maps to one AVX register or to two of SSE or NEON.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model
from numpy.typing import NDArray


def _features() -> str:
    """Give the processor's features that numba compiles for, as LLVM spells them."""
    if (chosen := config.CPU_FEATURES) is not None:  # type: ignore[attr-defined]
        return chosen
    try:
        return binding.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on this system
        return ""


FEATURES = _features()
LANES = 16 if "+avx512f" in FEATURES else 8
REGISTERS = 2 * LANES  # how many such values the processor holds
CACHE_LINE = 64  # bytes

intrinsic: Any = extending.intrinsic  # its annotation keeps the first parameter, which callers do not pass

_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


lanes = _Lanes()
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def aligned_zeros(rows: int, columns: int) -> NDArray[np.float32]:
    """Make a matrix that `row` can read: it starts on a cache line, and its rows are padded to whole lanes."""
    width = -(-columns // LANES) * LANES
    memory = np.zeros(rows * width + CACHE_LINE, np.float32)
    start = -memory.ctypes.data % CACHE_LINE // 4
    return memory[start : start + rows * width].reshape(rows, width)


@intrinsic
def row(_: Any, matrix: Any, index: Any) -> Any:
    """Point to a row of an `aligned_zeros` matrix. The pointer is indexed in lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = cgutils.create_struct_proxy(matrix)(context, builder, value=args[0])
        offset = builder.mul(args[1], builder.extract_value(array.shape, 1))
        return builder.bitcast(builder.gep(array.data, [offset]), _VECTOR.as_pointer())

    return types.CPointer(lanes)(matrix, types.intp), emit


def _on_stack(builder: Any, kind: Any, count: int) -> Any:
    with builder.goto_entry_block():  # LLVM turns only this block's room into registers
        return builder.alloca(kind, size=count)


@intrinsic(prefer_literal=True)
def registers(_: Any, count: Any) -> Any:
    """Make room for a constant number of values. LLVM keeps them in registers where it can unroll their loops."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _on_stack(builder, _VECTOR, count.literal_value)

    return types.CPointer(lanes)(count), emit


@intrinsic(prefer_literal=True)
def pointers(_: Any, count: Any) -> Any:
    """Make room on the stack for a constant number of `row`s."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _on_stack(builder, _VECTOR.as_pointer(), count.literal_value)

    return types.CPointer(types.CPointer(lanes))(count), emit


def _splat(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), number, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """Put a number in every lane."""
    return lanes(types.float32), lambda _, builder, __, args: _splat(builder, args[0])


@intrinsic
def with_lane(_: Any, values: Any, lane: Any, number: Any) -> Any:
    """Copy `values`, and put a number in one lane of the copy."""
    signature = lanes(lanes, types.int32, types.float32)
    return signature, lambda _, builder, __, args: builder.insert_element(args[0], args[2], args[1])


@intrinsic
def if_less(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, choose `then if left < right else otherwise`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args[:2]), *args[2:])

    return lanes(lanes, lanes, lanes, lanes), emit


@intrinsic(prefer_literal=True)
def totals(_: Any, values: Any, count: Any) -> Any:
    """Lane k of the result is the sum of the lanes of values[k], for a constant count of at most eight values."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def add(first: Any, second: Any, low: list[int], step: int) -> Any:
            masks = (ir.VectorType(_INT, LANES)([lane + shift for lane in low]) for shift in (0, step))
            return builder.fadd(*(builder.shuffle_vector(first, second, mask) for mask in masks))

        # Processors shuffle fastest within fours: add neighbours there twice, and then neighbouring fours.
        neighbours = [four + lane for four in range(0, LANES, 4) for lane in (0, 2, LANES, LANES + 2)], 1
        fours = [four + lane for four in range(0, 2 * LANES, 8) for lane in range(4)], 4
        level = [builder.load(builder.gep(args[0], [_INT(k)])) for k in range(count.literal_value)]
        for low, step in [neighbours] * 2 + [fours] * (LANES // 8):
            level += level[-1:] * (len(level) % 2)
            level = [add(level[k], level[k + 1], low, step) for k in range(0, len(level), 2)]
        return level[0]

    return lanes(values, count), emit


@intrinsic
def prefetch(_: Any, pointer: Any, index: Any) -> Any:
    """Start loading the cache line of pointer[index]."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(builder.gep(args[0], [args[1]]), ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, _INT(1), _INT(3), _INT(1)])  # for writing, keep close, data

    return types.void(pointer, types.intp), emit


def _define(instruction: str, *operators: Callable[[Any, Any], Any]) -> None:
    """Make operators work on each lane. A plain number on the right counts for every lane."""

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            other = args[1] if right == lanes else _splat(builder, args[1])
            return getattr(builder, instruction)(args[0], other, flags=["contract"])

        return lanes(lanes, lanes if right == lanes else types.float32), emit

    for function in operators:
        overload(function)(lambda left, right: (lambda left, right: apply(left, right)) if left == lanes else None)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)
