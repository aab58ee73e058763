"""Numbers for the values of a nominal column."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rhosweep.data_gen.files.table import quoted

MOST_LEVELS = 50_000_000
MISSING_CODE = -1
_LEAST_GROUP = 2**17
_MOST_IN_A_TUPLE = 2**16
_MOST_MERGED_LEVELS = 1_000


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


def merge_spellings(levels: pa.Array) -> tuple[pa.Array, NDArray[np.int32]] | None:
    """Where `Yes`, `yes` and `yes.` occur: the first spelling of each level, and the new codes.

    Among single letters, pairs such as the genotypes `Aa` and `aa`, and ids, case has a meaning.
    """
    if len(levels) > _MOST_MERGED_LEVELS:
        return None
    plain = [unicodedata.normalize("NFKC", level).removesuffix(".") for level in levels.to_pylist()]
    spellings = Counter(level.casefold() for level in set(plain))
    if any(count > 1 and (len(word) > 2 or word == "no") for word, count in spellings.items()):
        plain = [level.casefold() for level in plain]
    if len(set(plain)) == len(plain):
        return None
    codes = np.asarray(pa.array(plain).dictionary_encode().indices)
    return levels.take(np.unique(codes, return_index=True)[1]), codes


def merged_note(name: str) -> str:
    return f"merging values of {quoted(name)} that differ only in letter case or a full stop"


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
