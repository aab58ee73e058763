"""Classes that a sweep file names, such as river's, and the tables that hold their arguments."""

import functools
import inspect
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any, ClassVar

from pydantic import create_model

from rhosweep.errors import InputError, unknown
from rhosweep.settings import Settings

RIVER = "river:"


def find(name: str) -> Any:
    """The object called `my.module:Name`, or `river:tree.Name` for one in `river.tree`."""
    if name.startswith(RIVER):
        module, _, last = f"river.{name.removeprefix(RIVER)}".rpartition(".")
    else:
        module, _, last = name.partition(":")
    if module.endswith(".py"):
        raise InputError(f"cannot load {name!r}: name a module, as in {Path(module).stem}:{last}")
    try:
        holder = pkgutil.resolve_name(f"{module}:")
    except Exception as error:  # Importing runs the user's code.
        lost = isinstance(error, ModuleNotFoundError) and error.name == module.partition(".")[0]
        places = " beside the sweep file (without one, in this folder) or on Python's path"
        raise InputError(f"cannot load {name!r}: {error}{places * lost}") from error
    try:
        found = pkgutil.resolve_name(f"{module}:{last}")
    except (AttributeError, ValueError):
        own = [k for k, v in vars(holder).items() if getattr(v, "__module__", None) == module]
        public = getattr(holder, "__all__", own)
        raise InputError(f"cannot load {name!r}: {unknown('name', last, public)}") from None
    if getattr(found, "__module__", None) == "__main__":
        raise InputError(f"workers cannot import {name!r}: move the class to a module of its own")
    return found


class NamedSettings(Settings):
    """The arguments of a class or function with river's interface, which `kind` names."""

    maker: ClassVar[Any]

    @classmethod
    def fields_for(cls, kind: str, maker: Callable[..., Any]) -> dict[str, Any]:
        """Further fields for the settings of `maker`, unless it must be refused."""
        return {}

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "river": metadata.version("river")}  # type: ignore[misc]

    def __reduce__(self) -> tuple[Any, ...]:
        # The class is made on demand, so pickle cannot find it.
        return _restored, (type(self).__base__, type(self).maker, self.model_dump(by_alias=True))


@functools.cache
def _settings_for(named: Any, kind: str, maker: Callable[..., Any]) -> Any:
    # The planner hashes the source of a class's module, so that an edited class gets new runs.
    fields = named.fields_for(kind, maker)
    made = create_model(named.__name__, __base__=named, __module__=maker.__module__, **fields)
    made.maker = maker  # type: ignore[attr-defined]
    return made


def _restored(named: Any, maker: Callable[..., Any], table: dict[str, Any]) -> Any:
    return _settings_for(named, table["kind"], maker).parse(table)


def settings_of(
    what: str,
    kind: str,
    kinds: Mapping[str, str],
    base: Any,
    named: type[NamedSettings],
) -> Any:
    """The class that holds the parameters of one of `kinds`, or of `my.module:Name`.

    That name is a subclass of `base`, or else a class or function whose arguments `named` holds.
    """
    if kind not in kinds and ":" not in kind:
        raise InputError(f"{unknown(what, kind, kinds)}, or MODULE:NAME for any other")
    found = find(kinds.get(kind, kind))
    if isinstance(found, type) and issubclass(found, base):
        if lacking := sorted(getattr(found, "__abstractmethods__", ())):
            raise InputError(f"{kind!r} must define {' and '.join(lacking)}")
        return found
    if not callable(found):
        raise InputError(f"{kind!r} is not a class or a function")
    return _settings_for(named, kind, found)


def table_with_kind(given: Any, example: str) -> dict[str, Any]:
    """A nested part of a learner, which may be written as its kind alone."""
    table = {"kind": given} if isinstance(given, str) else given
    if not (isinstance(table, Mapping) and isinstance(kind := table.get("kind"), str)):
        raise InputError(f'should be a table such as {{ kind = "{example}" }}, not {given!r}')
    return {**table, "kind": kind if ":" in kind else kind.casefold()}


def is_rivers(maker: Any) -> bool:
    return bool(maker.__module__.startswith("river."))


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
