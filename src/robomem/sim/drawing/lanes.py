"""Vectors of 16 numbers, called lanes, for functions that numba compiles.

Lanes hold 32-bit floats, 32-bit integers or booleans, and take Python's operators. A plain number
beside them is repeated in every lane. LLVM turns each operation into the widest instructions that
the processor has, or into scalar ones, with the same result.

The functions here exist only in compiled code, where they are called without their first argument.
They index an array as if it were flat, and check no bounds.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

Lanes: TypeAlias = Any
_Emit: TypeAlias = Callable[..., Any]

WIDTH = 16
_FLOAT, _INT, _BOOL = ir.FloatType(), ir.IntType(32), ir.IntType(1)


class _LanesType(types.Type):
    def __init__(self, element: ir.Type) -> None:
        self.element = str(element)
        super().__init__(f"lanes of {element}")


_FLOATS, _INTS, _MASK = _LanesType(_FLOAT), _LanesType(_INT), _LanesType(_BOOL)
_ELEMENTS = {"float": _FLOAT, "i32": _INT, "i1": _BOOL}


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(_ELEMENTS[kind.element], WIDTH))


def _define(function: Any, result: Callable[..., Any], emit: _Emit, *patterns: tuple) -> None:
    """Teach numba a function: the type of its result, and the instructions that compute it."""

    class Typing(AbstractTemplate):
        key = function

        def generic(self, kinds: tuple, keywords: dict) -> Any:
            kinds = tuple(types.unliteral(kind) for kind in kinds)
            returned = result(*kinds)
            return returned and returned(*kinds)

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: list) -> Any:
        values = [
            _unwrapped(context, builder, *pair) for pair in zip(signature.args, values, strict=True)
        ]
        value = emit(builder, *values)
        return context.get_dummy_value() if value is None else value

    infer_global(function, types.Function(Typing))
    for pattern in patterns:
        lower_builtin(function, *pattern)(lower)


def _unwrapped(context: Any, builder: ir.IRBuilder, kind: types.Type, value: Any) -> Any:
    """An array becomes a pointer to its data, and any integer one of 64 bits."""
    if isinstance(kind, types.Array):
        return context.make_array(kind)(context, builder, value).data
    if isinstance(kind, types.Integer):
        return context.cast(builder, value, kind, types.int64)
    return value


def _operation(result: Any) -> Callable[[_Emit], _Emit]:
    """`result` is a type, or a function of the arguments' types."""

    def define(emit: _Emit) -> _Emit:
        typing = (lambda *_: result) if isinstance(result, types.Type) else result
        _define(emit, typing, emit, (types.VarArg(types.Any),))
        return emit

    return define


def _common(*kinds: types.Type) -> _LanesType:
    """The lanes in which some lanes and numbers can meet."""
    if any(kind == _FLOATS or isinstance(kind, types.Float) for kind in kinds):
        return _FLOATS
    return _MASK if _MASK in kinds else _INTS


def _of_array(array: types.Array, *_: types.Type) -> _LanesType:
    return _FLOATS if array.dtype == types.float32 else _INTS


def _shuffle(builder: ir.IRBuilder, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(order))(order))


def _element(value: Any) -> ir.Type:
    return getattr(value.type, "element", value.type)


def _is_float(value: Any) -> bool:
    return not isinstance(_element(value), ir.IntType)


def _converted(builder: ir.IRBuilder, value: Any, element: ir.Type) -> Any:
    """Lanes of an element type, from other lanes or from a number."""
    is_lanes, lanes = isinstance(value.type, ir.VectorType), ir.VectorType(element, WIDTH)
    if _element(value) != element:
        if element == _FLOAT:
            convert = builder.fptrunc if _is_float(value) else builder.sitofp
        else:
            convert = builder.fptosi if _is_float(value) else builder.trunc
        value = convert(value, lanes if is_lanes else element)
    if is_lanes:
        return value
    first = builder.insert_element(lanes(None), value, _INT(0))
    return _shuffle(builder, first, first, [0] * WIDTH)


def _matched(builder: ir.IRBuilder, *values: Any) -> list[Any]:
    element = _BOOL if _element(values[0]) == _BOOL else _INT
    element = _FLOAT if any(map(_is_float, values)) else element
    return [_converted(builder, value, element) for value in values]


