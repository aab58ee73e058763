"""The rotating hyperplane generator."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from rhosweep.compiled.jit import entry_point
from rhosweep.data_gen.generators.base import Features, Fill, Labels
from rhosweep.data_gen.generators.java_random import (
    INTEGERS,
    MATRIX,
    REALS,
    STATE,
    JavaRandom,
    State,
    happens,
    uniform,
)
from rhosweep.data_gen.generators.settings import HyperplaneSettings


class Plane(NamedTuple):
    weights: NDArray[np.float64]
    steps: NDArray[np.float64]
    """What is added to the first weights after each instance."""
    reversal: float


_PLANE = types.NamedTuple([REALS, REALS, types.float64], Plane)


def start(settings: HyperplaneSettings, seed: int) -> Fill:
    weights = JavaRandom(settings.model_seed).uniforms(settings.features)
    plane = Plane(weights, np.full(settings.drifting_features, settings.speed), settings.reversal)
    random = JavaRandom(seed)
    random.uniforms(settings.features)  # MOA spends these draws on the weights.
    return partial(_fill_hyperplane(), random.state, plane, settings.noise)


@entry_point(STATE, _PLANE, types.float64, MATRIX, INTEGERS)
def _fill_hyperplane(
    random: State, plane: Plane, noise: float, features: Features, labels: Labels
) -> None:
    weights, steps, reversal = plane
    for row in range(len(labels)):
        x = features[row]
        height = total = 0.0
        for column in range(len(x)):
            x[column] = uniform(random)
            height += weights[column] * x[column]
            total += weights[column]
        labels[row] = (height >= total / 2) != happens(random, noise)
        for column in range(len(steps)):
            weights[column] += steps[column]
            steps[column] *= 1 - 2 * happens(random, reversal)
