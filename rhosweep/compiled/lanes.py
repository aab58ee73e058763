"""Short vectors for kernels: `Lanes` of float32, int32 or bool, with arithmetic operators.

Loops over a few classes or thresholds are too short for LLVM's vectoriser. These types become
LLVM's portable vectors, which it maps to SSE, AVX or NEON. A scalar operand stands in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from rhosweep.compiled.memory import primitive

_INT32 = ir.IntType(32)
_ELEMENTS = {types.float32: ir.FloatType(), types.int32: _INT32, types.boolean: ir.IntType(1)}


class Lanes(types.Type):
    """The numba type of `width` values of `element`."""

    def __init__(self, element: Any, width: int) -> None:
        self.element, self.width = element, width
        super().__init__(name=f"Lanes({element}, {width})")

    def of(self, element: Any) -> "Lanes":
        return Lanes(element, self.width)

    @property
    def llvm(self) -> Any:
        return ir.VectorType(_ELEMENTS[self.element], self.width)


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.llvm)


class _Emitter:
    """Writes the IR of one operation, whose first `Lanes` operand has the type `lanes`."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.result = context, builder, signature.return_type
        self.kinds, self.values = signature.args, values
        self.lanes: Any = _first_lanes(self.kinds)

    def operand(self, index: int, lanes: Lanes | None = None) -> Any:
        kind, value = self.kinds[index], self.values[index]
        if isinstance(kind, Lanes):
            return value
        lanes = lanes or self.lanes
        scalar = self.context.cast(self.builder, value, kind, lanes.element)
        first = self.builder.insert_element(lanes.llvm(None), scalar, _INT32(0))
        return self.builder.shuffle_vector(first, first, lanes.of(types.int32).llvm(None))

    def operands(self) -> list[Any]:
        return [self.operand(index) for index in range(len(self.values))]

    def call(self, name: str, result: Any, *values: Any, flags: tuple[str, ...] = ()) -> Any:
        signature = ir.FunctionType(result, [value.type for value in values])
        full_name = f"llvm.{name}.v{self.lanes.width}f32"
        function = cgutils.get_or_insert_function(self.builder.module, signature, full_name)
        return self.builder.call(function, values, fastmath=flags)

    def pointer(self, lanes: Lanes) -> Any:
        return self.builder.inttoptr(self.values[0], lanes.llvm.as_pointer())


def _first_lanes(kinds: Any) -> Lanes | None:
    return next((kind for kind in kinds if isinstance(kind, Lanes)), None)


def _define(
    function: Any, arity: int, result: Callable[..., Any], emit: Callable[[_Emitter], Any]
) -> None:
    """Teach numba `function`, for calls with `Lanes` among the arguments."""

    class Typing(AbstractTemplate):
        key = function

        def generic(self, kinds: Any, keywords: Any) -> Any:
            kinds = [types.unliteral(kind) for kind in kinds]
            lanes = _first_lanes(kinds)
            return result(lanes, kinds)(*kinds) if lanes and len(kinds) == arity else None

    infer_global(function, types.Function(Typing))
    # One overload for each position of the first `Lanes`, so that none is ambiguous.
    for position in range(arity):
        pattern = [types.Number] * position + [Lanes] + [types.Any] * (arity - position - 1)
        lower_builtin(function, *pattern)(lambda *call: emit(_Emitter(*call)))


def _operation(arity: int, result: Callable[..., Any]) -> Callable[[Any], Callable[..., Any]]:
    def define(emit: Callable[[_Emitter], Any]) -> Callable[..., Any]:
        def stub(*values: Any) -> Any:
            raise TypeError(f"{emit.__name__} runs in compiled code only")

        _define(stub, arity, result, emit)
        return stub

    return define


def _same(lanes: Lanes, kinds: Any) -> Any:
    return lanes


def _lanes_of(element: Any) -> Callable[..., Any]:
    return lambda lanes, kinds: lanes.of(element)


def _scalar(element: Any) -> Callable[..., Any]:
    return lambda lanes, kinds: element


def _arithmetic(on_floats: str, on_ints: str) -> Callable[[_Emitter], Any]:
    def emit(code: _Emitter) -> Any:
        name = on_floats if code.lanes.element == types.float32 else on_ints
        return getattr(code.builder, name)(*code.operands())

    return emit


def _comparison(symbol: str) -> Callable[[_Emitter], Any]:
    def emit(code: _Emitter) -> Any:
        on_floats = code.lanes.element == types.float32
        compare = code.builder.fcmp_ordered if on_floats else code.builder.icmp_signed
        return compare(symbol, *code.operands())

    return emit


def _extremum(symbol: str) -> Callable[[_Emitter], Any]:
    return lambda code: code.builder.select(_comparison(symbol)(code), *code.operands())


