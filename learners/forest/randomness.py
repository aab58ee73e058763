"""SplitMix64 random numbers, and Poisson weights by table look-up."""

import math

import numpy as np
from numpy.typing import NDArray

from rhosweep.compiled.jit import inlined
from rhosweep.compiled.memory import ints_at, longs_at
from rhosweep.learners.forest.layout import View

_STEP = np.uint64(0x9E3779B97F4A7C15)
_BITS = 53
_GUIDE_BITS = 10

ALWAYS_ONE = 1, np.array([2**_BITS], np.int64), np.zeros(2**_GUIDE_BITS, np.int32)
"""In place of `poisson_tables`."""


@inlined
def _scramble(state: np.uint64) -> int:
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((state ^ (state >> np.uint64(31))) >> np.uint64(64 - _BITS))  # type: ignore[return-value]


@inlined
def next_uniform(tree: View) -> float:
    tree.random += _STEP
    return _scramble(tree.random) * 0.5**_BITS


@inlined
def poisson_weight(rules: View, seed: np.uint64, position: int) -> int:
    """The weight of the stream's instance `position`. It depends on nothing drawn before."""
    draw = _scramble(seed + np.uint64(position) * _STEP)
    index = np.int64(ints_at(rules.poisson_guide)[draw >> (_BITS - _GUIDE_BITS)])
    while draw >= longs_at(rules.poisson_bounds)[index]:
        index += 1
    return rules.poisson_lowest + index


def poisson_tables(mean: float) -> tuple[int, NDArray[np.int64], NDArray[np.int32]]:
    """The lowest weight, the CDF from there on in units of a draw, and where to start in it."""
    reach = 10 * math.sqrt(mean) + 20
    weights = range(max(0, int(mean - reach)), int(mean + reach))
    cdf = np.cumsum([math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) for k in weights])
    bounds = (cdf / cdf[-1] * 2**_BITS).astype(np.int64)
    starts = np.arange(2**_GUIDE_BITS, dtype=np.int64) << (_BITS - _GUIDE_BITS)
    return weights.start, bounds, np.searchsorted(bounds, starts, side="right").astype(np.int32)
