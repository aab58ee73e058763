"""The nearest neighbours in a sliding window.

A squared distance is a sum over features: a number's difference as a share of its range so far,
and 1 for another level. The words of a text add 2 × (1 − cosine) between them.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from rhosweep.compiled.jit import entry_point, inlined
from rhosweep.data_gen.schema import Schema
from rhosweep.learners.learner import (
    Features,
    Labels,
    Member,
    Row,
    Shares,
    Weights,
    as_shares,
    features_of,
    padded,
)
from rhosweep.learners.members.arrays import INDICES, LESSON, MATRIX, REALS, lesson_of
from rhosweep.learners.members.settings import NeighboursSettings

_NUMBER, _LEVEL, _WORD = range(3)
Reals = NDArray[np.float64]


class _Window(NamedTuple):
    """A ring of instances, with a line per feature so that a text visits only its own words."""

    values: Reals
    labels: NDArray[np.int64]
    weights: Reals
    distances: Reals
    kinds: NDArray[np.int64]
    lowest: Reals
    highest: Reals
    nearest: NDArray[np.int64]


_WINDOW = types.NamedTuple((MATRIX, INDICES, REALS, REALS, INDICES, REALS, REALS, INDICES), _Window)


class Neighbours(Member):
    def __init__(self, settings: NeighboursSettings, schema: Schema) -> None:
        self._most_slots, self._learnt = settings.window, 0
        reals, indices, nearest = np.zeros(0), np.zeros(0, int), np.zeros(settings.neighbours, int)
        self._window = _Window(
            np.zeros((0, 0)), indices, reals, reals, indices, reals, reals, nearest
        )
        self.widen(schema)
        _search_and_store()

    def widen(self, schema: Schema) -> None:
        kinds = [
            _WORD if feature.counts_words else _NUMBER if feature.levels is None else _LEVEL
            for feature in schema.features
        ]
        window, self._classes = self._window, len(schema.classes)
        self._window = window._replace(
            values=padded(window.values, (len(kinds), len(window.labels)), math.nan),
            kinds=np.array(kinds, np.int64),
            lowest=padded(window.lowest, [len(kinds)], math.inf),
            highest=padded(window.highest, [len(kinds)], -math.inf),
        )

    def vote_on_row(self, row: Row) -> NDArray[Any]:
        return self._run(features_of(row), None, None, voting=True).ravel()

    def predict_proba(self, features: Features) -> Shares:
        return as_shares(self._run(features, None, None, voting=True))

    def vote_then_learn(self, features: Features, labels: Labels, weights: Weights) -> Shares:
        return as_shares(self._run(features, labels, weights, voting=True))

    def learn(self, features: Features, labels: Labels, weights: Weights = None) -> None:
        self._run(features, labels, weights, voting=False)

    def _run(
        self, features: Features, labels: Labels | None, weights: Weights, voting: bool
    ) -> Reals:
        if labels is not None:
            self._make_room(self._learnt + len(labels))
        votes = np.zeros((len(features), self._classes))
        lesson = lesson_of(features, labels, weights)
        self._learnt = _search_and_store()(*lesson, self._window, self._learnt, voting, votes)
        return votes

    def _make_room(self, instances: int) -> None:
        slots = len(self._window.labels)
        if slots < min(instances, self._most_slots):
            slots = min(max(instances, 2 * slots), self._most_slots)
            grown = {
                name: padded(old, (*old.shape[:-1], slots))
                for name, old in zip(_Window._fields[:4], self._window, strict=False)
            }
            self._window = self._window._replace(**grown)

    def counters(self) -> dict[str, int]:
        return {"model_bytes": sum(array.nbytes for array in self._window)}


@inlined
def _inverse_length(window: _Window, x: Reals) -> float:
    square = 0.0
    for feature in range(len(x)):
        if window.kinds[feature] == _WORD and x[feature] > 0:
            square += x[feature] * x[feature]
    return 1 / math.sqrt(square) if square else 0.0


@inlined
def _measure(window: _Window, x: Reals, held: int) -> None:
    """What `x` lacks is left out. What a neighbour lacks is as far away as can be."""
    distances, inverse_length = window.distances, _inverse_length(window, x)
    for slot in range(held):
        distances[slot] = 0
    for feature in range(len(x)):
        value, kind, line = x[feature], window.kinds[feature], window.values[feature]
        if not abs(value) < math.inf or (kind == _WORD and value <= 0):
            continue
        if kind == _WORD:
            for slot in range(held):
                distances[slot] -= 2 * value * inverse_length * line[slot]
        elif kind == _LEVEL:
            for slot in range(held):
                distances[slot] += line[slot] != value
        elif window.highest[feature] > window.lowest[feature]:
            scale = 1 / (window.highest[feature] - window.lowest[feature])
            for slot in range(held):
                share = (line[slot] - value) * scale
                distances[slot] += share * share if share == share else 1.0


@inlined
def _vote(window: _Window, learnt: int, held: int, votes: Reals) -> None:
    """Of neighbours that are equally near, the newer count."""
    distances, nearest = window.distances, window.nearest
    found, slot, bar = 0, learnt % held, math.inf
    for _ in range(held):
        slot = (slot if slot else held) - 1
        if distances[slot] < bar:
            place = min(found, len(nearest) - 1)
            while place and distances[nearest[place - 1]] > distances[slot]:
                nearest[place], place = nearest[place - 1], place - 1
            nearest[place], found = slot, min(found + 1, len(nearest))
            if found == len(nearest):
                bar = distances[nearest[found - 1]]
    for place in range(found):
        votes[window.labels[nearest[place]]] += window.weights[nearest[place]]


@inlined
def _store(window: _Window, slot: int, x: Reals) -> None:
    inverse_length = _inverse_length(window, x)
    for feature in range(len(x)):
        value = x[feature]
        if window.kinds[feature] == _WORD:
            value = value * inverse_length if value > 0 else 0.0
        elif abs(value) < math.inf:
            window.lowest[feature] = min(window.lowest[feature], value)
            window.highest[feature] = max(window.highest[feature], value)
        else:
            value = math.nan
        window.values[feature, slot] = value


@entry_point(*LESSON, _WINDOW, types.int64, types.boolean, MATRIX)
def _search_and_store(
    features: Features,
    labels: Labels,
    weights: Reals,
    window: _Window,
    learnt: int,
    voting: bool,
    votes: Reals,
) -> int:
    """Return how many instances have then been learnt."""
    for row in range(len(features)):
        held = min(learnt, len(window.labels))
        if voting and held:
            _measure(window, features[row], held)
            _vote(window, learnt, held, votes[row])
        if weights[row] > 0:
            slot = learnt % len(window.labels)
            _store(window, slot, features[row])
            window.labels[slot], window.weights[slot] = labels[row], weights[row]
            learnt += 1
    return learnt
