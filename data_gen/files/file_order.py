"""Columns that rise or fall with a file's rows."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.files.table import LEAST_ROWS_TO_JUDGE, Column, Table

# A filtered table's numbers have gaps. A real quantity that a file is sorted by has wider ones.
_WIDEST_MEAN_STEP = 10


def row_numbers(table: Table, columns: Sequence[Column]) -> list[Column]:
    """Those of the numeric `columns` whose whole numbers rise, or fall, a little with every row.

    Among reordered rows, such a column tells where each stood, and so in a sorted file its class.
    """
    steps = np.abs(_mean_steps(table, columns, (1, -1), least=1))
    return list(itertools.compress(columns, steps <= _WIDEST_MEAN_STEP))


def newest_first(table: Table, columns: Sequence[Column]) -> list[Column]:
    """Those of `columns` whose dates fall and never rise."""
    dates = [column for column in columns if column.kind == "date"]
    return list(itertools.compress(dates, _mean_steps(table, dates, (-1,), least=0) < 0))


def _mean_steps(
    table: Table, columns: Sequence[Column], directions: tuple[int, ...], least: int
) -> NDArray[np.float64]:
    """NaN but for whole numbers whose every step goes at least so far in one of `directions`."""
    steady = np.ones((len(directions), len(columns)), bool)
    rows, span, last = 0, np.zeros(len(columns)), np.empty((0, len(columns)))
    for batch in table.select(columns).batches() if columns else ():
        whole = np.isfinite(batch.cells) & (batch.cells == np.floor(batch.cells))
        cells = np.vstack([last, np.where(whole, batch.cells, np.nan)])
        steps = np.diff(cells, axis=0)
        steady &= [(direction * steps >= least).all(axis=0) for direction in directions]
        rows, span, last = rows + len(batch.lines), span + steps.sum(axis=0), cells[-1:]
        if not steady.any():
            break
    return np.where(steady.any(axis=0) & (rows >= LEAST_ROWS_TO_JUDGE), span / (rows or 1), np.nan)
