"""The LED generator."""

from functools import partial

import numpy as np
from numba import types

from rhosweep.compiled.jit import entry_point
from rhosweep.data_gen.generators.base import Features, Fill, Labels
from rhosweep.data_gen.generators.java_random import (
    INTEGERS,
    MATRIX,
    STATE,
    State,
    below,
    happens,
    seeded,
)
from rhosweep.data_gen.generators.settings import SEGMENTS, LedSettings

_DISPLAYS = "1110111 0010010 1011101 1011011 0111010 1101011 1101111 1010010 1111111 1111011"
_LIT = np.array([[segment == "1" for segment in digit] for digit in _DISPLAYS.split()])


def start(settings: LedSettings, seed: int) -> Fill:
    return partial(_fill_led(), seeded(seed), settings.noise, settings.swapped_features)


@entry_point(STATE, types.float64, types.int64, MATRIX, INTEGERS)
def _fill_led(
    random: State, noise: float, swapped: int, features: Features, labels: Labels
) -> None:
    for row in range(len(labels)):
        x = features[row]
        digit = below(random, 10)
        for column in range(SEGMENTS):
            x[column] = _LIT[digit, column] != happens(random, noise)
        for column in range(SEGMENTS, len(x)):
            x[column] = below(random, 2)
        for column in range(swapped):
            x[column], x[column + SEGMENTS] = x[column + SEGMENTS], x[column]
        labels[row] = digit
