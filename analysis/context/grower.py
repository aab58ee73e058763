"""Growing a knowledge tree, on documents packed as bits."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rhosweep.analysis.context.compiled.level import count_documents, count_labels, form_nodes, pack
from rhosweep.analysis.context.corpus import Rows
from rhosweep.analysis.context.indices import candidates

ROOT = -1
_BITS = 64
# The rest decide only the speed.
_SMALL_PACKING = 50_000
_LEAST_SHARES = (1 / 30, 1 / 4, 1, 1)
"""Of a packing's documents, for a node to keep it: with one level left to build, two, and so on."""
_MANY_CANDIDATES = 200
_RARE = 1 / 16


class _Texts:
    """Each document's words and label."""

    def __init__(self, word_sets: sparse.csr_array, labels: Rows) -> None:
        # A window shares its file's stems, of which it may use few.
        self.columns = np.flatnonzero(present := np.bincount(word_sets.indices) > 0)
        self.starts = word_sets.indptr.astype(np.int32)
        self.words = (np.cumsum(present, dtype=np.int32) - 1)[word_sets.indices]
        self.labels = labels.astype(np.int32)
        self.zeros = np.zeros(len(self.columns), np.int64)


class _Packing:
    """Some documents in blocks of `width`, with the blocks and masks of each of their words."""

    def __init__(self, texts: _Texts, documents: Rows, width: int) -> None:
        self.documents, self.width, self.labels = documents, width, texts.labels[documents]
        blocks = -(-len(documents) // width)
        most = (texts.starts[documents + 1] - texts.starts[documents]).sum() + 1
        ends = np.zeros(blocks + 1, np.int32)
        words, masks = np.empty(most, np.int32), np.empty(most, np.int64)
        pack()(texts.starts, texts.words, documents, width, texts.zeros, ends, words, masks)
        cells = masks[: ends[-1]], words[: ends[-1]], ends
        by_word = sparse.csr_array(cells, shape=(blocks, len(texts.columns))).tocsc()
        (present,) = np.nonzero(by_word.indptr[1:] != by_word.indptr[:-1])
        self.columns, self.entries = texts.columns[present], by_word.nnz
        starts = np.append(by_word.indptr[present], by_word.indptr[-1])
        self.words = starts, by_word.indices, by_word.data
        # A block is in at most one node for each of its words, and in the wordless one.
        self.spans = np.column_stack([ends[:-1] + np.arange(blocks), np.zeros(blocks, np.int64)])
        self.members = np.empty((self.entries + blocks, 2), np.int64)

    def node_masks(self) -> tuple[Rows, Rows, Rows]:
        """The nodes last formed, rising, each with a block and its documents there."""
        firsts, lengths = self.spans.T
        blocks = np.repeat(np.arange(len(lengths)), lengths)
        rows = np.arange(len(blocks)) + (firsts + lengths - np.cumsum(lengths))[blocks]
        nodes, masks = self.members[rows].T
        order = np.argsort(nodes, kind="stable")
        return nodes[order], blocks[order], masks[order]


class _Group(NamedTuple):
    """The documents of a node."""

    packing: _Packing
    blocks: Rows
    masks: Rows
    counts: Rows
    """No word of the packing is in more of the documents. 0 for those that are `used`."""
    used: Rows
    """The columns of the node's words and of its ancestors'."""

    @classmethod
    def packed(cls, texts: _Texts, documents: Rows, used: Rows, width: int = _BITS) -> "_Group":
        packing = _Packing(texts, documents, width)
        masks = np.full(len(packing.spans), ~(-1 << width) if width < _BITS else -1)
        if rest := len(documents) % width:
            masks[-1] = ~(-1 << rest)
        counts = np.full(len(packing.columns), len(documents), np.int32)
        counts[np.isin(packing.columns, used)] = 0
        return cls(packing, np.arange(len(masks)), masks, counts, used)

    @property
    def documents(self) -> Rows:
        bits = np.unpackbits(self.masks.astype("<i8").view(np.uint8), bitorder="little")
        rows, places = np.divmod(np.flatnonzero(bits), _BITS)
        return self.packing.documents[self.blocks[rows] * self.packing.width + places]


class Grower:
    """Grows depth first, which holds few packings at a time. Label 0 stands for none.

    In reviews a child has about half of its parent's documents. So the last levels, which are most
    of the work, use an ancestor's packing, and the parent's counts rule out nearly every word.
    """

    def __init__(self, word_sets: sparse.csr_array, labels: Rows, depth: int, least: int) -> None:
        self._texts, self._least = _Texts(word_sets, labels), least
        self._classes = labels.max() + 1
        self._tiers: list[list[tuple[NDArray, NDArray]]] = [[] for _ in range(depth)]
        self._widths = [0] * depth

    def grow(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """A column for each node, and one for each word of a node.

        A node has its parent, level, size, commonest label less 1, and that label's documents.
        A word has its node and its column. Nodes are numbered level by level, so parents rise.
        """
        documents = np.argsort(self._texts.labels, kind="stable").astype(np.int32)
        self._grow(ROOT, 0, _Group.packed(self._texts, documents, np.arange(0)), len(documents))
        firsts, levels = np.cumsum([0, 0, *self._widths]), []
        for depth, tier in enumerate(filter(None, self._tiers)):
            nodes, words = (np.concatenate(part, 1) for part in zip(*tier, strict=True))
            nodes[0] += firsts[depth]
            words[0] += firsts[depth + 1]
            levels.append((nodes, words))
        nodes, words = (np.concatenate(part, 1) for part in zip(*levels, strict=True))
        return nodes, words

    def _grow(self, parent: int, depth: int, group: _Group, size: int) -> None:
        packing, counts = group.packing, group.counts
        within, met = np.zeros((2, len(packing.spans)), np.int64)
        within[group.blocks] = group.masks
        if not count_documents()(*packing.words, within, self._least if depth else 0, counts, met):
            return
        words = candidates(counts)
        if len(words) > _MANY_CANDIDATES and counts[words[0]] < _RARE * size and packing.width > 1:
            # Nearly all nodes would meet in each block of 64, though not in any one document.
            self._grow(parent, depth, self._repacked(group, 1), size)
            return

        table = np.zeros((4, len(words) + 1), np.int64)
        width = form_nodes()(*packing.words, within, words, packing.spans, packing.members, table)
        node_of, sizes = table[0, :-1], table[1, :width]
        first = self._record(parent, depth, packing, sizes, words, node_of)
        if depth + 1 == len(self._tiers):
            return
        nodes, blocks, masks = packing.node_masks()
        ends = np.searchsorted(nodes, np.arange(width + 1)).tolist()
        fewest = _LEAST_SHARES[len(self._tiers) - depth - 2] * len(packing.documents)
        for node in np.flatnonzero(sizes >= self._least).tolist():
            own, span = words[node_of == node], slice(ends[node], ends[node + 1])
            used = np.concatenate([group.used, packing.columns[own]])
            child = _Group(packing, blocks[span], masks[span], counts.copy(), used)
            child.counts[own] = 0
            if sizes[node] < fewest and packing.entries > _SMALL_PACKING:
                child = self._repacked(child, _BITS)
            self._grow(first + node, depth + 1, child, sizes[node])

    def _repacked(self, group: _Group, width: int) -> _Group:
        return _Group.packed(self._texts, group.documents, group.used, width)

    def _record(
        self, parent: int, depth: int, packing: _Packing, sizes: Rows, words: Rows, node_of: Rows
    ) -> int:
        """Keep the nodes last formed, and return the first one's number in its level."""
        first, width = self._widths[depth], len(sizes)
        self._widths[depth] += width
        nodes = np.zeros((5, width), np.int32)
        nodes[0], nodes[1], nodes[2], nodes[3] = parent, depth + 1, sizes, -1
        if self._classes > 1:
            tally = np.zeros((width, self._classes), np.int64)
            count_labels()(packing.spans, packing.members, packing.labels, packing.width, tally)
            nodes[3], nodes[4] = tally[:, 1:].argmax(axis=1), tally[:, 1:].max(axis=1)
        order = node_of.argsort(kind="stable")
        owned = np.array([node_of[order] + first, packing.columns[words[order]]], np.int32)
        self._tiers[depth].append((nodes, owned))
        return first
