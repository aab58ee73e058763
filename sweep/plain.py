"""Whatever TOML or a Python caller gives for a sweep, as plain values of bounded size.

>>> import numpy as np
>>> plain({"lambda": np.arange(1, 3), "seeds": range(2)})
{'lambda': [1, 2], 'seeds': [0, 1]}
"""

import inspect
import itertools
import os
import sys
from collections.abc import Iterator, Mapping, Set
from typing import Any

from pydantic_core import to_jsonable_python

from rhosweep.errors import InputError
from rhosweep.sweep.axes import Fixed
from rhosweep.sweep.frames import is_frame
from rhosweep.sweep.plan import MOST_RUNS

MOST_DEPTH = 20
_MOST_VALUES = 2 * MOST_RUNS


def plain(given: Mapping[str, Any]) -> dict[str, Any]:
    """Arrays become lists, classes the names of their kinds, and models their tables."""
    values = itertools.count()

    def convert(value: Any, keys: tuple[Any, ...], depth: int, as_list: type[list] = list) -> Any:
        def refuse(cause: str) -> InputError:
            return InputError(f"{'.'.join(map(str, keys))}: {cause}")

        if depth > MOST_DEPTH:
            raise refuse(f"is nested more than {MOST_DEPTH} deep")
        if next(values) > _MOST_VALUES or (isinstance(value, range) and value[MOST_RUNS:]):
            raise refuse(f"too many values: a sweep has at most {MOST_RUNS:,} runs")
        if type(value) is int and not -(2**63) <= value < 2**64:
            raise refuse("a whole number has at most 64 bits")
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        if isinstance(value, str) and "\0" in value:
            raise refuse("text cannot hold the character NUL")
        if type(value) in (int, float) or isinstance(value, str | bool | None):
            return value
        if is_frame(value):
            return value
        if isinstance(value, Mapping):
            return {k: convert(v, (*keys, k), depth + 1, as_list) for k, v in value.items()}
        if isinstance(value, list | tuple | range | Set | Iterator):
            return as_list(convert(item, keys, depth + 1, as_list) for item in value)
        if inspect.isclass(value) or inspect.isfunction(value):
            return _kind(value)
        if hasattr(value, "tolist"):
            return convert(value.tolist(), keys, depth + 1, as_list)
        try:
            if not any(one.__module__.startswith("river.") for one in type(value).__mro__):
                to_jsonable_python(value)
                return value
            table = _table(value)
        except (ValueError, AttributeError):
            raise refuse(
                f"workers cannot rebuild this {type(value).__name__}: give a class, or a function "
                "that makes it, from a module of its own"
            ) from None
        return convert(table, keys, depth, Fixed)

    return dict(convert(given, (), 0))


def _kind(maker: Any) -> str:
    """What a sweep file would call a class or function."""
    package, *path = maker.__module__.split(".")
    if package == "rhosweep" and isinstance(kind := getattr(maker, "kind", None), str):
        return kind
    if package == "river":
        for module in itertools.accumulate(path, lambda outer, inner: f"{outer}.{inner}"):
            if vars(sys.modules[f"river.{module}"]).get(maker.__name__) == maker:
                return f"river:{module}.{maker.__name__}"
    return f"{maker.__module__}:{maker.__qualname__}"


def _table(model: Any) -> dict[str, Any]:
    """river's objects keep their arguments by name. A run's seed takes the place of their own."""
    table = {"kind": _kind(type(model))}
    if table["kind"] == "arf":  # Its defaults are not all those of the sweep that it joins.
        table |= {key: value for key, value in model._table().items() if key != "lambda"}
    for name, parameter in inspect.signature(type(model)).parameters.items():
        if parameter.kind == parameter.VAR_POSITIONAL:
            raise ValueError("a table holds only named arguments")
        if parameter.kind == parameter.VAR_KEYWORD:
            table |= getattr(model, name)
        elif name != "seed" and repr(getattr(model, name)) != repr(parameter.default):
            table[name] = getattr(model, name)
    return table
