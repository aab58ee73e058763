"""The bounds of Linear Four Rates, computed where the paper simulates them."""

import functools
import math

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

RATE_CELLS = 100
START = 0.5
_GRID_CELLS = 1024
_FORGOTTEN = 0.001


@functools.lru_cache(maxsize=64)
def lower_bounds(decay: float, level: float) -> NDArray[np.float64]:
    """The `level` quantile of R, a row per number of updates and a column per percent of hits.

    R starts at 0.5, and an update makes it `decay` × R + (1 − `decay`) × hit. The last row holds
    for any more updates. The upper bound at a rate P is one minus the lower bound at 1 − P.

    >>> table = lower_bounds(0.9, 0.01)
    >>> len(table) - 1, round(float(table[-1, 80]), 2), round(float(1 - table[-1, 20]), 2)
    (66, 0.56, 0.97)
    """
    grid, rates = np.linspace(0, 1, _GRID_CELLS + 1), np.linspace(0, 1, RATE_CELLS + 1)
    after_miss, after_hit = _moves_to(decay * grid), _moves_to(decay * grid + 1 - decay)
    mass = np.zeros((len(grid), len(rates)))
    mass[round(START * _GRID_CELLS)] = 1
    table = np.empty((math.ceil(math.log(_FORGOTTEN) / math.log(decay)) + 1, len(rates)))
    for bounds in table:
        quantile = np.count_nonzero(mass.cumsum(axis=0) < level, axis=0)
        bounds[:] = (quantile - 1) / _GRID_CELLS
        mass = after_hit @ (mass * rates) + after_miss @ (mass * (1 - rates))
    return table


def _moves_to(targets: NDArray[np.float64]) -> sparse.csr_array:
    """Takes the mass at each point of the grid to the two neighbours of its target."""
    below = np.minimum(targets * _GRID_CELLS, _GRID_CELLS - 1).astype(np.int64)
    upper_share, points = np.clip(targets * _GRID_CELLS - below, 0, 1), np.arange(len(targets))
    places = np.r_[below, below + 1], np.r_[points, points]
    return sparse.csr_array((np.r_[1 - upper_share, upper_share], places), (len(points),) * 2)
