"""The best way to split a leaf, by information gain.

All candidates share the leaf's own entropy, so they are compared by their *impurity*: the weighted
entropy of their branches, in bits. It is infinite where too few branches get enough weight.
"""

import math

import numpy as np

from rhosweep.compiled.jit import inlined, kernel
from rhosweep.compiled.lane_math import Floats, log2, normal_cdf
from rhosweep.compiled.lanes import (
    filled,
    first_lane,
    lane_max,
    lane_sum,
    to_floats,
    where,
)
from rhosweep.compiled.memory import floats_at
from rhosweep.learners.forest.layout import (
    HIGHEST,
    LOWEST,
    MEAN,
    SHARPNESS,
    TOTAL,
    VECTOR,
    WEIGHT,
    WIDEST,
    Address,
    View,
    cell,
    nominal_observer,
    nominal_row,
    numeric_observer,
    numeric_row,
    rules_at,
    sixteen_lanes,
    table_row,
)
from rhosweep.learners.forest.naive_bayes import load_classes
from rhosweep.learners.forest.tables import key_in

NO_OFFER, MULTIWAY = -2, -1
"""A candidate's *choice* is one of these, a threshold's lane, or the slot of a level."""

_ROUNDING = 2e-5
"""A smaller impurity is 0 but for float32 rounding, which must not decide between pure splits."""


@inlined
def _x_log_x(x: Floats) -> Floats:
    return x * log2(x)


@inlined
def thresholds_of(observer: View, classes: int, count: int) -> tuple[Floats, bool]:
    """Evenly spaced thresholds inside the observed range, and whether there is such a range."""
    low, high = np.float32(math.inf), np.float32(-math.inf)
    for label in range(classes):
        if cell(numeric_row(observer, classes, WEIGHT), label)[0] > 0:
            lowest = cell(numeric_row(observer, classes, LOWEST), label)[0]
            highest = cell(numeric_row(observer, classes, HIGHEST), label)[0]
            low, high = lowest if lowest < low else low, highest if highest > high else high
    spacing = (high - low) / np.float32(count + 1)
    return to_floats(sixteen_lanes() + 1) * spacing + low, bool(low < high)


@inlined
def weight_below(observer: View, classes: int, label: int, thresholds: Floats) -> Floats:
    """How much of a class goes left at each threshold."""
    weight = cell(numeric_row(observer, classes, WEIGHT), label)[0]
    sharpness = cell(numeric_row(observer, classes, SHARPNESS), label)[0]
    inverse_sigma = math.sqrt(abs(sharpness) * np.float32(math.tau))
    offsets = thresholds - cell(numeric_row(observer, classes, MEAN), label)[0]
    below = normal_cdf(offsets * inverse_sigma) * weight
    below = where(thresholds < cell(numeric_row(observer, classes, LOWEST), label)[0], 0, below)
    highest = cell(numeric_row(observer, classes, HIGHEST), label)[0]
    return where(thresholds >= highest, weight, below)


@inlined
def _best_threshold(rules: View, observer: View, classes: int) -> tuple[float, int]:
    """Lanes stand for thresholds."""
    thresholds, has_range = thresholds_of(observer, classes, rules.thresholds)
    if not has_range:
        return math.inf, NO_OFFER
    left = right = within = filled(0, thresholds)
    total = np.float32(0)
    for label in range(classes):
        weight = cell(numeric_row(observer, classes, WEIGHT), label)[0]
        if weight > 0:
            below = weight_below(observer, classes, label, thresholds)
            above = weight - below
            left, right, total = left + below, right + above, total + weight
            within += _x_log_x(below) + _x_log_x(above)
    least = rules.min_branch_share * total
    valid = (left > least) & (right > least) & (sixteen_lanes() < rules.thresholds)
    merit = where(valid, within - (_x_log_x(left) + _x_log_x(right)), -math.inf)
    top = lane_max(merit)
    return -top / total, first_lane(merit == top)


@inlined
def sum_of(values: Address, count: int) -> np.float32:
    total = filled(0, sixteen_lanes())
    for first in range(0, count, WIDEST):
        total += load_classes(values, first, sixteen_lanes() < count - first)
    return lane_sum(total)


