"""Classes that a sweep file names, such as river's, and the tables that hold their arguments."""

import inspect
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rhosweep.errors import InputError, unknown

RIVER = "river:"


def find(name: str) -> Any:
    """The object called `my.module:Name`, or `river:tree.Name` for one in `river.tree`."""
    if name.startswith(RIVER):
        module, _, last = f"river.{name.removeprefix(RIVER)}".rpartition(".")
    else:
        module, _, last = name.partition(":")
    try:
        holder = pkgutil.resolve_name(f"{module}:")
    except Exception as error:  # Importing runs the user's code.
        raise InputError(f"cannot load {name!r}: {error}") from error
    try:
        found = pkgutil.resolve_name(f"{module}:{last}")
    except (AttributeError, ValueError):
        public = getattr(holder, "__all__", [key for key in vars(holder) if key[0] != "_"])
        raise InputError(f"cannot load {name!r}: {unknown('name', last, public)}") from None
    if getattr(found, "__module__", None) == "__main__":
        raise InputError(f"workers cannot import {name!r}: move the class to a module of its own")
    return found


def keywords(maker: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(maker).parameters
    except (TypeError, ValueError):
        raise InputError(f"{maker!r} is not a Python class or function") from None


def tables_in(value: Any) -> Iterator[Mapping[str, Any]]:
    """Each table with a `kind` in `value`, which may itself be one."""
    if isinstance(value, Mapping) and "kind" in value:
        yield value
    if isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from tables_in(item)


def check_arguments(table: Mapping[str, Any], offered: tuple[str, ...]) -> None:
    """Refuse a misspelt or missing argument, in nested tables too. `offered` may be left out."""
    for part in tables_in(table):
        taken = keywords(find(str(part["kind"])))
        named = {k: p for k, p in taken.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
        if not any(p.kind == p.VAR_KEYWORD for p in taken.values()):
            for key in sorted(part.keys() - named.keys() - {"kind"}):
                raise unknown("key", key, named)
        for key, parameter in named.items():
            if parameter.default is parameter.empty and key not in (*part, *offered):
                raise InputError(f"{key}: is required by {part['kind']}")


def construct(value: Any, offer: Callable[[str], Mapping[str, Any]], place: str = "") -> Any:
    """`value` with each table that has a `kind` turned into that object.

    `offer` gives further arguments for the table at a place, used where the class takes them.
    """
    if isinstance(value, list):
        return [construct(item, offer, f"{place}/{index}") for index, item in enumerate(value)]
    if not isinstance(value, Mapping):
        return value
    given = {key: construct(item, offer, f"{place}/{key}") for key, item in value.items()}
    if "kind" not in given:
        return given
    maker = find(given.pop("kind"))
    taken = keywords(maker)
    return maker(**{key: item for key, item in offer(place).items() if key in taken} | given)
