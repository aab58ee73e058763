"""Finding the columns that some code needs, under any of their usual names."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from rhosweep.data_gen.files.columns import named_batches
from rhosweep.data_gen.files.formats import read_table
from rhosweep.data_gen.files.options import ColumnName, ReadOptions
from rhosweep.data_gen.files.table import Column, Kind, Table, fault, find_column, quoted
from rhosweep.errors import InputError, unknown

_MOST_NAMES_SHOWN = 20
_UNIT_OR_MARK = re.compile(r"[(\[][^()\[\]]*[)\]]|[\W_]")


class Role(NamedTuple):
    """What is wanted of one column."""

    names: tuple[str, ...]
    """Its usual names, the likeliest first."""
    kind: Kind | None
    """None for a time, which may be a number or a date."""
    required: bool = True


@dataclass(frozen=True)
class Source:
    """A file, and its column for each role that it has."""

    table: Table
    columns: dict[str, Column]

    def batches(self) -> Iterator[pa.RecordBatch]:
        """A column per role, and `line`."""
        return named_batches(self.table, self.columns, "line")

    def fault(self, role: str, cause: str, line: int | None = None) -> InputError:
        return self.table.fault(self.columns[role], cause, line)


@dataclass(frozen=True)
class Layout:
    """The roles of a kind of file."""

    roles: Mapping[str, Role]
    without_header: Sequence[Sequence[str | None]] = field(default=())
    """The orders of columns in published files that have no header, one per width."""

    def read(
        self, path: Path, options: ReadOptions, chosen: Mapping[str, ColumnName] | None = None
    ) -> Source:
        """`chosen` has the columns that the user named. None if there is no way to name any."""
        for role in set(chosen or ()) - set(self.roles):
            raise unknown("key of `columns`", role, self.roles)
        layout = self

        class Typed(ReadOptions):
            def kinds(self, path: Path, names: Sequence[str]) -> dict[int, Kind]:
                places = layout._places(path, names, chosen).items()
                return {at: kind for role, at in places if (kind := layout.roles[role].kind)}

        given = options.model_dump(include=set(ReadOptions.model_fields))
        table = read_table(path, Typed.parse(given))
        places = self._places(path, [column.name for column in table.columns], chosen)
        return Source(table, {role: table.columns[at] for role, at in places.items()})

    def _places(
        self, path: Path, names: Sequence[str], chosen: Mapping[str, ColumnName] | None
    ) -> dict[str, int]:
        named = {r: find_column(path, names, c, f"{r} column") for r, c in (chosen or {}).items()}
        if len(set(named.values())) < len(named):
            raise fault(path, "`columns` names one column twice")
        usual, places = self._usual(names), {}
        for role, wanted in self.roles.items():
            free = [at for at in usual.get(role, ()) if at not in named.values()]
            found = [named[role]] if role in named else free
            hint = f", or name it in a sweep file: columns = {{ {role} = … }}" * (
                chosen is not None
            )
            if len(found) > 1:
                both = " and ".join(quoted(names[at]) for at in found[:2])
                raise fault(path, f"several columns could be {role}: {both}. Rename one{hint}")
            if found:
                places[role] = found[0]
            elif wanted.required:
                shown = ", ".join(map(quoted, names[:_MOST_NAMES_SHOWN]))
                cause = f"no {role} column among {shown}. Call it {' or '.join(wanted.names[:3])}"
                raise fault(path, cause + hint)
        return places

    def _usual(self, names: Sequence[str]) -> dict[str, list[int]]:
        """For each role, the columns with the likeliest name that any has."""
        if all(name == f"column{at + 1}" for at, name in enumerate(names)):
            order = next((o for o in self.without_header if len(o) == len(names)), ())
            return {role: [at] for at, role in enumerate(order) if role}
        plain = [_plain(name) for name in names]
        return {
            role: [at for at, own in enumerate(plain) if own == name]
            for role, wanted in self.roles.items()
            for name in map(_plain, reversed(wanted.names))
            if name in plain
        }


def _plain(name: str) -> str:
    """`CPU seconds (s)` becomes `cpuseconds`."""
    return _UNIT_OR_MARK.sub("", unicodedata.normalize("NFKC", name).casefold())
