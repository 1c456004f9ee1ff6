"""Fixed-width float32 vectors for Numba.

Numba's own vectoriser will not keep a running sum or maximum in registers across table
look-ups. These are plain LLVM vectors, so they compile to whatever the CPU has.
Arrays are C-contiguous float32, indexed as if flat, and bounds are not checked.

Numba's cache does not watch this file: after an edit, delete `__pycache__`.
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    register_jitable,
    register_model,
    type_callable,
)

_WORD = ir.IntType(32)


@register_jitable
def aligned(size: int) -> np.ndarray:
    """Uninitialised floats that start a cache line; TensorFlow also takes these without a copy."""
    spare = np.empty(size + 16, np.float32)
    skip = (-np.intp(spare.ctypes.data) % 64) // 4
    return spare[skip : skip + size]


def aligned_stack(arrays: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    room = aligned(len(arrays) * arrays[0].size).reshape(len(arrays), *arrays[0].shape)
    for place, array in enumerate(arrays):
        room[place] = array
    return room


class Vector(types.Type):
    """In parts of up to 16 lanes, as LLVM is slow with a width that is no power of two."""

    def __init__(self, lanes: int) -> None:
        self.part = ir.VectorType(ir.FloatType(), math.gcd(lanes, 16))
        self.llvm = ir.ArrayType(self.part, lanes // self.part.count)
        super().__init__(name=f"Vector({lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _addresses(context: Any, builder: Any, signature: Any, args: Any, vector: Vector) -> list[Any]:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    first = builder.bitcast(builder.gep(data, [args[1]]), vector.part.as_pointer())
    return [builder.gep(first, [_WORD(part)]) for part in range(vector.llvm.count)]


def _by_part(builder: Any, function: Callable[..., Any], vectors: Iterable[Any]) -> list[Any]:
    return list(map(function, *(cgutils.unpack_tuple(builder, vector) for vector in vectors)))


def _lanes(builder: Any, part: Any, places: Iterable[int]) -> Any:
    listed = list(places)
    return builder.shuffle_vector(part, part, ir.VectorType(_WORD, len(listed))(listed))


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    vector = Vector(lanes.literal_value)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        addresses = _addresses(context, builder, signature, args, vector)
        return cgutils.pack_array(builder, [builder.load(at, align=4) for at in addresses])

    return vector(array, types.intp, lanes), build


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for part, at in enumerate(_addresses(context, builder, signature, args, vector)):
            builder.store(builder.extract_value(args[2], part), at, align=4)

    return types.none(array, types.intp, vector), build


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """A hint, which is harmless past the array's end."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        (at,) = _addresses(context, builder, signature, args, Vector(1))
        kind = ir.FunctionType(ir.VoidType(), [at.type, _WORD, _WORD, _WORD])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [at, _WORD(0), _WORD(3), _WORD(1)])  # to read, keep near, as data

    return types.none(array, types.intp), build


@intrinsic(prefer_literal=True)
def splat(_: Any, value: Any, lanes: Any) -> Any:
    """`value` in every lane."""
    vector = Vector(lanes.literal_value)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(vector.part(ir.Undefined), args[0], _WORD(0))
        part = _lanes(builder, first, [0] * vector.part.count)
        return cgutils.pack_array(builder, [part] * vector.llvm.count)

    return vector(types.float32, lanes), build


@intrinsic
def if_greater(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if left > right else otherwise`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def choose(left: Any, right: Any, *choices: Any) -> Any:
            return builder.select(builder.fcmp_ordered(">", left, right), *choices)

        return cgutils.pack_array(builder, _by_part(builder, choose, args))

    return then(left, right, then, otherwise), build


@intrinsic
def dot(_: Any, left: Any, right: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        add, multiply = (partial(op, flags=["contract"]) for op in (builder.fadd, builder.fmul))
        total = reduce(add, _by_part(builder, multiply, args))
        while half := total.type.count // 2:
            total = add(*(_lanes(builder, total, range(at, at + half)) for at in (0, half)))
        return builder.extract_element(total, _WORD(0))

    return types.float32(left, right), build


def _define(function: Callable[..., Any], instruction: str) -> None:
    @type_callable(function)
    def infer(_: Any) -> Callable[..., Any]:
        return lambda left, right: left if isinstance(left, Vector) and left == right else None

    @lower_builtin(function, Vector, Vector)
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        operation = partial(getattr(builder, instruction), flags=["contract"])
        return cgutils.pack_array(builder, _by_part(builder, operation, args))


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
