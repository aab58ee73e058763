"""Which attributes changed when a drift was signalled. That is association, and no cause."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from rhosweep.data_gen.schema import Feature
from rhosweep.learners.ensembles.block.preparation import commonest
from rhosweep.learners.learner import EventKind, Features, Labels, padded

OFFSETS = (-10, -5, 0, 5, 10)
"""The blocks that are tabulated, counted from the drift's."""
_MOST_DRIFTS = 100
_BINS = 10
_LEADERS = 3
"""Attributes that each measure adds to a drift's table."""


class Block(NamedTuple):
    features: Features
    """Before imputing."""
    labels: Labels
    accuracy: float

    def missing(self) -> NDArray[np.intp]:
        return np.isnan(self.features).sum(axis=0)


class Attribution:
    """`drifts` describes the first hundred, as JSON. None stands for a block beyond the stream."""

    def __init__(self) -> None:
        self.features: tuple[Feature, ...] = ()
        self._blocks: deque[Block] = deque(maxlen=1 - OFFSETS[0])
        self._count = 0
        self._followed: dict[int, dict[str, Any]] = {}
        self.drifts: list[dict[str, Any]] = []

    def add(self, block: Block, drift: tuple[int, EventKind] | None) -> None:
        """The next whole block, with the index and pace of a drift in it."""
        self._blocks.append(block)
        if self._blocks[0].features.shape[1] < (width := len(self.features)):
            for place, old in enumerate(list(self._blocks)):
                wider = padded(old.features, (len(old.labels), width), np.nan)
                self._blocks[place] = old._replace(features=wider)
        self._count += 1
        if drift and len(self.drifts) < _MOST_DRIFTS:
            self.drifts.append(self._described(*drift))
            self._followed[self._count] = self.drifts[-1]
            for place, offset in enumerate(OFFSETS):
                if 0 < -offset < len(self._blocks):
                    _tabulate(self.drifts[-1], place, self._blocks[offset - 1])
        for place, offset in enumerate(OFFSETS):
            if offset >= 0 and (followed := self._followed.get(self._count - offset)):
                _tabulate(followed, place, block)

    def _described(self, index: int, pace: EventKind) -> dict[str, Any]:
        features = np.concatenate([block.features for block in self._blocks])
        labels = np.concatenate([block.labels for block in self._blocks])
        earlier = len(labels) - len(self._blocks[-1].labels)
        bins = [
            _binned(values, earlier, feature.levels is not None)
            for values, feature in zip(features.T, self.features, strict=True)
        ]
        gains = np.array([information_gain(own, labels) for own in bins])
        divergences = np.array([divergence(own[:earlier], own[earlier:]) for own in bins])
        leaders = {
            int(column)
            for measure in (gains, divergences, self._blocks[-1].missing())
            for column in np.argsort(-measure, kind="stable")[:_LEADERS]
            if measure[column] > 0
        }
        attributes = [
            {
                "name": self.features[column].name,
                "column": column,
                "divergence": float(divergences[column]),
                "gain": float(gains[column]),
                "gain_rank": int(np.sum(gains > gains[column])) + 1,
                "missing": [None] * len(OFFSETS),
            }
            for column in sorted(leaders, key=lambda column: (-divergences[column], column))
        ]
        return {
            "index": index,
            "pace": pace.name.lower(),
            "accuracy": [None] * len(OFFSETS),
            "attributes": attributes,
        }


def _tabulate(drift: dict[str, Any], place: int, block: Block) -> None:
    drift["accuracy"][place], missing = block.accuracy, block.missing()
    for attribute in drift["attributes"]:
        attribute["missing"][place] = int(missing[attribute["column"]])


def _binned(values: NDArray[np.float64], earlier: int, nominal: bool) -> NDArray[np.intp]:
    """Ten bins drawn from the `earlier` values, and one more for those that are missing."""
    known = values[:earlier][~np.isnan(values[:earlier])]
    if nominal:
        levels = commonest(known, _BINS - 1)  # The others share bin 0.
        bins = (values[:, None] == levels) @ np.arange(1, len(levels) + 1)
    else:
        edges = np.sort(known)[len(known) * np.arange(1, _BINS) // _BINS] if len(known) else known
        bins = np.searchsorted(edges, values)
    return np.where(np.isnan(values), _BINS, bins)


def information_gain(bins: NDArray[np.intp], labels: NDArray[np.integer]) -> float:
    """In bits.

    >>> information_gain(np.array([0, 0, 1, 1]), np.array([1, 1, 0, 0]))
    1.0
    """
    joint = bins + (_BINS + 1) * labels.astype(np.intp)
    bits = [_bits(np.bincount(codes)) for codes in (bins, labels, joint)]
    return round(float(bits[0] + bits[1] - bits[2]), 12) + 0


def divergence(first: NDArray[np.intp], second: NDArray[np.intp]) -> float:
    """Jensen and Shannon's, from 0 for equal shares of the bins to 1 for none in common."""
    shares = [np.bincount(bins, minlength=_BINS + 1) / len(bins) for bins in (first, second)]
    apart = (_bits(shares[0]) + _bits(shares[1])) / 2
    return round(_bits(shares[0] + shares[1]) - apart, 12) + 0


def _bits(counts: NDArray[Any]) -> float:
    return float(entr(counts / counts.sum()).sum() / np.log(2))
