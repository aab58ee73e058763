"""Tables as Arrow batches of named columns, and back: for code that derives its own features."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from rhosweep.data_gen.files.table import Batch, Column, Kind, Table


def named_batches(
    table: Table, columns: Mapping[str, Column], lines: str | None = None
) -> Iterator[pa.RecordBatch]:
    """These columns under these names: float64, timestamp[ms] or string. Null is missing.

    `lines` is the name of one more, with each row's line in the file.
    """
    chosen = table.select(columns.values())
    for batch in chosen.batches():
        arrays = [as_arrow(column, batch, index) for index, column in enumerate(chosen.columns)]
        named = pa.record_batch(arrays, list(columns))
        yield named.append_column(lines, pa.array(batch.lines)) if lines else named


def derived_table(
    path: Path, kinds: Mapping[str, Kind], batches: Callable[[], Iterable[Mapping[str, object]]]
) -> Table:
    """A table of columns computed from the file at `path`, each an Arrow or numpy array or a list.

    Levels and texts are strings or whole numbers. Dates are milliseconds since 1970.
    """

    def read(columns: Sequence[Column]) -> Iterator[Batch]:
        first = 1
        for given in batches():
            arrays = [pa.array(given[column.name], from_pandas=True) for column in columns]
            rows = len(arrays[0])
            batch = Batch(np.zeros((rows, len(columns))), {}, np.arange(rows) + first)
            for index, (column, values) in enumerate(zip(columns, arrays, strict=True)):
                if column.is_spelt:
                    batch.words[index] = values.cast(pa.string())
                else:
                    batch.cells[:, index] = values.cast(pa.float64(), safe=False)
            first += rows
            yield batch

    columns = (Column(name, kind, place=i) for i, (name, kind) in enumerate(kinds.items()))
    return Table(path, tuple(columns), read)


def as_arrow(column: Column, batch: Batch, index: int) -> pa.Array:
    """The values of `column`, which is at `index` in `batch`."""
    if column.is_spelt:
        return batch.words[index]
    values = pa.array(batch.cells[:, index], from_pandas=True)
    if column.levels:
        return pa.array(column.levels).take(values.cast(pa.int64()))
    return values.cast(pa.int64()).cast(pa.timestamp("ms")) if column.kind == "date" else values
