"""Lists in a learner's table as the axes of a grid.

>>> [place for _, place in grid({"trees": [1, 2], "base": {"depth": [3]}, "x": {"value": [4]}})]
[{'trees': 1, 'base.depth': 3}, {'trees': 2, 'base.depth': 3}]
"""

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

from rhosweep.errors import InputError


class Fixed(list[Any]):
    """A list that is one value, since it was an argument of a model."""


def is_axis(value: Any) -> bool:
    return type(value) is list


def grid_size(value: Any) -> int:
    """How many points `grid` gives, found without making them."""
    if is_axis(value):
        # An empty list, which `grid` refuses, must not hide the size of the axes before it.
        return sum(grid_size(item) if _is_table(item) else 1 for item in value) or 1
    return math.prod(map(grid_size, value.values())) if _is_table(value) else 1


def grid(value: Any, key: str = "") -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each value that `value` stands for, with its place on the axes by dotted key."""
    if is_axis(value):
        if not value:
            raise InputError(f"{key}: an empty list leaves nothing to run")
        for item in value:
            for point in (p for p, _ in grid(item, key)) if _is_table(item) else [_literal(item)]:
                yield point, _flattened(point, key)
    elif _is_table(value):
        parts = [grid(item, f"{key}.{name}" if key else name) for name, item in value.items()]
        for points in itertools.product(*parts):
            table = {name: point for name, (point, _) in zip(value, points, strict=True)}
            yield table, {axis: at for _, place in points for axis, at in place.items()}
    else:
        yield _literal(value), {}


def _is_table(value: Any) -> bool:
    return isinstance(value, Mapping) and value.keys() != {"value"}


def _literal(value: Any) -> Any:
    return value["value"] if isinstance(value, Mapping) else value


def _flattened(value: Any, key: str) -> dict[str, Any]:
    if not (isinstance(value, Mapping) and value):
        return {key: value}
    return {k: v for name in value for k, v in _flattened(value[name], f"{key}.{name}").items()}
