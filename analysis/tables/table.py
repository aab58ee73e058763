"""The table that every command makes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from rhosweep.analysis.wording import printable

if TYPE_CHECKING:
    import pandas as pd

NOTHING = "–"
MOST_ROWS = 100

Form = str | Callable[[float], str]
"""How a number is written: a format such as `.2f`, or a function."""


class Best(float):
    """A value that is marked as the winner."""


class Cell(NamedTuple):
    text: str
    best: bool = False


@dataclass(frozen=True)
class Table:
    """Its first column names the rows.

    >>> table = Table("Accuracy.", ["λ", "SEA"], [["1", Best(85.126)], ["2", math.nan]])
    >>> [row[1] for row in table.rows]
    [Cell(text='85.13', best=True), Cell(text='–', best=False)]
    """

    caption: str
    headings: Sequence[str]
    values: Sequence[Sequence[Any]]
    """By row: texts, finished `Cell`s, and numbers as yet unrounded."""
    forms: Form | Sequence[Form] = ".2f"
    """One for all numbers, or one for each column after the `text_columns`."""
    text_columns: int = 1
    """How many of the first columns hold words, and so align left."""
    name: str = ""
    """Of its files in a report. Without one it is only shown."""

    @classmethod
    def of(cls, caption: str, corner: str, frame: pd.DataFrame, **options: Any) -> Table:
        """The index of `frame` names the rows, under the heading `corner`."""
        rows = zip(map(str, frame.index), frame.to_numpy().tolist(), strict=True)
        return cls(caption, [corner, *frame], [[name, *row] for name, row in rows], **options)

    @cached_property
    def rows(self) -> list[list[Cell]]:
        return [[_cell(v, self._form(at)) for at, v in enumerate(row)] for row in self.values]

    def cut(self) -> Table:
        """As much as a reader can use. The last row and column stay: they may be the average."""
        caption, values, columns = self.caption, self.values, range(len(self.headings))
        if len(values) > MOST_ROWS + 1:
            caption += f" Of {len(values):,} rows, the first {MOST_ROWS} and the last."
            values = [*values[:MOST_ROWS], values[-1]]
        if len(columns) <= MOST_ROWS + 2:
            return replace(self, caption=caption, values=values)
        caption += f" Of {len(columns) - 1:,} columns, the first {MOST_ROWS} and the last."
        kept = [*columns[: MOST_ROWS + 1], columns[-1]]
        return replace(self, caption=caption, values=values)._with_columns(kept)

    def side_by_side(self, widths: Sequence[float], room: float) -> list[Table]:
        """The fewest groups of columns that fit `room`, each with the columns of words."""

        def groups(room: float) -> list[list[int]]:
            words = range(self.text_columns)
            found = [[*words]]
            for at in range(len(words), len(widths)):
                if found[-1][len(words) :] and sum(widths[c] for c in [*found[-1], at]) > room:
                    found.append([*words])
                found[-1].append(at)
            return found

        if (fewest := len(groups(room))) == 1:
            return [self]
        # About equally wide, so that no column is left on its own.
        rooms = (groups(room * percent / 100) for percent in range(50, 101, 2))
        return [*map(self._with_columns, next(one for one in rooms if len(one) == fewest))]

    def _with_columns(self, columns: Sequence[int]) -> Table:
        return replace(
            self,
            headings=[self.headings[at] for at in columns],
            values=[[row[at] for at in columns] for row in self.values],
            forms=[self._form(at) for at in columns[self.text_columns :]],
        )

    def _form(self, column: int) -> Form:
        if isinstance(self.forms, str) or callable(self.forms):
            return self.forms
        return self.forms[column - self.text_columns] if column >= self.text_columns else ""


def marked(value: float, won: bool) -> float:
    return Best(value) if won else value


def number(value: float | None, form: Form = ".2f") -> str:
    if value is None or not math.isfinite(value):
        return NOTHING
    return form(value) if callable(form) else format(value, form).replace("-", "−")


def _cell(value: Any, form: Form) -> Cell:
    if isinstance(value, Cell):
        return value
    text = printable(value) if isinstance(value, str) else number(value, form)
    return Cell(text, isinstance(value, Best))
