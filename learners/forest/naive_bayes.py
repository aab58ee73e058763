"""Naive Bayes on the instance last `read`. A class's score is log₂ of count × likelihoods.

Products keep their exponents apart, so that no number of features makes them underflow.
"""

import math
from typing import Any

import numpy as np

from rhosweep.compiled.jit import inlined, kernel
from rhosweep.compiled.lane_math import Floats, Ints, log2, split_exponent
from rhosweep.compiled.lanes import (
    filled,
    lane_at,
    lane_sum,
    load_floats,
    maximum,
    minimum,
    multiply_add,
    store,
    to_floats,
    where,
)
from rhosweep.compiled.memory import choose, floats_at
from rhosweep.learners.forest.layout import (
    GROUP,
    LEVELS,
    MEAN,
    SHARPNESS,
    TOTAL,
    UNKNOWN,
    WIDE,
    Address,
    cell,
    constants_of,
    counts_of,
    gaussians_of,
    group_lanes,
    groups_for,
    numeric_group,
    one_lane,
    tally_of,
    wide_lanes,
    workspace_at,
)
from rhosweep.learners.forest.reading import Reading, level_row, levels_shown, values_of

Mask = Any

IMPOSSIBLE = np.float32(-math.inf)
_BITS_PER_DISTANCE = np.float32(math.pi / math.log(2))


@inlined
def load_classes(row: Address, first: int, real: Mask) -> Floats:
    """Part of a row from the class `first` on, with zeros in the lanes past the last class."""
    return where(real, load_floats(row + 4 * first, real), 0)


@inlined
def _constant(reading: Reading, label: int) -> np.float32:
    """The class's count, times its Gaussians' peaks, over the denominators of Laplace's rule."""
    leaf, _, classes, groups, nominals = reading
    lanes = group_lanes()
    smallest = where(lanes == 0, cell(counts_of(leaf), label)[0], 1)
    mantissa, exponent = split_exponent(smallest)
    for index in range(groups_for(nominals)):
        tally = tally_of(leaf, classes, groups, nominals, label, index)
        denominator = load_floats(tally + TOTAL, lanes) + load_floats(tally + LEVELS, lanes)
        denominator = where(levels_shown(reading, index) > 0, denominator, 1)
        mantissa, power = split_exponent(mantissa * (1 / denominator))
        smallest, exponent = minimum(smallest, denominator), exponent + power
    # From here the product is squared, since a sharpness is the square of a peak.
    mantissa, exponent = mantissa * mantissa, exponent + exponent
    for index in range(groups):
        gaussians = gaussians_of(numeric_group(leaf, classes, index), label)
        sharpness, values = load_floats(gaussians + SHARPNESS, lanes), values_of(reading, index)
        factor = where((values == values) & (sharpness < math.inf), sharpness, 1)
        mantissa, power = split_exponent(mantissa * factor)
        smallest, exponent = minimum(smallest, factor), exponent + power
    return lane_sum(where(smallest > 0, (log2(mantissa) + to_floats(exponent)) * 0.5, -math.inf))


@kernel
def _uncached_constant(reading: Reading, label: int) -> np.float32:
    return _constant(reading, label)


@inlined
def _evidence(reading: Reading, first: int, lanes: Ints) -> Floats:
    """The numerators of Laplace's rule. Lanes stand for the classes from `first` on."""
    real = lanes < reading.classes - first
    mantissa, exponent = filled(1, lanes), lanes - lanes
    for start in range(0, reading.nominals, GROUP):
        product = load_classes(level_row(reading, start), first, real) + 1
        for index in range(1, GROUP):
            count = load_classes(level_row(reading, start + index), first, real)
            product = multiply_add(product, count, product)
        mantissa, power = split_exponent(mantissa * product)
        exponent += power
    return log2(mantissa) + to_floats(exponent)


@inlined
def _distance(reading: Reading, label: int) -> np.float32:
    """The Gaussians' exponents. Lanes stand for features."""
    lanes = group_lanes()
    total = filled(0, lanes)
    for index in range(reading.groups):
        gaussians = gaussians_of(numeric_group(reading.leaf, reading.classes, index), label)
        offset = values_of(reading, index) - load_floats(gaussians + MEAN, lanes)
        sharpness = load_floats(gaussians + SHARPNESS, lanes) * _BITS_PER_DISTANCE
        # `maximum` turns NaN into 0: a missing value, or the mean itself where σ is 0.
        total += maximum(offset * sharpness * offset, 0)
    return lane_sum(total)


@inlined
def score_classes(reading: Reading, complete: bool) -> None:
    """Fill the workspace's `scores`. Cached constants hold for `complete` instances only."""
    leaf, _, classes, groups, nominals = reading
    workspace = workspace_at(reading.workspace)
    scores, constants = floats_at(workspace.scores), floats_at(constants_of(leaf, classes))
    evidence = workspace.evidence if nominals else workspace.zeros
    for first in range(0, classes if nominals else 0, WIDE):
        store(evidence + 4 * first, _evidence(reading, first, wide_lanes()))
    for label in range(classes):
        constant = constants[label]
        if constant == UNKNOWN or not complete:
            constant = _uncached_constant(reading, label)
        score = constant + floats_at(evidence)[label]
        scores[label] = score - _distance(reading, label) if groups else score


@inlined
def renew_constant(reading: Reading, label: int, complete: bool) -> np.float32:
    """After learning, which changes nothing of the other classes."""
    constant = _constant(reading, label)
    cached = cell(constants_of(reading.leaf, reading.classes), label)
    cached[0] = constant if complete else np.float32(UNKNOWN)
    return constant


@inlined
def score_of(reading: Reading, label: int, constant: np.float32) -> np.float32:
    if reading.nominals:
        constant += lane_at(_evidence(reading, label, one_lane()), 0)
    return constant - _distance(reading, label)


@inlined
def rival_of(reading: Reading, label: int) -> tuple[int, np.float32]:
    """The first of the other classes with the highest score, and that score."""
    scores, rival, top = (
        floats_at(workspace_at(reading.workspace).scores),
        int(label == 0),
        IMPOSSIBLE,
    )
    for place in range(reading.classes - 1):
        other = place + (place >= label)
        rival, top = (
            choose(scores[other] > top, other, rival),
            scores[other] if scores[other] > top else top,
        )
    return rival, top


@inlined
def beats(label: int, score: np.float32, rival: tuple[int, np.float32]) -> bool:
    """Ties go to the lowest class."""
    return bool((score > rival[1]) | ((score == rival[1]) & (label < rival[0])))
