"""Rows of cells, from delimited text or a sheet: the title, the header and the rest."""

import itertools
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rhosweep.data_gen.files.heading import has_header, is_above_index, is_surely_header
from rhosweep.data_gen.files.options import NO_SEPARATOR, ReadOptions
from rhosweep.data_gen.files.spellings import matches, without_missing
from rhosweep.data_gen.files.spool import MOST_BATCH_BYTES, Spool, refuse_too_wide
from rhosweep.data_gen.files.table import batch_rows, fault, quoted
from rhosweep.errors import InputError

_HEAD_ROWS = 200
_MOST_TITLE_ROWS = 100
_MOST_PREAMBLE_ROWS = 10
_LEAST_NUMBERED_ROWS = 10
_COMMENT_OR_RULE = "^(#|[-=+ ]{3,}$)"
_HASHTAG = "^#[^# ]"


class Rows(NamedTuple):
    cells: pa.ListArray
    lines: NDArray[np.int64]


class RowFault(InputError):
    """A row of the wrong shape, which another reading of the quotes might mend."""

    def __init__(self, path: Path, cause: str, line: int) -> None:
        super().__init__(str(fault(path, cause, line)))
        self.line = line


class _Head(NamedTuple):
    names: list[str] | None
    width: int
    """The cells that a row may have."""
    least: int
    """The cells that it must have. The rest come from separators at the ends of lines."""
    last_line: int
    """Of the title and the header."""
    layout: tuple[str, ...]


def read_grid(
    path: Path, blocks: Iterator[Rows], options: ReadOptions
) -> tuple[dict[int, str], Spool, tuple[str, ...]]:
    """The names of the columns, their cells, and what was found above them."""
    batches = _gathered(path, (_tidied(b, options.separator != NO_SEPARATOR) for b in blocks))
    if (first := next(batches, None)) is None:
        raise fault(path, "the file is empty")
    head = _read_head(path, first.cells[:_HEAD_ROWS].to_pylist(), first.lines, options.header)
    spool = Spool()
    for rows in itertools.chain([first], batches):
        data = _where(rows, rows.lines > head.last_line)
        spool.append(*_columns(path, data, head, options))
    if head.names is not None:
        return dict(enumerate(head.names)), spool, head.layout
    kept = range(min(spool.filled, default=0), max(spool.filled, default=-1) + 1)
    return {key: f"column{i + 1}" for i, key in enumerate(kept)}, spool, head.layout


def _tidied(rows: Rows, has_comments: bool) -> Rows:
    """Without space around cells, empty rows, and rows that are only a # comment or a rule."""
    words = pc.utf8_trim_whitespace(rows.cells.flatten())
    offsets = _offsets(rows)
    filled = np.diff(np.r_[0, np.cumsum(pc.binary_length(words).to_numpy() > 0)][offsets])
    kept = filled > 0
    lone = np.flatnonzero((filled == 1) & has_comments)
    firsts, is_padded = words.take(offsets[lone]), np.diff(offsets)[lone] > 1
    kept[lone] = ~matches(firsts, _COMMENT_OR_RULE) | (is_padded & matches(firsts, _HASHTAG))
    return _where(Rows(pa.ListArray.from_arrays(offsets, words), rows.lines), kept)


def _gathered(path: Path, blocks: Iterator[Rows]) -> Iterator[Rows]:
    waiting: list[Rows] = []
    rows = size = width = 0
    for block in itertools.chain(blocks, [None]):
        if block is not None and len(block.lines):
            waiting.append(block)
            rows, size = rows + len(block.lines), size + block.cells.nbytes
            refuse_too_wide(path, width := int(np.diff(_offsets(block)).max()))
        if rows and (block is None or rows >= batch_rows(width) or size >= MOST_BATCH_BYTES):
            cells, lines = zip(*waiting, strict=True)
            yield Rows(pa.concat_arrays(cells), np.concatenate(lines))
            waiting, rows, size = [], 0, 0