@inlined
def _multiway_impurity(tree: View, table: View, total: float, least: float) -> float:
    classes, lanes, branch_weights = tree.classes, sixteen_lanes(), tree.workspace + VECTOR
    mass, branches = filled(0, lanes), 0
    for first in range(0, table.slots, WIDEST):
        count = min(WIDEST, table.slots - first)
        for lane in range(count):
            weight = sum_of(table_row(tree, table, classes, first + lane), classes)
            floats_at(branch_weights)[lane] = weight
            branches += int(weight > least)
        mass += _x_log_x(load_classes(branch_weights, 0, lanes < count))
    if branches < 2:
        return math.inf
    counts, cells = table_row(tree, table, classes, 0), table.slots * classes
    for first in range(0, cells, WIDEST):
        mass -= _x_log_x(load_classes(counts, first, lanes < cells - first))
    return lane_sum(mass) / total


@kernel
def _best_level(tree: View, observer: View, total: float, least: float) -> tuple[float, int]:
    """The best split of one level against the rest. Lanes stand for classes."""
    classes, table, lanes = tree.classes, observer.table, sixteen_lanes()
    best, best_slot, best_level = math.inf, NO_OFFER, 0
    for slot in range(table.slots):
        counts = table_row(tree, table, classes, slot)
        weight = sum_of(counts, classes)
        if weight == 0:
            continue
        impurity = math.inf
        if weight > least and total - weight > least:
            mass = _x_log_x(where(lanes == 0, weight, 0)) + _x_log_x(
                where(lanes == 0, total - weight, 0)
            )
            for first in range(0, classes, WIDEST):
                real = lanes < classes - first
                inside = load_classes(counts, first, real)
                rest = load_classes(nominal_row(observer, classes, TOTAL), first, real) - inside
                mass -= _x_log_x(inside) + _x_log_x(where(rest > 0, rest, 0))
            impurity = _settled(lane_sum(mass) / total)
        level = key_in(tree, table, classes, slot)
        if best_slot == NO_OFFER or impurity < best or (impurity == best and level < best_level):
            best, best_slot, best_level = impurity, slot, level
    return best, best_slot


@inlined
def _best_nominal_split(tree: View, rules: View, observer: View) -> tuple[float, int]:
    total = float(sum_of(nominal_row(observer, tree.classes, TOTAL), tree.classes))
    if total == 0:
        return math.inf, NO_OFFER
    least = rules.min_branch_share * total
    # Pooling levels never lowers the impurity, so a valid multiway split cannot be beaten.
    if not rules.binary_splits:
        impurity = _multiway_impurity(tree, observer.table, total, least)
        if impurity < math.inf:
            return impurity, MULTIWAY
    impurity, slot = _best_level(tree, observer, total, least)
    return impurity, slot if rules.binary_splits or impurity < math.inf else MULTIWAY


@inlined
def _settled(impurity: float) -> float:
    return impurity if impurity > _ROUNDING else 0.0


@kernel
def best_split(tree: View, leaf: View) -> tuple[int, int, float]:
    """The best observer (numeric ones count first), its choice, and its lead over the second."""
    rules, classes, numerics = rules_at(tree.rules), tree.classes, leaf.numerics
    best = second = math.inf
    best_observer, best_choice, best_feature = 0, NO_OFFER, -1
    for position in range(numerics + leaf.nominals):
        if position < numerics:
            numeric = numeric_observer(leaf, classes, position)
            feature = numeric.feature
            impurity, choice = _best_threshold(rules, numeric, classes)
        else:
            nominal = nominal_observer(leaf, classes, numerics, position - numerics)
            feature = nominal.feature
            impurity, choice = _best_nominal_split(tree, rules, nominal)
        impurity = _settled(impurity)
        second = min(second, max(best, impurity))
        wins = (impurity < best) | ((impurity == best) & (feature > best_feature))
        if wins & (choice != NO_OFFER):
            best, best_observer, best_choice, best_feature = impurity, position, choice, feature
    return best_observer, best_choice, second - best
