"""Building one level of a knowledge tree."""

from typing import NamedTuple

import numpy as np

from rhosweep.analysis.context.compiled.level import count_documents, form_nodes, list_holders
from rhosweep.analysis.context.corpus import Corpus, Rows
from rhosweep.analysis.context.indices import candidates


class Level(NamedTuple):
    """The children of one node."""

    words: Rows
    word_nodes: Rows
    members: Rows
    member_nodes: Rows
    """The node of each of `members`, among which a document occurs once for each of its nodes."""
    sizes: Rows


class Grower:
    """Builds levels, in working memory that each leaves as it found it."""

    def __init__(self, corpus: Corpus) -> None:
        sets = corpus.word_sets
        # A window shares its file's stems, of which it may use few.
        self._columns = np.flatnonzero(present := np.bincount(sets.indices) > 0)
        self._starts = sets.indptr.astype(np.int64)
        self._words = (np.cumsum(present, dtype=np.int32) - 1)[sets.indices]
        self._compact = np.cumsum(present) - 1
        self._used = np.zeros(len(self._columns), bool)
        self._places = np.full(len(self._columns), -1, np.int64)
        self._memberships = np.empty_like(self._words)
        self._filled = np.zeros(len(corpus), np.int32)

    def level(self, documents: Rows, used: Rows, least: int) -> Level | None:
        """None if fewer than `least` of the documents have a word that is not among `used`."""
        used, counts = self._compact[used], np.zeros(len(self._used), np.int32)
        self._used[used] = True
        nonempty = count_documents()(self._starts, self._words, documents, self._used, counts)
        self._used[used], counts[used] = False, 0
        if nonempty < least:
            return None

        words = candidates(counts)
        bounds = np.zeros(len(words) + 1, np.int64)
        np.cumsum(counts[words], out=bounds[1:])
        holders = np.empty(bounds[-1], np.int32)
        self._places[words] = bounds[:-1]
        list_holders()(self._starts, self._words, documents, self._places, holders)
        self._places[words] = -1

        table, added = np.zeros((4, len(words)), np.int64), np.ones(len(holders), bool)
        workspace = self._starts, self._memberships, self._filled
        nodes = form_nodes()(*workspace, bounds, holders, table, added)
        uncovered = documents[self._filled[documents] == 0]
        self._filled[documents] = 0

        sizes = table[1, :nodes]
        member_nodes = np.repeat(table[0], counts[words])[added]
        return Level(
            self._columns[words],
            table[0],
            np.concatenate([holders[added], uncovered]),
            np.concatenate([member_nodes, np.full(len(uncovered), nodes)]),
            np.append(sizes, len(uncovered)) if len(uncovered) else sizes,
        )
