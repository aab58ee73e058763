"""Two kinds of stream that the built-in sweeps `dae` and `block-ensemble` need."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import Field

from rhosweep.data_gen.files.settings import FileSettings
from rhosweep.data_gen.files.table import Batch, Column, Table, fault

_ADULT_COLUMNS = (
    *("age", "workclass", "fnlwgt", "education", "education-num", "marital-status", "occupation"),
    *("relationship", "race", "sex", "capital-gain", "capital-loss", "hours-per-week"),
    *("native-country", "income"),
)


class JoinedSettings(FileSettings):
    """Files with the same columns, one after the other. All are read with the same options."""

    kind: Literal["joined"] = "joined"  # type: ignore[assignment]
    then: tuple[Path, ...] = Field(min_length=1)
    """The files that follow `path`, relative to its folder."""

    def sources(self) -> list[Path]:
        return [self.path, *(self.path.parent / other for other in self.then)]

    def table(self) -> Table:
        from rhosweep.data_gen.files.formats import read_table

        first, *others = tables = [read_table(path, self) for path in self.sources()]
        for other in others:
            for own, theirs in itertools.zip_longest(first.columns, other.columns):
                if _described(own) != _described(theirs):
                    cause = f"has {_described(theirs)} where {self.path.name} has {_described(own)}"
                    raise fault(other.path, f"cannot be joined, since it {cause}")

        def read(columns: Sequence[Column]) -> Iterator[Batch]:
            for table in tables:
                by_place = {column.place: column for column in table.columns}
                yield from table.select(by_place[column.place] for column in columns).batches()

        return self.arranged(replace(first, read=read))


def _described(column: Column | None) -> str:
    if column is None:
        return "no column"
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