def _read_head(
    path: Path, rows: list[list[str]], lines: NDArray[np.int64], header: bool | None
) -> _Head:
    lengths = Counter(map(len, rows))
    width = max(lengths, key=lambda length: (lengths[length], length))
    if len(rows[0]) == width - 1 and _are_numbered(rows[1:]):
        rows = [["", *rows[0]], *rows[1:]]  # R gives its row names no heading.
    usual = [row for row in rows if len(row) == width]
    used = [index for index, column in enumerate(zip(*usual, strict=True)) if any(column)]
    least = used[-1] + 1

    def is_title(row: list[str]) -> bool:
        remark = row[0].startswith("#") and len(row) != width
        return remark or len(row) < least or 2 * _filled(row) <= len(used)

    start = next((i for i, row in enumerate(rows[:_MOST_TITLE_ROWS]) if not is_title(row)), 0)
    if start and len(rows[start - 1]) == width and is_above_index(rows[start - 1 :]):
        start -= 1  # Beside one column, it fills only half of the row.
    # A title as wide as the table shows only by the empty row between it and a header.
    gaps = np.flatnonzero(np.diff(lines[start:][: _MOST_PREAMBLE_ROWS + 1]) > 1) + start + 1
    if header is not False and len(gaps) and rows[gap := gaps[0]] != rows[start]:
        below = [row[:least] for row in rows[gap:] if len(row) >= least]
        start = gap if not is_title(rows[gap]) and is_surely_header(below) else start
    if header is None:
        header = has_header([row[:least] for row in rows[start:] if len(row) >= least])
    if header is None:
        cause = f"{quoted(' | '.join(rows[start]))} could be a header or a row of data"
        raise fault(path, f"{cause}; set `header` to true or false", lines[start])
    if not header:
        # With no header below it, only a lone phrase is surely not a row of data.
        start = next((i for i, row in enumerate(rows[:start]) if not _is_phrase(row)), start)
    layout: tuple[str, ...] = (f"header on line {lines[start]}" if header else "no header",)
    if start:
        layout += (f"title {quoted(' '.join(filter(None, rows[0])))} skipped",)
    if not header:
        return _Head(None, width, least, lines[start] - 1, layout)
    names = rows[start]
    named = max(index for index, name in enumerate(names) if name) + 1
    width = max(width, named)
    return _Head((names + [""] * width)[:width], width, max(least, named), lines[start], layout)


def _columns(
    path: Path, rows: Rows, head: _Head, options: ReadOptions
) -> tuple[dict[int, pa.Array], NDArray[np.int64]]:
    words, offsets = rows.cells.flatten(), _offsets(rows)
    starts, lengths = offsets[:-1], np.diff(offsets)
    wrong = lengths < head.least
    if (lengths > head.width).any():
        filled = np.r_[0, np.cumsum(pc.binary_length(words).to_numpy() > 0)]
        wrong |= filled[offsets[1:]] > filled[np.minimum(starts + head.width, offsets[1:])]
    if wrong.any():
        cells = rows.cells[row := int(wrong.argmax())].as_py()
        cause = f"expected {head.least} cells, found {len(cells)} in {quoted(' | '.join(cells))}"
        if len(cells) > head.least:
            cause += "; a cell that holds the separator needs quotes"
        raise RowFault(path, cause, rows.lines[row])

    # Files that were joined end to end repeat their header.
    repeats = np.arange(len(starts) if head.names else 0)
    for index, name in enumerate((head.names or [])[: head.least]):
        if len(repeats):
            repeats = repeats[np.asarray(pc.equal(words.take(starts[repeats] + index), name))]
    starts, lengths = np.delete(starts, repeats), np.delete(lengths, repeats)
    words = without_missing(words, options.missing)
    taken = (pa.array(starts + index, mask=lengths <= index) for index in range(head.width))
    return dict(enumerate(map(words.take, taken))), np.delete(rows.lines, repeats)


def _are_numbered(rows: list[list[str]]) -> bool:
    counted = all(row[0] == str(number) for number, row in enumerate(rows, 1))
    return counted and len(rows) >= _LEAST_NUMBERED_ROWS


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _is_phrase(row: list[str]) -> bool:
    return row[0].startswith("#") or (_filled(row) == 1 and any(map(str.isalpha, row[0])))


def _offsets(rows: Rows) -> NDArray[np.int32]:
    offsets: NDArray[np.int32] = rows.cells.offsets.to_numpy()
    return offsets - offsets[0]


def _where(rows: Rows, kept: NDArray[np.bool_]) -> Rows:
    return rows if kept.all() else Rows(rows.cells.filter(kept), rows.lines[kept])
