"""The cells of a file that declares no types, kept on disk while their types are worked out."""

import os
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rhosweep.data_gen.files.table import batch_rows, fault

MOST_UNDECLARED_COLUMNS = 50_000
MOST_BATCH_BYTES = 2**25
_LINES = "lines"


def refuse_too_wide(path: Path, columns: int) -> None:
    if columns > MOST_UNDECLARED_COLUMNS:
        raise fault(path, f"more columns than the limit of {MOST_UNDECLARED_COLUMNS:,}")


class Spooled(NamedTuple):
    columns: dict[int, pa.Array]
    """By key. A column that none of these rows has may be absent."""
    lines: NDArray[np.int64]


class Spool:
    """Batches of columns in a temporary file that has no name, and so vanishes with the process."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._extents: list[tuple[int, int]] = []
        self.filled: set[int] = set()
        """The keys of the columns that have a value."""

    def append(self, columns: Mapping[int, pa.Array], lines: NDArray[np.int64]) -> None:
        if not len(lines):
            return
        self.filled.update(key for key, values in columns.items() if values.null_count < len(lines))
        batch = pa.record_batch([*columns.values(), lines], [*map(str, columns), _LINES])
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as writer:
            writer.write_batch(batch)
        self._extents.append((self._file.tell(), self._file.write(sink.getvalue())))
        self._file.flush()

    def parts(self, width: int) -> Iterator[Spooled]:
        """The batches, cut so that each fits in memory with `width` columns."""
        step = batch_rows(width)
        for columns, lines in self:
            for part in (slice(start, start + step) for start in range(0, len(lines), step)):
                yield Spooled({key: values[part] for key, values in columns.items()}, lines[part])

    def __iter__(self) -> Iterator[Spooled]:
        for start, size in self._extents:
            batch = pa.ipc.open_stream(os.pread(self._file.fileno(), size, start)).read_next_batch()
            *columns, lines = batch.columns
            keys = map(int, batch.schema.names[:-1])
            yield Spooled(dict(zip(keys, columns, strict=True)), lines.to_numpy())


class Untyped(NamedTuple):
    """What a format other than ARFF gives."""

    names: dict[int, str]
    """By key in the spool, in the file's order. A name may be empty."""
    spool: Spool
    layout: tuple[str, ...]
    decimal: str | None = "."
    """The decimal mark to assume where no value tells, if the format makes one likely."""
    strings_are_declared: bool = False
