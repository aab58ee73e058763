"""The Hierarchical Knowledge Tree. It may have millions of nodes, so it is kept as arrays."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rhosweep.analysis.context.corpus import Corpus, Rows
from rhosweep.analysis.context.grower import ROOT, Grower
from rhosweep.analysis.context.indices import Words, words_of
from rhosweep.analysis.context.settings import DEEPEST
from rhosweep.errors import InputError, unknown

LEAST_DOCUMENTS = 10
"""For a node to have children, and to be influential."""
LEAST_PURITY = 0.9
MOST_NODES = 20_000_000
_WORK_UNASKED = 2.5e9
"""Words in the documents of one level's parents. It takes a few seconds."""
_WORK_OF_A_PARENT, _WORK_OF_A_NODE = 20_000, 1_000
_PASSES_UNASKED = 1_000
"""Over a large collection's words, so that its tree is as deep as a small one's."""

Score = Literal["coverage", "purity"]


class Tree:
    """Nodes of words that share documents, each above the tree of those documents' other words.

    `documents`, `purity` and the like are attributes of each `Node`.
    """

    def __init__(self, corpus: Corpus, depth: int, least_documents: int = LEAST_DOCUMENTS) -> None:
        self.corpus, self.depth, self._least = corpus, depth, least_documents
        labels = np.full(len(corpus), "") if corpus.labels is None else corpus.labels.astype(str)
        names, codes = np.unique(np.append(labels, ""), return_inverse=True)
        self.classes: list[str] = names.tolist()[1:]
        grower = Grower(corpus.word_sets, codes[:-1], depth, least_documents)
        self._nodes, self._words = grower.grow()
        self._parent, self._level, self._size, self._label, self._majority = self._nodes

    @classmethod
    def grown(cls, corpus: Corpus, depth: int | None) -> Tree:
        """With no `depth`, as deep as is quick. Each level tells what the next would cost."""
        tree, all_words = cls(corpus, 1), corpus.word_sets.nnz
        affordable = max(_WORK_UNASKED, _PASSES_UNASKED * all_words)
        while tree.depth < (depth or DEEPEST):
            last = tree._level == tree.depth
            parents = tree._size[last & (tree._size >= tree._least)]
            nodes = len(parents) * last.sum() / max(1, len(np.unique(tree._parent[last])))
            work = parents.sum(dtype=float) * all_words / len(corpus)
            work += _WORK_OF_A_PARENT * len(parents) + _WORK_OF_A_NODE * nodes
            if depth is None and (work > affordable or nodes > MOST_NODES):
                break
            if nodes > MOST_NODES:
                cause = f"would have about {nodes:,.0f} nodes, over the limit of {MOST_NODES:,}"
                raise InputError(
                    f"level {tree.depth + 1} of {corpus.name} {cause}; lower the depth"
                )
            tree = cls(corpus, tree.depth + 1)
        return tree

    def __len__(self) -> int:
        return len(self._parent)

    @property
    def nodes(self) -> list[Node]:
        """Those of the first level."""
        return self._children(ROOT)

    def words_at(self, level: int) -> Words:
        nodes, words = self._words
        return words_of(self.corpus, np.unique(words[self._level[nodes] == level]))

    def influential(self, label: str, by: Score = "coverage") -> Iterator[Node]:
        """The nodes in which over 90% of the documents have this label, best first."""
        if by not in ("coverage", "purity"):
            raise unknown("score", by, ("coverage", "purity"))
        if label not in self.classes:
            raise unknown("class", str(label), self.classes)
        pure = (self._majority > LEAST_PURITY * self._size) & (self._size >= self._least)
        found = np.flatnonzero(pure & (self._label == self.classes.index(label)))
        majority = self._majority[found]
        keys = [-majority / self._size[found], -majority]
        for index in found[np.lexsort(keys if by == "coverage" else keys[::-1])]:
            yield Node(self, int(index))

    def _children(self, parent: int) -> list[Node]:
        return [Node(self, index) for index in _span(self._parent, parent)]


@dataclass(frozen=True)
class Node:
    """Words that occur together, and the documents that have any of them."""

    tree: Tree
    index: int

    def __repr__(self) -> str:
        return f"Node({self.words}, level={self.level}, size={self.size})"

    @property
    def words(self) -> list[str]:
        """None in the node of the documents that its siblings leave uncovered."""
        return list(words_of(self.tree.corpus, self._columns).values())

    @property
    def stems(self) -> list[str]:
        return list(words_of(self.tree.corpus, self._columns))

    @property
    def level(self) -> int:
        return int(self.tree._level[self.index])

    @property
    def size(self) -> int:
        return int(self.tree._size[self.index])

    @property
    def parent(self) -> Node | None:
        parent = int(self.tree._parent[self.index])
        return None if parent == ROOT else Node(self.tree, parent)

    @property
    def children(self) -> list[Node]:
        return self.tree._children(self.index)

    @property
    def path(self) -> list[Node]:
        """From the first level down to this node."""
        return [*(self.parent.path if self.parent else []), self]

    @property
    def documents(self) -> Rows:
        """Their places in the collection, from 0."""
        parent, sets = self.parent, self.tree.corpus.word_sets
        among = parent.documents if parent else np.arange(sets.shape[0])
        siblings = parent.children if parent else self.tree.nodes
        columns = np.concatenate([n._columns for n in ([self] if self.stems else siblings)])
        covered = np.diff(sets[among][:, columns].indptr) > 0
        return among[covered if self.stems else ~covered]

    @property
    def label(self) -> str | None:
        """The commonest among its documents."""
        return self.tree.classes[self.tree._label[self.index]] if self.purity else None

    @property
    def purity(self) -> float:
        """The share of its documents that have `label`."""
        return int(self.tree._majority[self.index]) / self.size

    @property
    def coverage(self) -> float:
        """Its documents with `label`, as a share of the whole collection."""
        return int(self.tree._majority[self.index]) / len(self.tree.corpus)

    @property
    def is_influential(self) -> bool:
        return self.purity > LEAST_PURITY and self.size >= self.tree._least

    @property
    def _columns(self) -> Rows:
        nodes, words = self.tree._words
        span = _span(nodes, self.index)
        return words[span.start : span.stop]


def _span(rising: Rows, value: int) -> range:
    # Given another type, numpy would convert the whole array.
    return range(*np.searchsorted(rising, np.array([value, value + 1], rising.dtype)))
