"""Eight floats that Numba's compiled code treats as one value, so that one instruction works on them all.

Numba does not do this by itself for a loop of eight. On a processor with narrower registers, LLVM splits
each operation into two or four. Only ``numba_loops`` imports this module.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_INT = ir.IntType(32)


class Lanes(types.Type):
    pass


_LANES = Lanes("eigenlens.lanes")
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, item: Any) -> Any:
    """Where ``array[index]`` is, for the first two arguments, if the array is a run of ``item``."""
    start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    index = context.cast(builder, arguments[1], signature.args[1], types.uintp)
    return builder.gep(builder.bitcast(start, item.as_pointer()), [index])


@intrinsic
def load(_: Any, matrix: Any, row: Any) -> Any:
    """``matrix[row]``, of a C-ordered float64 matrix with ``WIDTH`` columns."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, _VECTOR), align=8)

    return _LANES(matrix, row), emit


@intrinsic
def store(_: Any, matrix: Any, row: Any, lanes: Any) -> Any:
    """``matrix[row] = lanes``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, _VECTOR), align=8)

    return types.void(matrix, row, lanes), emit


@intrinsic
def add_multiple(_: Any, total: Any, factor: Any, lanes: Any) -> Any:  # noqa: ARG001 (it is cast to float64)
    """``total + factor * lanes``."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[1], _INT(0))
        factors = builder.shuffle_vector(first, first, ir.VectorType(_INT, WIDTH)(None))
        product = builder.fmul(factors, arguments[2], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    return _LANES(total, types.float64, lanes), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring ``array[index]`` into the cache. It is only a hint, so the index may be past the end."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        place = _address(context, builder, signature, arguments, context.get_data_type(array.dtype))
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # The three numbers say: for reading, into every level of the cache, as data.
        builder.call(function, [builder.bitcast(place, cgutils.voidptr_t), _INT(0), _INT(3), _INT(1)])

    return types.void(array, index), emit
