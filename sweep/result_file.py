"""The one HDF5 layout, of attempt files and of `results.h5`. `docs/results.md` describes it.

- `runs`: a compound row per run.
- `documents`: each distinct JSON text once. The `DOCUMENTS` columns of `runs` index it.
- `curves`, `events`, `correct`: the `PARTS` of all runs, end to end. A run's share of `curves`
  is `curves[curves_start:curves_stop]`, by its two columns of those names; and so on.

HDF5 is only ever handed open Python files, so it takes no locks, which fail on Lustre and NFS.
"""

import contextlib
import functools
import os
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import h5py
import numpy as np
from numpy.typing import NDArray

from rhosweep.sweep.checksums import SEAL_BYTES, DamageError, check_seal, seal
from rhosweep.sweep.manifest import refuse_newer_format

FORMAT = "rhosweep-results"
FORMAT_VERSION = 1
DOCUMENTS = ("parameters", "stream_parameters", "schema", "drifts", "versions", "findings")
PARTS = ("curves", "events", "correct")
SPANS = [f"{part}_{end}" for part in PARTS for end in ("start", "stop")]
_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_END_MARK = b"rhosweep-end"

Columns = dict[str, NDArray[Any]]
"""A table, a row per run. Text columns are object arrays of `str`."""

DAMAGE = (OSError, KeyError, RuntimeError, UnicodeError, IndexError, TypeError)
"""What a failed check raises, and h5py on a faulty file that has no checksums."""


@contextlib.contextmanager
def opened(path: Path, tables_only: bool = False) -> Iterator[h5py.File]:
    """Check a result file and open it to read. One from a later release is an `InputError`.

    `tables_only` skips the check of the `PARTS`, which are most of the file.
    """
    with path.open("rb") as raw:
        if raw.read(len(_HDF5_SIGNATURE)) != _HDF5_SIGNATURE:
            check_seal(raw, head_only=tables_only)
        with h5py.File(raw, "r") as file:
            refuse_newer_format(path, file.attrs["format_version"], FORMAT_VERSION)
            # The earliest attempts of format 1 have this in place of checksums.
            if "end_mark" in file.attrs:
                raw.seek(-len(_END_MARK), os.SEEK_END)
                if raw.read() != _END_MARK:
                    raise DamageError("it lacks its end")
            yield file


@contextlib.contextmanager
def created(
    raw: BinaryIO, columns: Columns, types: Mapping[str, np.dtype[Any]]
) -> Iterator[dict[str, h5py.Dataset]]:
    """Write a result file to `raw`. The caller fills the parts, which have these `types`."""
    documents: dict[str, int] = {}
    stored: Columns = {}
    for name, column in columns.items():
        if name in DOCUMENTS:
            texts = (text if isinstance(text, str) else "{}" for text in column)
            indices = [documents.setdefault(text, len(documents)) for text in texts]
            stored[name] = np.array(indices, np.int32)
        elif column.dtype == object:
            encoded = np.array([text.encode() for text in column], np.bytes_)
            stored[name] = encoded.astype(h5py.string_dtype(length=encoded.itemsize))
        else:
            stored[name] = column
    with h5py.File(raw, "w", libver="earliest", userblock_size=SEAL_BYTES) as file:
        file.attrs.update(format=FORMAT, format_version=FORMAT_VERSION)
        file["runs"] = as_records(stored)
        file["documents"] = np.array(list(documents), h5py.string_dtype())
        parts = {p: file.create_dataset(p, (columns[f"{p}_stop"].max(),), types[p]) for p in PARTS}
        # A dataset gets its room when first written, so all else lies before this point.
        file.flush()
        head = raw.seek(0, os.SEEK_END)
        yield parts
    seal(raw, head)


def read_columns(file: h5py.File, only: Container[str] | None = None) -> Columns:
    """The table of runs, or `only` some columns, with texts decoded and documents filled in."""
    table = read_records(file)
    documents = file["documents"].asstr()[:]
    columns: Columns = {}
    for name in table.dtype.names or ():
        if only is not None and name not in only:
            continue
        if name in DOCUMENTS:
            columns[name] = documents[table[name]]
        elif table.dtype[name].kind == "S":
            # Runs share one string for each host, stream and so on.
            encoded = table[name].tolist()
            texts = {text: text.decode() for text in set(encoded)}
            columns[name] = np.array([texts[text] for text in encoded], object)
        else:
            columns[name] = table[name].copy()
    return columns


def read_ids(file: h5py.File) -> set[str]:
    return {run_id.decode() for run_id in read_records(file)["id"].tolist()}


def read_records(file: h5py.File) -> NDArray[np.void]:
    """`file["runs"][:]`, which would translate the wide row's type twice over for each file."""
    runs = file["runs"].id
    stored_type = runs.get_type()
    records = np.empty(runs.shape, _record_type(stored_type.encode()))
    runs.read(h5py.h5s.ALL, h5py.h5s.ALL, records, stored_type)
    return records


@functools.lru_cache
def _record_type(encoded: bytes) -> np.dtype[np.void]:
    record = h5py.h5t.decode(encoded).dtype
    if record.hasobject or not record.names:
        raise DamageError("this is not a table of runs")
    return record


def as_records(columns: Mapping[str, NDArray[Any]]) -> NDArray[np.void]:
    """Equally long arrays as one structured array."""
    rows = len(next(iter(columns.values())))
    records = np.empty(rows, [(name, column.dtype) for name, column in columns.items()])
    for name, column in columns.items():
        records[name] = column
    return records


def as_columns(rows: Sequence[Mapping[str, Any]]) -> Columns:
    """Rows as a table. A counter that some learner lacks is NaN in its rows."""
    columns: Columns = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        values = [row.get(name, np.nan) for row in rows]
        columns[name] = np.array(values, object if isinstance(values[0], str) else None)
    return columns


def stacked(tables: Sequence[Columns]) -> Columns:
    """Tables one below the other, with NaN for the counters that one lacks."""
    return {
        name: np.concatenate(
            [t[name] if name in t else np.full(len(t["id"]), np.nan) for t in tables]
        )
        for name in dict.fromkeys(name for table in tables for name in table)
    }


def span_columns(part: str, lengths: NDArray[np.int64], order: Any = slice(None)) -> Columns:
    """Where each run's share of `part` lies, if the shares are written in `order`."""
    stops = np.empty_like(lengths)
    stops[order] = np.cumsum(lengths[order])
    return {f"{part}_start": stops - lengths, f"{part}_stop": stops}
