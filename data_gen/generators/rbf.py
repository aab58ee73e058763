"""The random radial basis function generator."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from rhosweep.compiled.jit import entry_point, inlined, kernel
from rhosweep.data_gen.generators.base import Features, Fill, Labels
from rhosweep.data_gen.generators.java_random import (
    INTEGERS,
    MATRIX,
    REALS,
    STATE,
    JavaRandom,
    State,
    normal,
    seeded,
    uniform,
)
from rhosweep.data_gen.generators.settings import RbfSettings

Reals = NDArray[np.float64]


class Centroids(NamedTuple):
    coordinates: Reals
    """One centroid after the other, so that a single vector loop moves them all."""
    steps: Reals
    """What is added to the first coordinates before each instance."""
    spreads: Reals
    cumulative_weights: Reals
    labels: Labels


_CENTROIDS = types.NamedTuple([REALS, REALS, REALS, REALS, INTEGERS], Centroids)


def start(settings: RbfSettings, seed: int) -> Fill:
    return partial(_fill_rbf(), seeded(seed), np.array([np.nan]), _draw_centroids(settings))


def _draw_centroids(settings: RbfSettings) -> Centroids:
    random = JavaRandom(settings.model_seed)
    count = settings.centroids
    centres = np.empty((count, settings.features))
    labels, spreads, weights = np.empty(count, np.int32), np.empty(count), np.empty(count)
    for index in range(count):
        centres[index] = random.uniforms(settings.features)
        labels[index] = random.below(settings.classes)
        spreads[index], weights[index] = random.uniforms(2)
    return Centroids(centres.ravel(), _draw_steps(settings), spreads, weights.cumsum(), labels)


def _draw_steps(settings: RbfSettings) -> Reals:
    asked = settings.drifting_centroids
    moving = 0 if not settings.speed else settings.centroids if asked is None else asked
    directions = JavaRandom(settings.model_seed).uniforms(moving * settings.features)
    directions = directions.reshape(moving, settings.features)
    # cumsum adds from left to right and so rounds as MOA does; sum does not.
    lengths = np.sqrt((directions * directions).cumsum(axis=1)[:, -1:])
    return (directions / lengths * settings.speed).ravel()


@kernel
def _move(coordinates: Reals, steps: Reals) -> None:
    """Take one step, bouncing off the walls of the unit cube."""
    outside = 0
    for index in range(len(steps)):
        coordinates[index] += steps[index]
        outside += (coordinates[index] < 0) | (coordinates[index] > 1)
    if not outside:  # Bounces are rare, and kept out of the vector loop above.
        return
    for index in range(len(steps)):
        if not 0 <= coordinates[index] <= 1:
            coordinates[index] = coordinates[index] > 1
            steps[index] = -steps[index]


@inlined
def _choose(random: State, cumulative_weights: Reals) -> int:
    """An index drawn by weight: a bisection with no branch to mispredict."""
    drawn = uniform(random) * cumulative_weights[-1]
    first, count = 0, len(cumulative_weights)
    while count > 1:
        half = count >> 1
        first += half * (cumulative_weights[first + half - 1] <= drawn)
        count -= half
    return first


@entry_point(STATE, REALS, _CENTROIDS, MATRIX, INTEGERS)
def _fill_rbf(
    random: State, spare: Reals, centroids: Centroids, features: Features, labels: Labels
) -> None:
    for row in range(len(labels)):
        x = features[row]
        _move(centroids.coordinates, centroids.steps)
        chosen = _choose(random, centroids.cumulative_weights)
        square = 0.0
        for column in range(len(x)):
            x[column] = 2 * uniform(random) - 1
            square += x[column] * x[column]
        scale = normal(random, spare) * centroids.spreads[chosen] / np.sqrt(square)
        for column in range(len(x)):
            x[column] = centroids.coordinates[chosen * len(x) + column] + x[column] * scale
        labels[row] = centroids.labels[chosen]
