"""What the reader of a file format provides: typed columns, with no target chosen yet."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rhosweep.errors import InputError, unknown

if TYPE_CHECKING:
    import pyarrow as pa

MOST_COLUMNS = 200_000
LEAST_ROWS_TO_JUDGE = 20
"""In fewer, a column may have no repeats, or be in order, by chance."""
TARGET_NAMES = ("class", "label", "target")
_LONGEST_QUOTATION = 60
_BATCH_CELLS = 2**19
_LEAST_BATCH_ROWS = 500
_MOST_BATCH_ROWS = 2**15

Kind = Literal["numeric", "nominal", "date", "text"]


class Column(NamedTuple):
    """One column of a file."""

    name: str
    kind: Kind
    levels: tuple[str, ...] | None = None
    """Only where the file declares them."""
    date_format: str | None = None
    place: int = 0
    """Its index in the file."""
    guessed: bool = False
    """Neither the file nor the user gave its kind."""
    remark: str = ""
    """What a user might not expect of how it is read."""
    problem: InputError | None = None
    """Why it cannot be read, which matters only if it is used."""

    @property
    def is_spelt(self) -> bool:
        """Whether its values come as strings."""
        return self.kind in ("nominal", "text") and self.levels is None


class Batch(NamedTuple):
    """Consecutive rows, of some megabytes."""

    cells: NDArray[np.float64]
    """Rows × columns: a number, milliseconds since 1970 or a declared level. NaN is missing."""
    words: "dict[int, pa.Array]"
    """The values of the spelt columns, by index. Their cells mean nothing."""
    lines: NDArray[np.int64]

    def where(self, kept: NDArray[np.bool_]) -> "Batch":
        if kept.all():
            return self
        words = {index: values.filter(kept) for index, values in self.words.items()}
        return Batch(self.cells[kept], words, self.lines[kept])

    def select(self, indices: Sequence[int]) -> "Batch":
        words = {new: self.words[old] for new, old in enumerate(indices) if old in self.words}
        return Batch(self.cells.take(indices, axis=1), words, self.lines)

    def missing(self, index: int) -> NDArray[np.bool_]:
        if index in self.words:
            return np.asarray(self.words[index].is_null())
        return np.isnan(self.cells[:, index])


@dataclass(frozen=True)
class Table:
    """A file's columns, and a way to read its rows from the start, as often as needed."""

    path: Path
    columns: tuple[Column, ...]
    read: Callable[[Sequence[Column]], Iterator[Batch]]
    layout: tuple[str, ...] = ()
    """How the file is read, in a few words each: its format, encoding and so on."""
    decimal: str | None = "."
    """The decimal mark to assume where no value tells, if the format makes one likely."""
    notes: tuple[str, ...] = ()
    """What was done to the file's content that its user should know of."""

    def batches(self) -> Iterator[Batch]:
        for column in self.columns:
            if column.problem:
                raise column.problem
        return self.read(self.columns)

    def select(self, columns: Iterable[Column]) -> "Table":
        return replace(self, columns=tuple(columns))

    def find(self, wanted: int | str, role: str = "column") -> Column:
        return self.columns[find_column(self.path, [c.name for c in self.columns], wanted, role)]

    def fault(self, column: Column, cause: str, line: int | None = None) -> InputError:
        return fault(self.path, cause, line, (column.place, column.name))


def batch_rows(width: int) -> int:
    """Each column of a batch costs some calls, which a wide table must spread over enough rows."""
    return min(max(_BATCH_CELLS // max(1, width), _LEAST_BATCH_ROWS), _MOST_BATCH_ROWS)


def find_column(path: Path, names: Sequence[str], wanted: int | str, role: str) -> int:
    """The index of the column with that name, in any letter case, or else at that position."""
    if isinstance(wanted, str):
        found = [i for i, name in enumerate(names) if name == wanted] or [
            i for i, name in enumerate(names) if _folded(name) == _folded(wanted)
        ]
        if len(found) > 1:
            both = f"columns {found[0] + 1} and {found[1] + 1}"
            raise fault(path, f"the {role} {quoted(wanted)} fits {both}; give its position")
        if found:
            return found[0]
    cause = str(unknown(role, str(wanted), names))
    if re.fullmatch("-?[0-9]{1,9}", str(wanted)):
        if 1 <= abs(position := int(wanted)) <= len(names):
            return position - 1 if position > 0 else position + len(names)
        cause += f". Positions go from 1 to {len(names)}, or back from -1"
    raise fault(path, cause)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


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
