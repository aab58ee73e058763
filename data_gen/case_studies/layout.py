"""Finding the columns that a study needs, under the names that its published files give them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from rhosweep.data_gen.files.columns import as_arrow
from rhosweep.data_gen.files.formats import read_table
from rhosweep.data_gen.files.options import ColumnName, ReadOptions
from rhosweep.data_gen.files.ordering import ordered_by
from rhosweep.data_gen.files.table import Column, Kind, Table, fault, find_column, quoted
from rhosweep.errors import InputError, unknown

_MOST_NAMES_SHOWN = 20


class Role(NamedTuple):
    """What a study wants of one column."""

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

    def in_time_order(self) -> "Source":
        time = self.columns["time"]
        if time.kind not in ("numeric", "date"):
            cause = "these are not dates or Unix times; set `date_format` if they are dates"
            raise self.table.fault(time, cause)
        return Source(ordered_by(self.table, time), self.columns)

    def batches(self) -> Iterator[pa.RecordBatch]:
        """A column per role, and `line`."""
        chosen = self.table.select(self.columns.values())
        for batch in chosen.batches():
            arrays = [as_arrow(column, batch, at) for at, column in enumerate(chosen.columns)]
            yield pa.record_batch([*arrays, batch.lines], [*self.columns, "line"])

    def ratings(self, rows: pa.RecordBatch, allowed: range) -> np.ndarray:
        """Those of a batch, with NaN where there is none."""
        ratings: np.ndarray = rows["rating"].cast(pa.float64()).to_numpy(zero_copy_only=False)
        if (wrong := ~np.isin(ratings, allowed) & ~np.isnan(ratings)).any():
            row = int(wrong.argmax())
            cause = f"a rating is a whole number from {allowed[0]} to {allowed[-1]}"
            raise self.fault("rating", f"{cause}, not {ratings[row]:g}", rows["line"][row].as_py())
        return ratings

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
        places = {r: at for r, at in self._usual(names).items() if at not in named.values()} | named
        if len(set(places.values())) < len(places):
            raise fault(path, "`columns` names one column twice")
        for role, wanted in self.roles.items():
            if wanted.required and role not in places:
                shown = ", ".join(map(quoted, names[:_MOST_NAMES_SHOWN]))
                cause = f"no {role} column among {shown}. Call it {' or '.join(wanted.names[:3])}"
                hint = f", or name it in a sweep file: columns = {{ {role} = … }}"
                raise fault(path, cause + hint * (chosen is not None))
        return {role: places[role] for role in self.roles if role in places}

    def _usual(self, names: Sequence[str]) -> dict[str, int]:
        if all(name == f"column{at + 1}" for at, name in enumerate(names)):
            order = next((o for o in self.without_header if len(o) == len(names)), ())
            return {role: at for at, role in enumerate(order) if role}
        plain = [_plain(name) for name in names]
        return {
            role: plain.index(name)
            for role, wanted in self.roles.items()
            for name in map(_plain, reversed(wanted.names))
            if name in plain
        }


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
