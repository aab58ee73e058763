"""The arrays that the members' kernels take."""

import numpy as np
from numba import types
from numpy.typing import NDArray

from rhosweep.learners.learner import Features, Labels, Weights

MATRIX, REALS, INDICES = types.float64[:, ::1], types.float64[::1], types.int64[::1]
LESSON = tuple(kind.copy(readonly=True) for kind in (MATRIX, types.int32[::1], REALS))


def lesson_of(
    features: Features, labels: Labels | None, weights: Weights
) -> tuple[Features, Labels, NDArray[np.float64]]:
    """Arguments of the types in `LESSON`. Without labels all weights are 0: nothing is learnt."""
    if labels is None:
        labels, weights = np.zeros(len(features), np.int32), np.zeros(len(features))
    return (
        np.ascontiguousarray(features, np.float64),
        np.ascontiguousarray(labels, np.int32),
        np.ones(len(labels)) if weights is None else np.ascontiguousarray(weights, np.float64),
    )
