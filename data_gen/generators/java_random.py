"""The generator that java.util.Random specifies, which replaying MOA's streams needs.

A state is an array of one word, of which the low 48 bits count.
"""

import numpy as np
from numba import types
from numpy.typing import NDArray

from rhosweep.compiled.jit import entry_point, inlined
from rhosweep.data_gen.seeds import java_seed

State = NDArray[np.uint64]
STATE = types.uint64[::1]
REALS = types.float64[::1]
INTEGERS = types.int32[::1]
MATRIX = types.float64[:, ::1]

_MULTIPLIER = np.uint64(0x5DEECE66D)
_INCREMENT = np.uint64(11)


def seeded(seed: int) -> State:
    """The state from which the draws of `seed` start."""
    return np.array([java_seed(seed)], np.uint64) ^ _MULTIPLIER


@inlined
def _bits(random: State, count: int) -> np.uint32:
    random[0] = random[0] * _MULTIPLIER + _INCREMENT
    return np.uint32((random[0] << np.uint64(16)) >> np.uint64(64 - count))


@inlined
def uniform(random: State) -> float:
    """Uniform on [0, 1)."""
    high = np.int64(_bits(random, 26))
    return float((high << 27) + np.int64(_bits(random, 27))) * 2.0**-53


@inlined
def below(random: State, limit: int) -> int:
    """Uniform on 0 … limit − 1."""
    while True:
        bits = _bits(random, 31)
        if limit & (limit - 1) == 0:
            return int(limit * np.int64(bits) >> 31)
        value = np.int64(bits % np.uint32(limit))
        if np.int64(bits) - value + limit <= 2**31:
            return int(value)


@inlined
def happens(random: State, chance: float) -> bool:
    """True with probability `chance`. MOA knows whole percentages only, and draws them so."""
    percent = np.rint(chance * 100)
    if percent / 100 == chance:
        return bool(below(random, 100) < percent)
    return uniform(random) < chance


@inlined
def normal(random: State, spare: NDArray[np.float64]) -> float:
    """Standard normal. They come in pairs: `spare[0]` holds the second, or NaN."""
    held, spare[0] = spare[0], np.nan
    if not np.isnan(held):
        return float(held)
    while True:
        first = 2 * uniform(random) - 1
        second = 2 * uniform(random) - 1
        square = first * first + second * second
        if 0 < square < 1:
            scale = np.sqrt(-2 * np.log(square) / square)
            spare[0] = second * scale
            return float(first * scale)


@entry_point(STATE, REALS)
def _fill_uniform(random: State, values: NDArray[np.float64]) -> None:
    for index in range(len(values)):
        values[index] = uniform(random)


@entry_point(STATE, types.int64)
def _draw_below(random: State, limit: int) -> int:
    return below(random, limit)


class JavaRandom:
    """The same draws for Python code."""

    def __init__(self, seed: int) -> None:
        self.state = seeded(seed)
        self._fill_uniform = _fill_uniform()

    def uniforms(self, count: int) -> NDArray[np.float64]:
        values = np.empty(count)
        self._fill_uniform(self.state, values)
        return values

    def uniform(self) -> float:
        return float(self.uniforms(1)[0])

    def below(self, limit: int) -> int:
        return _draw_below()(self.state, limit)
