"""Breiman's random forest, fitted to the first rows of a window to predict the rest.

The window forest fits one every few dozen instances, and scikit-learn spends most of such a small
fit on setting up each tree. No tree is stored: the rows to predict go down it as it grows.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import typeof, types
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from rhosweep.compiled.jit import entry_point, inlined, kernel

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

_NO_SPLIT = -1
_WORD_BITS = 64
_ONE, _HALF_WORD = np.uint64(1), np.uint64(32)
# Knuth's generator for MMIX, of which only the high half is used.
_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)


class _Work(NamedTuple):
    columns: Floats
    """By feature and row."""
    labels: Ints
    """Of the rows to learn from, which come first."""
    order: Ints
    """By feature, those rows in order of value."""
    places: Ints
    """By feature and row, the place in `order`."""
    votes: Floats
    """By row to predict and class."""
    weights: Ints
    """How often the tree's sample has each row."""
    rows: Ints
    """The sample's rows and then those to predict. A node has a stretch of each."""
    pending: Ints
    """The nodes still to grow: the ends of both stretches, and the depth."""
    counts: Ints
    left_counts: Ints
    candidates: Ints
    marks: NDArray[np.uint64]
    random: NDArray[np.uint64]


def held_out_shares(
    features: Floats, labels: NDArray, trees: int, max_depth: int, min_leaf: int, seed: int
) -> Floats:
    """Each class's probability for the rows of `features` that come after those of `labels`.

    Labels count from 0. A missing value is lower than all others.
    """
    work = _prepared(features, labels, max_depth, seed)
    vote()(work, trees, max_depth, min_leaf)
    return work.votes / trees


