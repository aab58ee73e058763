"""The best way to split a leaf, by information gain.

All candidates share the leaf's own entropy, so they are compared by their *impurity*: the weighted
entropy of their branches, in bits. It is infinite where too few branches get enough weight.
"""

import math

import numpy as np

from rhosweep.compiled.jit import inlined, kernel
from rhosweep.compiled.lane_math import Floats, Ints, log2, normal_cdf
from rhosweep.compiled.lanes import (
    any_lane,
    filled,
    lane_at,
    lane_sum,
    load_floats,
    maximum,
    minimum,
    square_root,
    store,
    tiled,
    to_floats,
    where,
)
from rhosweep.compiled.memory import choose, floats_at
from rhosweep.learners.forest.layout import (
    GROUP,
    HIGHEST,
    LOWEST,
    MEAN,
    SHARPNESS,
    TOTAL,
    VECTOR_BYTES,
    WEIGHT,
    WIDE,
    Address,
    View,
    cell,
    features_of,
    gaussians_of,
    group_lanes,
    groups_for,
    nominal_observer,
    numeric_group,
    rules_at,
    table_row,
    tally_of,
    wide_lanes,
    workspace_at,
)
from rhosweep.learners.forest.naive_bayes import load_classes
from rhosweep.learners.forest.tables import key_in

NO_OFFER, MULTIWAY = -2, -1
"""A candidate's *choice* is one of these, a threshold's step, or the slot of a level."""

_ROUNDING = 2e-5
"""A smaller impurity is 0 but for float32 rounding, which must not decide between pure splits."""


@inlined
def _x_log_x(x: Floats) -> Floats:
    return x * log2(x)


@inlined
def _statistic(gaussians: Address, which: int, like: Floats) -> Floats:
    return tiled(load_floats(gaussians + which, group_lanes()), like)


@inlined
def range_of(group: View, classes: int, thresholds: int) -> tuple[Floats, Floats]:
    """Each feature's lowest value, and the spacing of thresholds up to its highest."""
    low, high = filled(math.inf, group_lanes()), filled(-math.inf, group_lanes())
    for label in range(classes):
        gaussians = gaussians_of(group, label)
        seen = _statistic(gaussians, WEIGHT, low) > 0
        low = where(seen, minimum(_statistic(gaussians, LOWEST, low), low), low)
        high = where(seen, maximum(_statistic(gaussians, HIGHEST, low), high), high)
    return low, (high - low) / (thresholds + 1)


@inlined
def thresholds_in(low: Floats, spacing: Floats, first: int, lanes: Ints) -> Floats:
    """For each step from `first` on, a threshold for each feature of a group."""
    return to_floats((lanes >> 2) + (first + 1)) * tiled(spacing, lanes) + tiled(low, lanes)


@inlined
def inverse_sigma_of(gaussians: Address) -> Floats:
    return square_root(load_floats(gaussians + SHARPNESS, group_lanes()) * math.tau)


@inlined
def weight_below(gaussians: Address, inverse_sigma: Floats, thresholds: Floats) -> Floats:
    """How much of a class goes left at each threshold."""
    weight = _statistic(gaussians, WEIGHT, thresholds)
    offsets = thresholds - _statistic(gaussians, MEAN, thresholds)
    share = normal_cdf(offsets * tiled(inverse_sigma, thresholds))
    below = where(thresholds >= _statistic(gaussians, LOWEST, thresholds), share * weight, 0)
    return where(thresholds >= _statistic(gaussians, HIGHEST, thresholds), weight, below)


@inlined
def _best_thresholds(tree: View, group: View) -> tuple[Floats, Floats]:
    """For each feature of a group, its lowest impurity and the step that has it, or NO_OFFER.

    Lanes stand for the features at two steps. Several short loops let the CPU overlap their turns.
    """
    rules, lanes, scratch = rules_at(tree.rules), wide_lanes(), workspace_at(tree.workspace).below
    steps, pairs = rules.thresholds, (rules.thresholds + 1) >> 1
    low, spacing = range_of(group, tree.classes, steps)
    total, end = filled(0, lanes), scratch
    for label in range(tree.classes):
        gaussians = gaussians_of(group, label)
        weight = _statistic(gaussians, WEIGHT, lanes)
        store(end, weight)
        if any_lane(weight > 0):
            total, inverse_sigma = total + weight, inverse_sigma_of(gaussians)
            for pair in range(pairs):
                thresholds = thresholds_in(low, spacing, 2 * pair, lanes)
                store(
                    end + VECTOR_BYTES * (1 + pair),
                    weight_below(gaussians, inverse_sigma, thresholds),
                )
            end += VECTOR_BYTES * (1 + pairs)

    best, best_step = filled(-math.inf, lanes), filled(0, lanes)
    step = to_floats(lanes >> 2)
    for pair in range(pairs):
        left = merit = filled(0, lanes)
        line = scratch
        while line < end:
            below = load_floats(line + VECTOR_BYTES * (1 + pair), lanes)
            merit += _x_log_x(below) + _x_log_x(load_floats(line, lanes) - below)
            left, line = left + below, line + VECTOR_BYTES * (1 + pairs)
        merit -= _x_log_x(left) + _x_log_x(total - left)
        valid = (minimum(left, total - left) > total * rules.min_branch_share) & (step < steps)
        better = valid & (merit > best)
        best, best_step, step = where(better, merit, best), where(better, step, best_step), step + 2

    store(scratch, (0 - best) / total)
    store(scratch + VECTOR_BYTES, best_step)
    even, odd = load_floats(scratch, low), load_floats(scratch + 4 * GROUP, low)
    even_step = load_floats(scratch + VECTOR_BYTES, low)
    odd_step = load_floats(scratch + VECTOR_BYTES + 4 * GROUP, low)
    first_best = where(
        odd == even, minimum(odd_step, even_step), where(odd < even, odd_step, even_step)
    )
    return minimum(odd, even), where(spacing > 0, first_best, NO_OFFER)


