"""Columns that only number a file's rows.

Among reordered rows, such a column tells where each stood, and so in a sorted file its class.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from rhosweep.data_gen.files.table import LEAST_ROWS_TO_JUDGE, Column, Table

# A filtered table's numbers have gaps. A real quantity that a file is sorted by has wider ones.
_WIDEST_MEAN_STEP = 10


def row_numbers(table: Table, columns: Sequence[Column]) -> list[Column]:
    """Those of the numeric `columns` whose whole numbers rise, or fall, a little with every row."""
    rising, falling = np.ones((2, len(columns)), bool)
    rows, span, last = 0, np.zeros(len(columns)), np.empty((0, len(columns)))
    for batch in table.select(columns).batches() if columns else ():
        whole = np.isfinite(batch.cells) & (batch.cells == np.floor(batch.cells))
        cells = np.vstack([last, np.where(whole, batch.cells, np.nan)])
        steps = np.diff(cells, axis=0)
        rising &= (steps > 0).all(axis=0)
        falling &= (steps < 0).all(axis=0)
        if not (rising | falling).any():
            return []
        rows, span, last = rows + len(batch.lines), span + steps.sum(axis=0), cells[-1:]
    found = (rising | falling) & (np.abs(span) <= _WIDEST_MEAN_STEP * rows)
    return list(itertools.compress(columns, found)) if rows >= LEAST_ROWS_TO_JUDGE else []
