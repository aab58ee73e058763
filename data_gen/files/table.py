"""What the reader of a file format provides: typed columns, with no target chosen yet."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rhosweep.errors import InputError

MOST_COLUMNS = 200_000
_LONGEST_QUOTATION = 60


class Column(NamedTuple):
    """One column of a file. Only a nominal one has levels, and only a date has a format."""

    name: str
    kind: Literal["numeric", "nominal", "date", "text"]
    levels: tuple[str, ...] | None = None
    date_format: str | None = None


class Batch(NamedTuple):
    """Consecutive rows, of about `CHUNK_BYTES` at most."""

    cells: NDArray[np.float64]
    """Rows × columns: a number, or an index into the column's levels or `texts`. NaN is missing."""
    texts: list[str]
    lines: NDArray[np.int64]


@dataclass(frozen=True)
class Table:
    """A file's columns, and a way to read its rows from the start, as often as needed."""

    path: Path
    columns: tuple[Column, ...]
    batches: Callable[[], Iterator[Batch]]


def fault(
    path: Path, cause: str, line: int | None = None, column: tuple[int, str] | None = None
) -> InputError:
    """The error for a fault in a file. `column` is an index from 0 and a name."""
    place = str(path)
    if line is not None:
        place += f", line {line}"
    if column is not None:
        place += f", column {column[0] + 1} ({quoted(column[1])})"
    return InputError(f"{place}: {cause}")


def quoted(text: str) -> str:
    """A user's text, short enough for a message and on one line."""
    return repr(text if len(text) <= _LONGEST_QUOTATION else text[:_LONGEST_QUOTATION] + "…")