@inlined
def sum_of(values: Address, count: int) -> np.float32:
    total = filled(0, wide_lanes())
    for first in range(0, count, WIDE):
        total += load_classes(values, first, wide_lanes() < count - first)
    return lane_sum(total)


@inlined
def _multiway_split(tree: View, table: View) -> tuple[float, int, bool]:
    """Its impurity, its choice, and whether one level against the rest could do better."""
    classes, lanes, rows = tree.classes, wide_lanes(), table_row(tree, table, tree.classes, 0)
    within = filled(0, lanes)
    for first in range(0, table.slots * classes, WIDE):
        within += _x_log_x(load_classes(rows, first, lanes < table.slots * classes - first))
    total = heaviest = second = np.float32(0)
    for first in range(0, table.slots, WIDE):
        weights = filled(0, lanes)
        for lane in range(min(WIDE, table.slots - first)):
            branch = sum_of(rows + 4 * classes * (first + lane), classes)
            weights, total = where(lanes == lane, branch, weights), total + branch
            heaviest, second = max(heaviest, branch), max(second, min(heaviest, branch))
        within -= _x_log_x(weights)
    least = total * np.float32(rules_at(tree.rules).min_branch_share)
    # Pooling levels never lowers the impurity, so a valid multiway split cannot be beaten.
    if second > least:
        return -lane_sum(within) / total, MULTIWAY, False
    return math.inf, MULTIWAY if total > 0 else NO_OFFER, bool(total - heaviest > least)


@kernel
def class_totals(tree: View, leaf: View, position: int) -> Address:
    """A scratch row with the weight that the nominal observer at `position` has seen per class."""
    row, groups = workspace_at(tree.workspace).evidence, groups_for(leaf.numerics)
    for label in range(tree.classes):
        tally = tally_of(leaf, tree.classes, groups, leaf.nominals, label, position // GROUP)
        cell(row, label)[0] = floats_at(tally + TOTAL)[position % GROUP]
    return row


@kernel
def _best_level(tree: View, table: View, totals: Address) -> tuple[float, int]:
    """The best split of one level against the rest. Lanes stand for classes."""
    classes, lanes, total = tree.classes, wide_lanes(), sum_of(totals, tree.classes)
    least = rules_at(tree.rules).min_branch_share * total
    best, best_slot, best_level = math.inf, NO_OFFER, 0
    for slot in range(table.slots):
        counts = table_row(tree, table, classes, slot)
        weight = sum_of(counts, classes)
        if weight == 0:
            continue
        impurity = math.inf
        if weight > least and total - weight > least:
            mass = _x_log_x(where(lanes == 0, weight, where(lanes == 1, total - weight, 0)))
            for first in range(0, classes, WIDE):
                real = lanes < classes - first
                inside = load_classes(counts, first, real)
                rest = maximum(load_classes(totals, first, real) - inside, 0)
                mass -= _x_log_x(inside) + _x_log_x(rest)
            impurity = _settled(lane_sum(mass) / total)
        level = key_in(tree, table, classes, slot)
        if best_slot == NO_OFFER or impurity < best or (impurity == best and level < best_level):
            best, best_slot, best_level = impurity, slot, level
    return best, best_slot


@inlined
def _best_nominal_split(tree: View, leaf: View, table: View, position: int) -> tuple[float, int]:
    binary = rules_at(tree.rules).binary_splits
    if not binary:
        impurity, choice, beatable = _multiway_split(tree, table)
        if not beatable:
            return impurity, choice
    impurity, slot = _best_level(tree, table, class_totals(tree, leaf, position))
    return impurity, slot if binary or slot == NO_OFFER or impurity < math.inf else MULTIWAY


@inlined
def _settled(impurity: float) -> float:
    return impurity if impurity > _ROUNDING else 0.0


@kernel
def best_split(tree: View, leaf: View) -> tuple[int, int, float]:
    """The best observer (numeric ones count first), its choice, and its lead over the second."""
    classes, numerics = tree.classes, leaf.numerics
    best = second = math.inf
    best_observer, best_choice, best_feature = 0, NO_OFFER, -1
    impurities = steps = filled(0, group_lanes())
    for position in range(numerics + leaf.nominals):
        if position < numerics:
            group, lane = numeric_group(leaf, classes, position // GROUP), position % GROUP
            if lane == 0:
                impurities, steps = _best_thresholds(tree, group)
            feature = features_of(group)[lane]
            impurity, choice = float(lane_at(impurities, lane)), int(lane_at(steps, lane))
        else:
            nominal = nominal_observer(leaf, classes, groups_for(numerics), position - numerics)
            feature = nominal.feature
            impurity, choice = _best_nominal_split(tree, leaf, nominal.table, position - numerics)
        if choice == NO_OFFER:
            continue
        impurity = _settled(impurity)
        wins = (impurity < best) | ((impurity == best) & (feature > best_feature))
        larger, best = (best, impurity) if impurity < best else (impurity, best)
        second = larger if larger < second else second
        best_observer = choose(wins, position, best_observer)
        best_choice, best_feature = (
            choose(wins, choice, best_choice),
            choose(wins, feature, best_feature),
        )
    return best_observer, best_choice, second - best