for _name, _on_floats, _on_ints in [
    ("add", "fadd", "add"),
    ("sub", "fsub", "sub"),
    ("mul", "fmul", "mul"),
    ("truediv", "fdiv", ""),
    ("and", "", "and_"),
    ("or", "", "or_"),
    ("lshift", "", "shl"),
    ("rshift", "", "ashr"),
]:
    for _method in (f"__{_name}__", f"__i{_name}__"):
        _define(getattr(operator, _method), 2, _same, _arithmetic(_on_floats, _on_ints))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _define(getattr(operator, _name), 2, _lanes_of(types.boolean), _comparison(_symbol))

minimum = _operation(2, _same)(_extremum("<"))
maximum = _operation(2, _same)(_extremum(">"))


def lane_numbers(width: int) -> Callable[[], Any]:
    """A function that gives the int32 lanes 0, 1, … `width` − 1, from which all others start."""
    lanes = Lanes(types.int32, width)
    return primitive(lanes)(lambda context, builder: lanes.llvm(list(range(width))))


@_operation(2, _lanes_of(types.float32))
def filled(code: _Emitter) -> Any:
    """`filled(value, like)`: float lanes, as many as `like` has."""
    return code.operand(0, code.result)


def _load(code: _Emitter) -> Any:
    return code.builder.load(code.pointer(code.result), align=4)


load_floats = _operation(2, _lanes_of(types.float32))(_load)
"""`load_floats(address, like)`: as many as `like` has lanes. All must be readable."""
load_ints = _operation(2, _lanes_of(types.int32))(_load)


@_operation(2, _scalar(types.void))
def store(code: _Emitter) -> Any:
    """`store(address, lanes)`."""
    code.builder.store(code.values[1], code.pointer(code.lanes), align=4)
    return code.context.get_dummy_value()


@_operation(3, lambda mask, kinds: _first_lanes(kinds[1:]) or mask.of(types.float32))
def where(code: _Emitter) -> Any:
    """`where(mask, if_true, if_false)`."""
    return code.builder.select(
        code.values[0], code.operand(1, code.result), code.operand(2, code.result)
    )


@_operation(3, _same)
def multiply_add(code: _Emitter) -> Any:
    """`a * b + c`, fused where the CPU can. Nothing else is fused, so equal sums stay equal."""
    return code.call("fmuladd", code.lanes.llvm, *code.operands())


@_operation(1, _same)
def magnitude(code: _Emitter) -> Any:
    return code.call("fabs", code.lanes.llvm, code.values[0])


@_operation(1, _lanes_of(types.float32))
def to_floats(code: _Emitter) -> Any:
    return code.builder.sitofp(code.values[0], code.result.llvm)


@_operation(1, _lanes_of(types.int32))
def to_ints(code: _Emitter) -> Any:
    """Rounds toward zero."""
    return code.builder.fptosi(code.values[0], code.result.llvm)


@_operation(1, _same)
def square_root(code: _Emitter) -> Any:
    return code.call("sqrt", code.lanes.llvm, code.values[0])


@_operation(2, lambda lanes, kinds: kinds[1].of(lanes.element))
def tiled(code: _Emitter) -> Any:
    """`tiled(lanes, like)`: repeated until there are as many as `like` has."""
    order = [lane % code.lanes.width for lane in range(code.result.width)]
    indices = code.result.of(types.int32).llvm(order)
    return code.builder.shuffle_vector(code.values[0], code.values[0], indices)


@_operation(4, _lanes_of(types.float32))
def gather_offsets(code: _Emitter) -> Any:
    """`gather_offsets(values, indices, origins, like)`: `values[indices[lane]] - origins[lane]`.

    These are addresses of float64, int32 and float64. Only the difference is rounded to float32.
    """
    builder, double = code.builder, ir.DoubleType()
    doubles = ir.VectorType(double, code.lanes.width)
    values, indices, origins = (
        builder.inttoptr(address, kind.as_pointer())
        for address, kind in zip(code.values, (double, _INT32, doubles), strict=False)
    )
    gathered = doubles(None)
    for lane in map(_INT32, range(code.lanes.width)):
        index = builder.load(builder.gep(indices, [lane]))
        value = builder.load(builder.gep(values, [index]))
        gathered = builder.insert_element(gathered, value, lane)
    return builder.fptrunc(builder.fsub(gathered, builder.load(origins, align=4)), code.result.llvm)


def _reinterpret(code: _Emitter) -> Any:
    return code.builder.bitcast(code.values[0], code.result.llvm)


to_bits = _operation(1, _lanes_of(types.int32))(_reinterpret)
from_bits = _operation(1, _lanes_of(types.float32))(_reinterpret)


@_operation(1, _scalar(types.float32))
def lane_sum(code: _Emitter) -> Any:
    start = ir.FloatType()(-0.0)
    return code.call("vector.reduce.fadd", start.type, start, code.values[0], flags=("reassoc",))


@_operation(1, _scalar(types.boolean))
def any_lane(code: _Emitter) -> Any:
    bits = code.builder.bitcast(code.values[0], ir.IntType(code.lanes.width))
    return code.builder.icmp_unsigned("!=", bits, bits.type(0))


@_operation(2, _scalar(types.float32))
def lane_at(code: _Emitter) -> Any:
    """`lane_at(lanes, index)`, for float lanes."""
    return code.builder.extract_element(*code.values)