def _compare(builder: ir.IRBuilder, sign: str, first: Any, second: Any) -> Any:
    compare = builder.fcmp_ordered if _is_float(first) else builder.icmp_signed
    return compare(sign, first, second)


def _call(builder: ir.IRBuilder, name: str, result: ir.Type, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _define_operator(name: str, for_ints: str, for_floats: str = "") -> None:
    """The last two are LLVM's instructions, or the first of them is the sign of a comparison."""
    is_comparison = not for_ints[0].isalpha()

    def result(*kinds: types.Type) -> _LanesType | None:
        if not any(isinstance(kind, _LanesType) for kind in kinds):
            return None
        return _MASK if is_comparison else _common(*kinds)

    def emit(builder: ir.IRBuilder, *values: Any) -> Any:
        first, second = _matched(builder, *values)
        if is_comparison:
            return _compare(builder, for_ints, first, second)
        return getattr(builder, for_floats if _is_float(first) else for_ints)(first, second)

    patterns = (_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)
    for spelling in [name] if is_comparison else [name, f"i{name}"]:
        _define(getattr(operator, f"__{spelling}__"), result, emit, *patterns)


for _row in (
    *[("add", "add", "fadd"), ("sub", "sub", "fsub"), ("mul", "mul", "fmul")],
    *[("truediv", "sdiv", "fdiv"), ("and", "and_"), ("or", "or_")],
    *[("lshift", "shl"), ("rshift", "ashr")],
    *[("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">="), ("eq", "==")],
):
    _define_operator(*_row)


@_operation(_INTS)
def lane_numbers(builder: ir.IRBuilder) -> Lanes:
    """The numbers from 0 to 15."""
    return ir.VectorType(_INT, WIDTH)(list(range(WIDTH)))


@_operation(_FLOATS)
def floats(builder: ir.IRBuilder, value: Any) -> Lanes:
    return _converted(builder, value, _FLOAT)


@_operation(_INTS)
def ints(builder: ir.IRBuilder, value: Any) -> Lanes:
    """Floats are rounded towards 0. They must be in range, so clamp them first."""
    return _converted(builder, value, _INT)


@_operation(_INTS)
def float_bits(builder: ir.IRBuilder, value: Lanes) -> Lanes:
    return builder.bitcast(value, ir.VectorType(_INT, WIDTH))


@_operation(lambda mask, *kinds: _common(*kinds))
def where(builder: ir.IRBuilder, mask: Lanes, chosen: Any, other: Any) -> Lanes:
    return builder.select(mask, *_matched(builder, chosen, other))


@_operation(_common)
def minimum(builder: ir.IRBuilder, first: Any, second: Any) -> Lanes:
    """Where either is NaN it gives the second, as does `maximum`."""
    pair = _matched(builder, first, second)
    return builder.select(_compare(builder, "<", *pair), *pair)


@_operation(_common)
def maximum(builder: ir.IRBuilder, first: Any, second: Any) -> Lanes:
    pair = _matched(builder, first, second)
    return builder.select(_compare(builder, ">", *pair), *pair)


@_operation(_FLOATS)
def clamp(builder: ir.IRBuilder, value: Lanes, low: Any, high: Any) -> Lanes:
    """NaN becomes `low`."""
    return minimum(builder, maximum(builder, value, low), high)


@_operation(_FLOATS)
def floor(builder: ir.IRBuilder, value: Lanes) -> Lanes:
    return _call(builder, "llvm.floor.v16f32", value.type, value)


@_operation(_FLOATS)
def sqrt(builder: ir.IRBuilder, value: Lanes) -> Lanes:
    return _call(builder, "llvm.sqrt.v16f32", value.type, value)


@_operation(_FLOATS)
def absolute(builder: ir.IRBuilder, value: Lanes) -> Lanes:
    return _call(builder, "llvm.fabs.v16f32", value.type, value)


@_operation(types.int64)
def largest(builder: ir.IRBuilder, value: Lanes) -> Any:
    """The largest of some integers."""
    return builder.sext(
        _call(builder, "llvm.vector.reduce.smax.v16i32", _INT, value), ir.IntType(64)
    )


@_operation(types.int64)
def bits(builder: ir.IRBuilder, mask: Lanes) -> Any:
    """A number with a bit for each true lane."""
    return builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), ir.IntType(64))


@_operation(types.int64)
def lowest_bit(builder: ir.IRBuilder, number: Any) -> Any:
    """The position of a number's lowest bit that is set."""
    return builder.cttz(number, _BOOL(1))


def _pointer(builder: ir.IRBuilder, array: Any, index: Any, kind: ir.Type) -> Any:
    return builder.bitcast(builder.gep(array, [index]), kind.as_pointer())


@_operation(types.CPointer(types.uint16))
def array_at(builder: ir.IRBuilder, address: Any) -> Any:
    """The 16-bit numbers at an address, for `gather` and `prefetch`."""
    return builder.inttoptr(address, ir.IntType(16).as_pointer())


@_operation(_of_array)
def load(builder: ir.IRBuilder, array: Any, index: Any) -> Lanes:
    """Sixteen numbers in a row."""
    return builder.load(
        _pointer(builder, array, index, ir.VectorType(array.type.pointee, WIDTH)), align=4
    )


@_operation(_of_array)
def repeat(builder: ir.IRBuilder, array: Any, index: Any) -> Lanes:
    """One number, in every lane."""
    return _converted(builder, builder.load(builder.gep(array, [index])), array.type.pointee)


@_operation(_of_array)
def gather(builder: ir.IRBuilder, array: Any, indices: Lanes) -> Lanes:
    """The number at each lane's index. Of 16-bit numbers, each lane gets two in a row."""
    kind = ir.VectorType(_FLOAT if array.type.pointee == _FLOAT else _INT, WIDTH)
    pointers = builder.gep(array, [indices], source_etype=array.type.pointee)
    pointers.type = ir.VectorType(
        kind.element.as_pointer(), WIDTH
    )  # which llvmlite does not work out
    name = f"llvm.masked.gather.v16{'f32' if kind.element == _FLOAT else 'i32'}.v16p0"
    everywhere = ir.VectorType(_BOOL, WIDTH)([1] * WIDTH)
    return _call(builder, name, kind, pointers, _INT(4), everywhere, kind(None))


@_operation(types.void)
def prefetch(builder: ir.IRBuilder, array: Any, indices: Lanes) -> None:
    """Start to fetch what a later `gather` will want, at the border of a block of 4 x 4 lanes."""
    for lane in (0, 3, 4, 11, 12, 15):
        pointer = _pointer(builder, array, builder.extract_element(indices, _INT(lane)), _BOOL)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, _INT(0), _INT(3), _INT(1))