def _prepared(features: Floats, labels: NDArray, max_depth: int, seed: int) -> _Work:
    (rows, width), learnt, classes = features.shape, len(labels), labels.max() + 1
    lowest = np.finfo(np.float64).min
    columns = np.ascontiguousarray(np.where(np.isfinite(features), features, lowest).T)
    order = columns[:, :learnt].argsort(axis=1)
    places = np.empty_like(order)
    places[np.arange(width)[:, None], order] = np.arange(learnt)
    return _Work(
        columns=columns,
        labels=labels.astype(np.int64),
        order=order,
        places=places,
        votes=np.zeros((rows - learnt, classes)),
        weights=np.empty(learnt, np.int64),
        rows=np.empty(rows, np.int64),
        pending=np.empty((max_depth + 1, 5), np.int64),
        counts=np.empty(classes, np.int64),
        left_counts=np.empty(classes, np.int64),
        candidates=np.arange(width),
        marks=np.zeros(learnt // _WORD_BITS + 1, np.uint64),
        random=np.array([seed], np.uint64),
    )


@inlined
def _random_below(work: _Work, limit: int) -> np.int64:
    work.random[0] = work.random[0] * _MULTIPLIER + _INCREMENT
    return np.int64(((work.random[0] >> _HALF_WORD) * np.uint64(limit)) >> _HALF_WORD)


@inlined
def _lowest_bit(bits: np.uint64) -> int:
    return np.int64(trailing_zeros(bits))  # type: ignore[call-arg, return-value]


@inlined
def _clear(counts: Ints) -> None:
    for at in range(len(counts)):
        counts[at] = 0


@inlined
def _draw_sample(work: _Work) -> int:
    """Draw with replacement. Return how many distinct rows came up."""
    learnt, distinct = len(work.labels), 0
    _clear(work.weights)
    for _ in range(learnt):
        work.weights[_random_below(work, learnt)] += 1
    for row in range(learnt):
        work.rows[distinct] = row
        distinct += work.weights[row] > 0
    return distinct


@inlined
def _count_classes(work: _Work, start: int, stop: int) -> tuple[int, int]:
    """Fill `counts`. Return their sum, and the sum of their squares."""
    _clear(work.counts)
    for at in range(start, stop):
        work.counts[work.labels[work.rows[at]]] += work.weights[work.rows[at]]
    total, squares = 0, 0
    for label in range(len(work.counts)):
        total, squares = total + work.counts[label], squares + work.counts[label] ** 2
    return total, squares


@inlined
def _best_cut(
    work: _Work, feature: int, start: int, stop: int, total: int, squares: int, min_leaf: int
) -> tuple[float, float]:
    """Purity and threshold of the cut with least Gini impurity. Purity is 0 if there is no cut."""
    # Marking each row's place in the window's order sorts the node's rows without a comparison.
    for at in range(start, stop):
        place = np.uint64(work.places[feature, work.rows[at]])
        work.marks[place // np.uint64(_WORD_BITS)] |= _ONE << place % np.uint64(_WORD_BITS)
    _clear(work.left_counts)
    left_rows, left_total, left_squares, right_squares = 0, 0, 0, squares
    best, below, above, previous = 0.0, 0.0, 0.0, 0.0
    for word in range(len(work.marks)):
        bits, work.marks[word] = work.marks[word], 0
        while bits:
            row = work.order[feature, word * _WORD_BITS + _lowest_bit(bits)]
            bits &= bits - _ONE
            value, label, weight = work.columns[feature, row], work.labels[row], work.weights[row]
            if min_leaf <= left_rows <= stop - start - min_leaf and value > previous:
                purity = left_squares / left_total + right_squares / (total - left_total)
                if purity > best:
                    best, below, above = purity, previous, value
            left = work.left_counts[label]
            left_squares += weight * (2 * left + weight)
            right_squares -= weight * (2 * (work.counts[label] - left) - weight)
            work.left_counts[label] = left + weight
            left_rows, left_total, previous = left_rows + 1, left_total + weight, value
    middle = below / 2 + above / 2
    return best, middle if middle < above else below


@inlined
def _best_split(
    work: _Work, start: int, stop: int, total: int, squares: int, min_leaf: int
) -> tuple[int, float]:
    """Of a random root of the features, or of more until one of them can be cut."""
    candidates, best, split = work.candidates, 0.0, (_NO_SPLIT, 0.0)
    for tried in range(len(candidates)):
        if best and tried >= int(math.sqrt(len(candidates))):
            break
        drawn = tried + _random_below(work, len(candidates) - tried)
        candidates[tried], candidates[drawn] = candidates[drawn], candidates[tried]
        feature = candidates[tried]
        purity, threshold = _best_cut(work, feature, start, stop, total, squares, min_leaf)
        if purity > best:
            best, split = purity, (feature, threshold)
    return split


@inlined
def _partition(work: _Work, start: int, stop: int, feature: int, threshold: float) -> int:
    """Put the rows that go left first. Return where the others start."""
    rows, middle = work.rows, start
    for at in range(start, stop):
        row = rows[at]
        rows[at], rows[middle] = rows[middle], row
        middle += work.columns[feature, row] <= threshold
    return middle


@inlined
def _push(work: _Work, waiting: int, node: tuple[int, int, int, int, int]) -> int:
    """A node with nothing to predict is not worth growing."""
    for field in range(len(node)):
        work.pending[waiting, field] = node[field]
    return waiting + (node[2] < node[3])


@kernel
def _grow_and_vote(work: _Work, max_depth: int, min_leaf: int) -> None:
    learnt = len(work.labels)
    waiting = _push(work, 0, (0, _draw_sample(work), learnt, len(work.rows), 0))
    while waiting:
        waiting -= 1
        start, stop, first, end, depth = work.pending[waiting]
        total, squares = _count_classes(work, start, stop)
        feature, threshold = _NO_SPLIT, 0.0
        if depth < max_depth and stop - start >= 2 * min_leaf and squares < total**2:
            feature, threshold = _best_split(work, start, stop, total, squares, min_leaf)
        if feature == _NO_SPLIT:
            for at in range(first, end):
                for label in range(len(work.counts)):
                    work.votes[work.rows[at] - learnt, label] += work.counts[label] / total
        else:
            cut = _partition(work, start, stop, feature, threshold)
            middle = _partition(work, first, end, feature, threshold)
            waiting = _push(work, waiting, (start, cut, first, middle, depth + 1))
            waiting = _push(work, waiting, (cut, stop, middle, end, depth + 1))


@entry_point(typeof(_prepared(np.zeros((3, 2)), np.zeros(2, int), 1, 0)), *[types.int64] * 3)
def vote(work: _Work, trees: int, max_depth: int, min_leaf: int) -> None:
    """Add each tree's class shares to `votes`."""
    for row in range(len(work.rows)):
        work.rows[row] = row
    for _ in range(trees):
        _grow_and_vote(work, max_depth, min_leaf)
