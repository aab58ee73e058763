"""The Tree Similarity Index, and the words behind it."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rhosweep.analysis.context.corpus import Corpus, Rows

Words = dict[str, str]
"""Stems and their spellings."""


def candidates(counts: NDArray[np.integer]) -> Rows:
    """The words in over half as many documents as the top word: commonest first, then by number."""
    found = np.flatnonzero(counts > counts.max(initial=0) // 2)
    return found[np.argsort(-counts[found], kind="stable")]


def first_level(word_sets: sparse.csr_array) -> Rows:
    """The words of a tree's first level. Each candidate gets into some node, so none is built."""
    return candidates(np.bincount(word_sets.indices))


def first_words(corpus: Corpus) -> Words:
    return words_of(corpus, first_level(corpus.word_sets))


def words_of(corpus: Corpus, columns: Rows) -> Words:
    return {corpus.terms[column]: corpus.spellings[column] for column in columns.tolist()}


def similarity(train: Sequence[Collection], new: Sequence[Collection]) -> float | None:
    """The share of the new tree's words that the training tree has at the same level.

    Levels weigh 1, 1/2, 1/3 and so on. Those at which the new tree has no words do not count.
    """
    shares = {
        level: sum(word in known for word in words) / len(words)
        for level, (known, words) in enumerate(zip(train, new, strict=True), 1)
        if len(words)
    }
    total = sum(1 / level for level in shares)
    return sum(share / level for level, share in shares.items()) / total if shares else None