@_operation(types.void)
def store(builder: ir.IRBuilder, array: Any, index: Any, value: Any) -> None:
    value = _converted(builder, value, array.type.pointee)
    builder.store(value, _pointer(builder, array, index, value.type), align=4)


@_operation(types.void)
def store_rgb(builder: ir.IRBuilder, array: Any, index: Any, colours: Lanes) -> None:
    """Write the three low bytes of each lane, to an array of bytes."""
    channels = builder.bitcast(colours, ir.VectorType(ir.IntType(8), 4 * WIDTH))
    kept = _shuffle(builder, channels, channels, [n for n in range(4 * WIDTH) if n % 4 < 3])
    builder.store(kept, _pointer(builder, array, index, kept.type), align=1)


@_operation(types.void)
def store_block(builder: ir.IRBuilder, image: Any, index: Any, stride: Any, block: Lanes) -> None:
    """Write four rows of four, to an image whose rows are `stride` apart."""
    for row in range(4):
        part = _shuffle(builder, block, block, list(range(4 * row, 4 * row + 4)))
        builder.store(part, _pointer(builder, image, index, part.type), align=4)
        index = builder.add(index, stride)


@_operation(lambda array, *_: types.UniTuple(_of_array(array), 4))
def load_samples(builder: ir.IRBuilder, array: Any, index: Any, stride: Any) -> Any:
    """Regroup two rows of two blocks into the four samples of each of 4 x 4 pixels."""
    starts = (index, builder.add(index, stride))
    pairs = [[load(builder, array, builder.add(i, i.type(n))) for n in (0, WIDTH)] for i in starts]
    upper, lower = (_shuffle(builder, a, b, list(range(2 * WIDTH))) for a, b in pairs)
    pixels = [
        (n // 8) * 32 + (n // 2 % 2) * 16 + (n // 4 % 2) * 8 + n % 2 * 2 for n in range(WIDTH)
    ]
    samples = [_shuffle(builder, upper, lower, [n + by for n in pixels]) for by in (0, 1, 4, 5)]
    return cgutils.pack_array(builder, samples)
