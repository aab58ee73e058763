"""Rows in another order, sorted on disk when they do not fit in memory."""

import itertools
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rhosweep.data_gen.files.table import Batch, Column, Table
from rhosweep.data_gen.stream import CHUNK_BYTES

Keyed = tuple[NDArray[np.float64], Batch]

# DuckDB moves 2,048 rows at a time, however wide, and holds several such sets.
_ROWS_IN_MEMORY = 8 * 2048


def ordered_by(table: Table, key: Column) -> Table:
    """`table` by rising `key`. Ties keep the file's order."""
    if key.kind not in ("numeric", "date"):
        cause = "`order_by` needs numbers or dates; set `numeric` or `date_format` if these are"
        raise key.problem or table.fault(key, cause)

    def keyed(columns: Sequence[Column]) -> Iterator[Keyed]:
        for batch in table.select([*columns, key]).batches():
            if (missing := batch.missing(len(columns))).any():
                cause = "the row has no value to be ordered by"
                raise table.fault(key, cause, batch.lines[missing.argmax()])
            yield batch.cells[:, -1], batch.select(range(len(columns)))

    return replace(table, read=lambda columns: sorted_by_key(keyed(columns)))


def sorted_by_key(batches: Iterable[Keyed]) -> Iterator[Batch]:
    """All rows by rising key, and then by line."""
    import duckdb

    from rhosweep.data_gen.files.duck import MEMORY_BYTES, database

    packed = (_packed(keys, batch) for keys, batch in batches if len(keys))
    if (first := next(packed, None)) is None:
        return
    row_bytes = first.nbytes // first.num_rows
    with database(max(MEMORY_BYTES, row_bytes * _ROWS_IN_MEMORY)) as (connection, _):
        try:
            connection.from_arrow(first.slice(0, 0)).create("unsorted")
            for rows in itertools.chain([first], packed):
                connection.from_arrow(rows).insert_into("unsorted")
            ordered = connection.sql("SELECT * EXCLUDE (key) FROM unsorted ORDER BY key, line")
            for rows in ordered.to_arrow_reader(max(1, CHUNK_BYTES // row_bytes)):
                yield _unpacked(rows, first.schema)
        except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
            cause = str(error).splitlines()[0]
            raise OSError(f"cannot sort the rows in {tempfile.gettempdir()}: {cause}") from None


def _packed(keys: NDArray[np.float64], batch: Batch) -> pa.Table:
    """A row's cells travel as one value, so that width costs nothing."""
    rows, width = batch.cells.shape
    buffers = [None, pa.py_buffer(np.ascontiguousarray(batch.cells))]
    cells = pa.Array.from_buffers(pa.binary(8 * width), rows, buffers).cast(pa.large_binary())
    words = {str(index): values for index, values in batch.words.items()}
    return pa.table({"key": keys, "line": batch.lines, "cells": cells, **words})


def _unpacked(rows: pa.RecordBatch, schema: pa.Schema) -> Batch:
    lines, cells, *_ = rows.columns
    _, offsets, content = cells.buffers()
    start, stop = np.frombuffer(offsets, np.int64)[[cells.offset, cells.offset + len(cells)]]
    matrix = np.frombuffer(content[start:stop], np.float64).reshape(len(cells), -1).copy()
    words = {int(name): rows[name].cast(schema.field(name).type) for name in rows.schema.names[2:]}
    return Batch(matrix, words, lines.to_numpy())
