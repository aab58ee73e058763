"""The SEA generator."""

from functools import partial

from numba import types

from rhosweep.compiled.jit import entry_point
from rhosweep.data_gen.generators.balance import accepts, first_wanted
from rhosweep.data_gen.generators.base import Features, Fill, Labels
from rhosweep.data_gen.generators.java_random import (
    INTEGERS,
    MATRIX,
    STATE,
    State,
    happens,
    seeded,
    uniform,
)
from rhosweep.data_gen.generators.settings import SeaSettings

_THRESHOLDS = {1: 8.0, 2: 9.0, 3: 7.0, 4: 9.5}


def start(settings: SeaSettings, seed: int) -> Fill:
    wanted = first_wanted(settings.balance_classes)
    return partial(
        _fill_sea(), seeded(seed), wanted, _THRESHOLDS[settings.function], settings.noise
    )


@entry_point(STATE, INTEGERS, types.float64, types.float64, MATRIX, INTEGERS)
def _fill_sea(
    random: State,
    wanted: Labels,
    threshold: float,
    noise: float,
    features: Features,
    labels: Labels,
) -> None:
    row = 0
    while row < len(labels):
        x = features[row]
        for column in range(3):
            x[column] = 10 * uniform(random)
        label = int(x[0] + x[1] > threshold)
        if accepts(wanted, label):
            labels[row] = label ^ happens(random, noise)
            row += 1
