"""Which row and column each word belongs to, in dense and sparse rows alike."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rhosweep.data_gen.files.arff.tokens import CLOSE, MISSING, OPEN, Tokens
from rhosweep.data_gen.files.table import Column, fault, quoted

Indices = NDArray[np.int64]


class Cells(NamedTuple):
    """The values that some rows spell out, in the file's order, and the line of each row."""

    words: pa.StringArray
    missing: NDArray[np.bool_]
    rows: Indices
    columns: Indices
    lines: Indices


def place_cells(path: Path, columns: tuple[Column, ...], tokens: Tokens) -> Cells:
    """Take a row from each line of `tokens`, refusing one of the wrong shape."""
    starts, stops = tokens.line_bounds()
    lines = tokens.lines[starts]
    sparse = tokens.kinds[starts] == OPEN
    starts, stops = _inside_braces(path, tokens, starts, stops, sparse)
    counts = stops - starts
    if (wrong := ~sparse & (counts != len(columns))).any():
        row = wrong.argmax()
        words = tokens.words[starts[row] : stops[row]].to_pylist()
        cause = f"expected {len(columns)} values, found {len(words)} in {quoted(','.join(words))}"
        if len(words) > len(columns):
            cause += "; a value with a space or comma needs quotes, and decimals a point"
            raise fault(path, cause, lines[row])
        cause += "; commas separate values, and a missing one is written ?"
        raise fault(path, cause, lines[row], (len(words), columns[len(words)].name))
    if (odd := sparse & (counts % 2 == 1)).any():
        raise fault(path, "a sparse row must hold pairs of index and value", lines[odd.argmax()])

    counts[sparse] //= 2
    rows = np.repeat(np.arange(len(counts)), counts)
    in_row = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    if len(rows) == len(tokens.words):
        return Cells(tokens.words, tokens.kinds == MISSING, rows, in_row, lines)
    paired = sparse[rows]
    at = starts[rows] + np.where(paired, 2 * in_row + 1, in_row)
    in_row[paired] = _sparse_indices(path, tokens, at[paired] - 1, len(columns))
    return Cells(tokens.words.take(at), tokens.kinds[at] == MISSING, rows, in_row, lines)


def _inside_braces(
    path: Path, tokens: Tokens, starts: Indices, stops: Indices, sparse: NDArray[np.bool_]
) -> tuple[Indices, Indices]:
    """The bounds of the rows without their weights and the braces of sparse rows."""
    kinds = tokens.kinds
    braces = (kinds == OPEN) | (kinds == CLOSE)
    if not braces.any():
        return starts, stops
    weight_opens = np.maximum(stops - 3, starts)
    weighted = (weight_opens > starts) & (kinds[weight_opens] == OPEN) & (kinds[stops - 1] == CLOSE)
    stops = stops - 3 * weighted
    expected = 2 * (sparse.astype(int) + weighted)
    found = np.add.reduceat(braces, starts, dtype=int)
    if (wrong := (found != expected) | (sparse & (kinds[stops - 1] != CLOSE))).any():
        cause = "a brace is missing or out of place; a value with a brace needs quotes"
        raise fault(path, cause, tokens.lines[starts[wrong.argmax()]])

    at = weight_opens[weighted] + 1
    if (other := ~_match(tokens.words.take(at), r"1(\.0*)?")).any():
        index = at[other.argmax()]
        weight = quoted(tokens.words[index].as_py())
        cause = f"the instance weight {weight} is not supported: every row counts once"
        raise fault(path, cause, tokens.lines[index])
    return starts + sparse, stops - sparse


def _sparse_indices(path: Path, tokens: Tokens, at: Indices, width: int) -> Indices:
    words, lines = tokens.words.take(at), tokens.lines[at]
    whole = _match(words, "[0-9]{1,9}")
    indices: Indices = pc.if_else(whole, words, str(width)).cast(pa.int64()).to_numpy()
    if (outside := indices >= width).any():
        index = quoted(words[outside.argmax()].as_py())
        cause = f"the sparse index {index} is not a whole number from 0 to {width - 1}"
        raise fault(path, cause, lines[outside.argmax()])
    if (unordered := (np.diff(indices) <= 0) & (np.diff(lines) == 0)).any():
        before = unordered.argmax()
        cause = f"sparse indices must rise, but {indices[before + 1]} follows {indices[before]}"
        raise fault(path, cause, lines[before])
    return indices


def _match(words: pa.StringArray, pattern: str) -> NDArray[np.bool_]:
    return np.asarray(pc.match_substring_regex(words, f"^{pattern}$"), dtype=bool)
