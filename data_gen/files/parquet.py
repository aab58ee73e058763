"""Parquet, and any other Arrow batches, whose columns bring their types."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rhosweep.data_gen.files.spool import MOST_BATCH_BYTES, Spool, Untyped, refuse_too_wide
from rhosweep.data_gen.files.table import batch_rows, fault

_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


def read_parquet(path: Path) -> Untyped:
    """Read every row. Messages count rows where other formats count lines."""
    try:
        with path.open("rb") as file:
            source = pq.ParquetFile(file, pre_buffer=False, buffer_size=2**16)
            refuse_too_wide(path, width := source.metadata.num_columns)
            groups = map(source.metadata.row_group, range(source.num_row_groups))
            row_bytes = max((g.total_byte_size // (g.num_rows or 1) for g in groups), default=0)
            rows = min(batch_rows(width), MOST_BATCH_BYTES // (row_bytes + 1) + 1)
            return _spooled(source.schema_arrow, source.iter_batches(rows, use_threads=False))
    except (pa.ArrowException, OSError, UnicodeError, json.JSONDecodeError) as error:
        cause = " ".join(str(error).split())
        raise fault(path, f"not a readable Parquet file ({cause})") from None


def _spooled(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Untyped:
    # pandas puts its index last, where it would be taken for the target.
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    own = _flat(schema.empty_table()).column_names
    kept = [key for key, name in enumerate(own) if not _PANDAS_INDEX.fullmatch(name)]
    kept.sort(key=lambda key: own[key] not in index)
    spool, first = Spool(), 1
    for batch in batches:
        batch.validate(full=True)  # Nothing else checks that its strings are UTF-8.
        columns = _flat(pa.table(batch)).columns
        simple = {key: _simple(columns[key].combine_chunks()) for key in kept}
        spool.append(simple, np.arange(len(batch)) + first)
        first += len(batch)
    return Untyped({key: own[key] for key in kept}, spool, ("Parquet",), strings_are_declared=True)


def _flat(table: pa.Table) -> pa.Table:
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _simple(values: pa.Array) -> pa.Array:
    """As numbers, timestamps, levels or strings."""
    kind, types = values.type, pa.types
    if types.is_dictionary(kind) or types.is_boolean(kind):
        # A batch need not carry all the levels of the file.
        return values.cast(pa.string()).dictionary_encode()
    if types.is_integer(kind) or types.is_timestamp(kind):
        return values
    if types.is_date(kind):
        return values.cast(pa.timestamp("ms"))
    if types.is_duration(kind):
        return values.cast(pa.int64())
    if types.is_floating(kind) or types.is_decimal(kind):
        values = values.cast(pa.float64())
        return pc.if_else(pc.is_nan(values), pa.scalar(None, pa.float64()), values)
    try:
        return values.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return pa.array([None if v is None else str(v) for v in values.to_pylist()], pa.string())
