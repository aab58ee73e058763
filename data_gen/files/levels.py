"""Numbers for the values of a nominal column."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rhosweep.data_gen.files.table import Column, quoted

MOST_LEVELS = 50_000_000
MISSING_CODE = -1
_LEAST_GROUP = 2**17
_MOST_IN_A_TUPLE = 2**16
_MOST_MERGED_LEVELS = 1_000
# A single letter, or a genotype such as Aa or AaBb.
_CASE_HAS_MEANING = re.compile(r".|(?:(.)\1)+")


class Coder:
    """Numbers values in the order in which they first appear, so a code owes nothing to later rows.

    Arrow cannot extend a dictionary, so each group of values is coded behind the known levels.
    Groups grow with the levels, which keeps the total work linear.
    """

    def __init__(self, kind: pa.DataType) -> None:
        self.levels = pa.array([], kind)
        self._waiting: list[pa.Array] = []
        self._rows = 0

    def add(self, values: pa.Array) -> NDArray[np.int32]:
        """The codes of the values so far that have not been given yet, or none for now."""
        self._waiting.append(values.cast(self.levels.type))
        self._rows += len(values)
        due = self._rows >= max(_LEAST_GROUP, len(self.levels))
        return self.finish() if due else np.empty(0, np.int32)

    def finish(self) -> NDArray[np.int32]:
        known = len(self.levels)
        coded = pa.concat_arrays([self.levels, *self._waiting]).dictionary_encode()
        self.levels, self._waiting, self._rows = coded.dictionary, [], 0
        return np.asarray(coded.indices[known:].fill_null(MISSING_CODE))


def merge_spellings(
    levels: pa.Array, column: Column, notes: list[str]
) -> tuple[pa.Array, NDArray[np.int32]] | None:
    """Where a level has several spellings: the first of each level, and the new codes."""
    keys = composed = _composed(levels)
    if column.guessed and len(levels) <= _MOST_MERGED_LEVELS:
        keys = pa.array(_plain_spellings(composed.to_pylist(), column, notes), levels.type)
    if keys.equals(levels):
        return None
    codes = np.asarray(keys.dictionary_encode().indices)
    return composed.take(np.unique(codes, return_index=True)[1]), codes


def _composed(levels: pa.Array) -> pa.Array:
    """An accent may be stored with its letter or after it, and a space may be a no-break one."""
    accented = pc.invert(pc.string_is_ascii(levels))
    if not accented.true_count:
        return levels
    spaced = pc.replace_substring(levels.filter(accented), "\xa0", " ")
    composed = (unicodedata.normalize("NFC", level.as_py()) for level in spaced)
    return pc.replace_with_mask(levels, accented, pa.array(composed, levels.type))


def _plain_spellings(levels: list[str], column: Column, notes: list[str]) -> list[str]:
    """`Yes`, `YES` and `yes.` all become `yes`."""
    plain = [unicodedata.normalize("NFKC", level).removesuffix(".") for level in levels]
    folded = [level.casefold() for level in plain]
    keys = [p if _CASE_HAS_MEANING.fullmatch(f) else f for p, f in zip(plain, folded, strict=True)]
    if merged := _first_alike(levels, keys):
        notes.append(f"merging values of {quoted(column.name)} such as {merged}")
    if apart := _first_alike(keys, folded):
        notes.append(f"keeping values of {quoted(column.name)} such as {apart} apart")
    return keys


def _first_alike(values: list[str], keys: list[str]) -> str | None:
    firsts: dict[str, str] = {}
    for value, key in zip(values, keys, strict=True):
        if firsts.setdefault(key, value) != value:
            return f"{quoted(firsts[key])} and {quoted(value)}"
    return None


def as_sequence(levels: pa.Array) -> Sequence[str]:
    """Levels for a schema."""
    return tuple(levels.to_pylist()) if len(levels) <= _MOST_IN_A_TUPLE else _ManyLevels(levels)


class _ManyLevels(Sequence[str]):
    """A quarter of the size of a tuple of strings, of which most learners want only the length."""

    def __init__(self, levels: pa.Array) -> None:
        self._levels = levels

    def __len__(self) -> int:
        return len(self._levels)

    def __getitem__(self, index: Any) -> Any:
        found = self._levels[index]
        return tuple(found.to_pylist()) if isinstance(index, slice) else found.as_py()

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), _MOST_IN_A_TUPLE):
            yield from self[start : start + _MOST_IN_A_TUPLE]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ManyLevels) and self._levels.equals(other._levels)

    def __hash__(self) -> int:
        return len(self)
