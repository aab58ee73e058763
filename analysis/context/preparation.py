"""From texts to a corpus. Arrow splits the texts, so Python sees only the distinct tokens."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from rhosweep.analysis.context.corpus import Corpus, Labels, ordered_terms
from rhosweep.analysis.context.language import NEGATIONS, Language

_MARKUP = r"</?[a-zA-Z][^<>]*>|&#?\w{2,6};|https?://\S+"
_PUNCTUATION = r"""[^\pL\pM\pN\pZ\p{Cf}\s'"\x{2019}\x{201c}\x{201d}]+"""
_BATCH_BYTES = 2**24
_PREFIXES = ("", *NEGATIONS)
_NO_WORD = 0


def prepare(name: str, texts: pa.ChunkedArray, labels: Labels | None, language: Language) -> Corpus:
    """Tokenise, join negations to the next word, stem, and set stop words and short words aside."""
    reader = _Reader(language)
    blocks = [reader.count(batch) for batch in _batches(texts)]
    words = list(reader.words)
    width = len(words) * len(_PREFIXES)
    totals = np.zeros(width, np.int64)
    for block in blocks:
        totals += np.bincount(block.indices, minlength=width)
    uses = np.flatnonzero(totals)
    found = [(words[use // len(_PREFIXES)], _PREFIXES[use % len(_PREFIXES)]) for use in uses]
    terms = [language.term(word, prefix) for word, prefix in found]
    written = [f"{prefix} {word}".lstrip() for word, prefix in found]
    ranked = sorted(zip((-totals[uses]).tolist(), written, terms, strict=True), reverse=True)
    commonest = {term: spelling for _, spelling, term in ranked}

    stems, minor = ordered_terms(set(terms))
    column_of = {term: column for column, term in enumerate(stems + minor)}
    columns = np.zeros(width, np.int32)
    columns[uses] = [column_of[term] for term in terms]
    for place, block in enumerate(blocks):
        cells = block.data, columns[block.indices], block.indptr
        block = sparse.csr_array(cells, shape=(block.shape[0], len(column_of)))
        block.sum_duplicates()
        blocks[place] = block.copy()  # Frees the room that the repeats took.
    counts = sparse.vstack(blocks, "csr")
    return Corpus(name, counts, stems + minor, [commonest[s] for s in stems], texts, labels)


def _batches(texts: pa.ChunkedArray) -> Iterator[pa.Array]:
    ends = np.cumsum(pc.binary_length(texts).to_numpy()) // _BATCH_BYTES
    for start, stop in pairwise([0, *(np.flatnonzero(np.diff(ends)) + 1), len(texts)]):
        yield pa.concat_arrays(texts[start:stop].chunks)


class _Reader:
    """Counts uses of words. A use is a word on its own, or after one of the negations."""

    def __init__(self, language: Language) -> None:
        self.words = {"": _NO_WORD}
        self._language = language
        self._tokens: dict[str, int] = {}
        self._negations = {_NO_WORD: 0}

    def count(self, texts: pa.Array) -> sparse.csr_array:
        spaced = pc.ascii_split_whitespace(pc.replace_substring_regex(texts, _MARKUP, " . "))
        coded = spaced.flatten().dictionary_encode()
        pieces = self._pieces(coded.dictionary).take(coded.indices)
        words = pieces.flatten().to_numpy()
        starts = pieces.offsets.to_numpy()[spaced.offsets.to_numpy()]

        negations = np.zeros(len(self.words), np.int8)
        negations[list(self._negations)] = list(self._negations.values())
        own = negations[words]
        before = np.roll(own, 1)
        before[starts[:-1]] = 0
        uses = words * len(_PREFIXES) + before * (own == 0)
        return _counted(uses, starts, words != _NO_WORD, len(self.words) * len(_PREFIXES))

    def _pieces(self, tokens: pa.Array) -> pa.ListArray:
        """The words of each. Punctuation stays as no word, which ends the reach of a negation."""
        parted = pc.utf8_trim_whitespace(pc.replace_substring_regex(tokens, _PUNCTUATION, " . "))
        split = pc.utf8_split_whitespace(parted)
        coded = split.flatten().dictionary_encode()
        distinct = np.fromiter(map(self._word, coded.dictionary.to_pylist()), np.int32)
        return pa.ListArray.from_arrays(split.offsets, distinct[coded.indices.to_numpy()])

    def _word(self, token: str) -> int:
        if (number := self._tokens.get(token)) is None:
            word = self._language.spelling(token)
            number = self._tokens[token] = self.words.setdefault(word, len(self.words))
            if negation := self._language.negation(word):
                self._negations[number] = negation
        return number


def _counted(
    uses: NDArray[np.integer], starts: NDArray[np.integer], kept: NDArray[np.bool_], width: int
) -> sparse.csr_array:
    cells = kept.astype(np.int32), uses.astype(np.int32), starts.astype(np.int32)
    counts = sparse.csr_array(cells, shape=(len(starts) - 1, width))
    counts.eliminate_zeros()
    return counts
