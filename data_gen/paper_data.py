"""Two kinds of stream that the built-in sweeps `dae` and `block-ensemble` need."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import Field

from rhosweep.data_gen.files.settings import FileSettings
from rhosweep.data_gen.files.table import Batch, Column, Table, fault, quoted

_ADULT_COLUMNS = (
    *("age", "workclass", "fnlwgt", "education", "education-num", "marital-status", "occupation"),
    *("relationship", "race", "sex", "capital-gain", "capital-loss", "hours-per-week"),
    *("native-country", "income"),
)


class JoinedSettings(FileSettings):
    """Files with the same columns in any order, one after the other, and with the same options."""

    kind: Literal["joined"] = "joined"  # type: ignore[assignment]
    then: tuple[Path, ...] = Field(min_length=1)
    """The files that follow `path`, relative to its folder."""

    def sources(self) -> list[Path]:
        return [self.path, *(self.path.parent / other for other in self.then)]

    def table(self) -> Table:
        from rhosweep.data_gen.files.formats import read_table

        tables = [read_table(path, self) for path in self.sources()]
        matches = [_matched(tables[0], table) for table in tables]

        def read(columns: Sequence[Column]) -> Iterator[Batch]:
            for table, match in zip(tables, matches, strict=True):
                yield from table.select(match[column.place] for column in columns).batches()

        return self.arranged(replace(tables[0], read=read))


def _matched(first: Table, other: Table) -> dict[int, Column]:
    """The columns of `other` by the places of their namesakes in `first`."""

    def by_name(table: Table) -> list[Column]:
        return sorted(table.columns, key=_name)

    for one, another in ((first, other), (other, first)):
        if spare := Counter(map(_name, one.columns)) - Counter(map(_name, another.columns)):
            name = next(column.name for column in one.columns if _name(column) in spare)
            cause = f"only {one.path.name} has the column {quoted(name)}"
            raise fault(other.path, f"cannot be joined to {first.path.name}, since {cause}")
    pairs = list(zip(by_name(first), by_name(other), strict=True))
    for own, theirs in pairs:
        if (own.kind, own.levels) != (theirs.kind, theirs.levels):
            cause = f"has {_described(theirs)} where {first.path.name} has {_described(own)}"
            raise fault(other.path, f"cannot be joined, since it {cause}")
    return {own.place: theirs for own, theirs in pairs}


def _name(column: Column) -> str:
    return column.name.casefold()


def _described(column: Column) -> str:
    levels = "" if column.levels is None else f" with the levels {list(column.levels)}"
    return f"the {column.kind} column {column.name!r}{levels}"


class AdultSettings(FileSettings):
    """UCI's Adult, whose file has no header, with the names of its columns."""

    kind: Literal["adult"] = "adult"  # type: ignore[assignment]

    def arranged(self, table: Table) -> Table:
        if len(table.columns) != len(_ADULT_COLUMNS):
            cause = f"Adult has {len(_ADULT_COLUMNS)} columns, and this has {len(table.columns)}"
            raise fault(table.path, cause)
        named = zip(table.columns, _ADULT_COLUMNS, strict=True)
        return super().arranged(table.select(one._replace(name=name) for one, name in named))
