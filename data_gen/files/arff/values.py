"""Words into numbers. All columns of one type convert together, so width costs nothing."""

import bisect
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rhosweep.data_gen.files.arff.dates import milliseconds
from rhosweep.data_gen.files.arff.rows import Cells, Indices
from rhosweep.data_gen.files.table import Batch, Column, fault, quoted
from rhosweep.data_gen.stream import CHUNK_BYTES
from rhosweep.errors import InputError


class Converter:
    """Turns the cells of one file into dense batches. Those not `wanted` come as missing."""

    def __init__(self, path: Path, columns: tuple[Column, ...], wanted: list[int]) -> None:
        self._path = path
        self._columns = columns
        types = [(column.kind, column.date_format) for column in columns]
        self._types = {type_: number for number, type_ in enumerate(dict.fromkeys(types))}
        self._type_of_column = np.full(len(columns), -1)
        self._type_of_column[wanted] = [self._types[types[place]] for place in wanted]
        self._levels = _LevelIndex(columns)

    def batches(self, cells: Cells) -> Iterator[Batch]:
        """Dense rows, a few at a time: short sparse lines can stand for gigabytes."""
        values, texts = self._convert(cells)
        spelt = [index for index, column in enumerate(self._columns) if column.is_spelt]
        strings = pa.array(texts)
        step = max(1, CHUNK_BYTES // (8 * len(self._columns)))
        for first in range(0, len(cells.lines), step):
            lines = cells.lines[first : first + step]
            own = slice(*np.searchsorted(cells.rows, (first, first + step)))
            dense = np.zeros((len(lines), len(self._columns)))
            dense[cells.rows[own] - first, cells.columns[own]] = values[own]
            at = {i: pa.array(dense[:, i], from_pandas=True).cast(pa.int64()) for i in spelt}
            yield Batch(dense, {index: strings.take(at[index]) for index in spelt}, lines)

    def _convert(self, cells: Cells) -> tuple[NDArray[np.float64], list[str]]:
        values = np.full(len(cells.words), np.nan)
        # What a sparse row omits is 0: the number, the first level, or this empty text.
        texts = [""]
        types = np.where(cells.missing, -1, self._type_of_column[cells.columns])
        for (kind, date_format), type_number in self._types.items():
            at = np.flatnonzero(types == type_number)
            if not len(at):
                continue
            words = cells.words.take(at)
            if kind == "numeric":
                try:
                    values[at] = words.cast(pa.float64()).to_numpy()
                except pa.ArrowInvalid:
                    raise self._bad_value(cells, at[_first_non_number(words)]) from None
                continue
            if kind == "nominal":
                values[at] = self._levels.find(words, cells.columns[at])
            elif kind == "date":
                values[at] = milliseconds(words.to_pylist(), date_format)
            else:
                values[at] = np.arange(len(at)) + len(texts)
                texts += words.to_pylist()
            if (bad := np.isnan(values[at])).any():
                raise self._bad_value(cells, at[bad.argmax()])
        return values, texts

    def _bad_value(self, cells: Cells, cell: int) -> InputError:
        index = cells.columns[cell]
        column = self._columns[index]
        if column.levels:
            expected = f"among the declared values {quoted(','.join(column.levels))}"
        elif column.kind == "date":
            expected = f"a date of the form {quoted(column.date_format or 'ISO 8601')}"
        else:
            expected = "a number (a missing one is written ?)"
        cause = f"{quoted(cells.words[cell].as_py())} is not {expected}"
        return fault(self._path, cause, cells.lines[cells.rows[cell]], (index, column.name))


class _LevelIndex:
    """The levels of all nominal columns, under sorted keys that join a word and a column."""

    def __init__(self, columns: tuple[Column, ...]) -> None:
        levels = [column.levels or () for column in columns]
        counts = [len(own) for own in levels]
        self._width = len(columns)
        self._word_numbers = dict(zip(itertools.chain(*levels), itertools.count()))
        numbers = np.fromiter(map(self._word_numbers.get, itertools.chain(*levels)), np.int64)
        keys = numbers * self._width + np.repeat(np.arange(self._width), counts)
        codes = np.fromiter(itertools.chain(*map(range, counts)), np.float64)
        order = np.argsort(keys)
        self._keys, self._codes = keys[order], codes[order]

    def find(self, words: pa.StringArray, columns: Indices) -> NDArray[np.float64]:
        """Each word's index among the levels of its column, or NaN."""
        distinct = words.dictionary_encode()
        numbers = np.array([self._word_numbers.get(w, -1) for w in distinct.dictionary.to_pylist()])
        keys = numbers[distinct.indices.to_numpy()] * self._width + columns
        places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[places] == keys, self._codes[places], np.nan)


def _first_non_number(words: pa.StringArray) -> int:
    """Arrow does not say where a cast failed, so find the shortest prefix that fails."""

    def fails_by(last: int) -> bool:
        try:
            words[: last + 1].cast(pa.float64())
        except pa.ArrowInvalid:
            return True
        return False

    return bisect.bisect_left(range(len(words)), True, key=fails_by)
