"""Fixed-width float32 vectors for Numba.

Numba's own vectoriser will not keep a running sum or maximum in registers across table
look-ups. These are plain LLVM vectors, so they compile to whatever the CPU has.
Arrays are C-contiguous float32, indexed as if flat, and bounds are not checked.

Numba's cache does not watch this file: after an edit, touch `scan.py`.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable


class Vector(types.Type):
    def __init__(self, lanes: int) -> None:
        self.llvm = ir.VectorType(ir.FloatType(), lanes)
        super().__init__(name=f"Vector({lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _address(context: Any, builder: Any, signature: Any, args: Any, vector: Vector) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), vector.llvm.as_pointer())


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    vector = Vector(lanes.literal_value)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, vector), align=4)

    return vector(array, types.intp, lanes), build


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, vector), align=4)

    return types.none(array, types.intp, vector), build


@intrinsic(prefer_literal=True)
def splat(_: Any, value: Any, lanes: Any) -> Any:
    """`value` in every lane."""
    vector = Vector(lanes.literal_value)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        blank = vector.llvm(ir.Undefined)
        first = builder.insert_element(blank, args[0], ir.IntType(32)(0))
        lane_zero = ir.VectorType(ir.IntType(32), lanes.literal_value)(None)
        return builder.shuffle_vector(first, blank, lane_zero)

    return vector(types.float32, lanes), build


@intrinsic
def if_greater(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if left > right else otherwise`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", args[0], args[1]), args[2], args[3])

    return then(left, right, then, otherwise), build


def _define(function: Callable[..., Any], instruction: str) -> None:
    @type_callable(function)
    def infer(_: Any) -> Callable[..., Any]:
        return lambda left, right: left if isinstance(left, Vector) and left == right else None

    @lower_builtin(function, Vector, Vector)
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args, flags=["contract"])


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
