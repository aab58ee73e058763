"""Typed views of raw addresses, for kernels.

A numba array costs a shape, strides and a sign check per access, and cannot be stored in a record.
An address is one integer. Nothing here checks bounds.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import intrinsic, lower_builtin

_BYTES = ir.IntType(8).as_pointer()
_INT32 = ir.IntType(32)


def primitive(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make a function for kernels out of `emit(context, builder, *values)`, which writes its IR."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def stub(*values: Any) -> Any:
            raise TypeError(f"{emit.__name__} runs in compiled code only")

        class Typing(ConcreteTemplate):
            key, cases = stub, (result(*parameters),)

        infer_global(stub, types.Function(Typing))

        @lower_builtin(stub, *parameters)
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            emitted = emit(context, builder, *values)
            return context.get_dummy_value() if result == types.void else emitted

        return stub

    return define


def _viewer(view: Any) -> Callable[[int], Any]:
    @primitive(view, types.int64)
    def view_at(context: Any, builder: Any, address: Any) -> Any:
        return builder.inttoptr(address, context.get_value_type(view))

    return view_at


def record_viewer(dtype: np.dtype[Any]) -> Callable[[int], Any]:
    """A function that sees an address as a record whose fields read and write memory in place."""
    return _viewer(numba.from_dtype(dtype))


floats_at = _viewer(types.CPointer(types.float32))
doubles_at = _viewer(types.CPointer(types.float64))
ints_at = _viewer(types.CPointer(types.int32))
longs_at = _viewer(types.CPointer(types.int64))


def _address_of(typing: Any, view: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        is_address = isinstance(view, types.Integer)
        return values[0] if is_address else builder.ptrtoint(values[0], ir.IntType(64))

    return types.int64(view), emit


address_of: Any = intrinsic(_address_of)
"""Where a record or a pointer is. An address stays as it is."""


@primitive(types.void, types.int64)
def prefetch(context: Any, builder: Any, address: Any) -> None:
    """Start loading a cache line. Any address is safe."""
    signature = ir.FunctionType(ir.VoidType(), [_BYTES, _INT32, _INT32, _INT32])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    for_reading, keep_close, data = _INT32(0), _INT32(3), _INT32(1)
    builder.call(function, [builder.inttoptr(address, _BYTES), for_reading, keep_close, data])


@primitive(types.void, types.int64, types.int64)
def zero_bytes(context: Any, builder: Any, address: Any, size: Any) -> None:
    cgutils.memset(builder, builder.inttoptr(address, _BYTES), size, 0)


@primitive(types.void, types.int64, types.int64, types.int64)
def copy_bytes(context: Any, builder: Any, target: Any, source: Any, size: Any) -> None:
    target, source = (builder.inttoptr(address, _BYTES) for address in (target, source))
    cgutils.raw_memcpy(builder, target, source, size, 1)


@primitive(types.int64, types.int64)
def count_bits(context: Any, builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


@primitive(types.int64, types.boolean, types.int64, types.int64)
def choose(context: Any, builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A conditional expression for conditions that the CPU cannot guess: it never jumps."""
    chosen = builder.select(condition, if_true, if_false)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


def _allocator_call(name: str, result: Any, *parameters: Any) -> Any:
    address = ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value
    llvmlite.binding.add_symbol(f"rhosweep_{name}", address)
    return types.ExternalFunction(f"rhosweep_{name}", result(*parameters))


# Python's raw allocator needs no GIL, and Python code can free what a kernel allocated.
reallocate = _allocator_call("PyMem_RawRealloc", types.int64, types.int64, types.int64)
release = _allocator_call("PyMem_RawFree", types.void, types.int64)
allocate_from_python = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t)(
    ("PyMem_RawMalloc", ctypes.pythonapi)
)
release_from_python = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyMem_RawFree", ctypes.pythonapi))
