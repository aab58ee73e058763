"""The statistics that a leaf keeps about the features of its subspace."""

import math

import numpy as np

from rhosweep.compiled.jit import inlined, kernel
from rhosweep.compiled.lane_math import Floats
from rhosweep.compiled.lanes import load_floats, maximum, minimum, store, where
from rhosweep.compiled.memory import address_of, copy_bytes, floats_at, ints_at
from rhosweep.learners.forest.layout import (
    DENSE,
    GROUP,
    GROWING_TABLES,
    HIGHEST,
    LACKING_ORIGINS,
    LEVELS,
    LOWEST,
    MEAN,
    MISSING,
    NUMERIC,
    READY,
    SHARPNESS,
    TOTAL,
    VARIANCE,
    WEIGHT,
    Address,
    View,
    bare_size,
    cell,
    code_of,
    constants_of,
    features_of,
    gaussians_of,
    groups_for,
    node_of,
    nominal_observer,
    number_of,
    numeric_group,
    origins_of,
    record_at,
    record_of,
    record_size,
    rules_at,
    tally_of,
    workspace_at,
)
from rhosweep.learners.forest.randomness import next_uniform
from rhosweep.learners.forest.reading import Reading, level_row, levels_shown, values_of
from rhosweep.learners.forest.storage import allocate, free, reserve
from rhosweep.learners.forest.tables import bytes_to_widen, claim_slot, hashed_size, widen_for

_SHARPEST = 1e36


@inlined
def _observe_numbers(gaussians: Address, values: Floats, weight: np.float32) -> None:
    """Welford's update. Lanes stand for features."""
    present = values == values
    before, mean = load_floats(gaussians + WEIGHT, values), load_floats(gaussians + MEAN, values)
    total = before + where(present, weight, 0)
    share, offset = where(present, weight / total, 0), where(present, values - mean, 0)
    variance = (1 - share) * (load_floats(gaussians + VARIANCE, values) + share * offset * offset)
    store(gaussians + WEIGHT, total)
    store(gaussians + MEAN, mean + share * offset)
    store(gaussians + VARIANCE, variance)

    lowest = minimum(values, load_floats(gaussians + LOWEST, values))
    highest = maximum(values, load_floats(gaussians + HIGHEST, values))
    store(gaussians + LOWEST, where(before > 0, lowest, values))
    store(gaussians + HIGHEST, where(before > 0, highest, values))

    # The sample variance is variance × W / (W − 1).
    sharpness = (1 - 1 / total) * (1 / math.tau) / variance
    has_spread = (sharpness > 0) & (sharpness < _SHARPEST) & (total > 1)
    store(gaussians + SHARPNESS, where(has_spread, sharpness, where(total > 0, math.inf, 0)))


@inlined
def observe(reading: Reading, label: int, weight: np.float32) -> None:
    """Learn the instance last `read`."""
    leaf, workspace, classes, groups, nominals = reading
    for index in range(groups):
        gaussians = gaussians_of(numeric_group(leaf, classes, index), label)
        _observe_numbers(gaussians, values_of(reading, index), weight)
    if nominals == 0:
        return
    for index in range(nominals):
        cell(level_row(reading, index), label)[0] += weight
    floats_at(workspace_at(workspace).zeros)[label] = 0  # That is where missing values went.
    for index in range(groups_for(nominals)):
        tally = tally_of(leaf, classes, groups, nominals, label, index)
        shown = levels_shown(reading, index)
        store(tally + TOTAL, load_floats(tally + TOTAL, shown) + where(shown > 0, weight, 0))
        # A plain maximum would become a masked store, which is slow on some CPUs.
        levels = load_floats(tally + LEVELS, shown)
        store(tally + LEVELS, levels + maximum(shown - levels, 0))


@kernel
def draw_observers(tree: View, index: int) -> bool:
    """Give a fresh leaf its random subspace. False if the memory limit forbids it."""
    rules, classes = rules_at(tree.rules), tree.classes
    columns, chosen = ints_at(rules.columns), ints_at(workspace_at(tree.workspace).subspace)
    drawn = numerics = dense_rows = 0
    for feature in range(rules.features):  # Selection sampling: Knuth's Algorithm S.
        taken = next_uniform(tree) * (rules.features - feature) < rules.subspace - drawn
        chosen[drawn] = feature
        drawn += taken
        numerics += taken & (columns[feature] == NUMERIC)
        dense_rows += taken * max(columns[feature], 0)

    groups = groups_for(numerics)
    tables = record_size(classes, groups, drawn - numerics)
    size = tables + 4 * classes * dense_rows
    tree.largest_leaf = max(tree.largest_leaf, size)
    if not reserve(tree, 0, size):
        return False
    node, offset = node_of(tree, index), allocate(tree, size)
    copy_bytes(tree.records + offset, tree.records + node.record, bare_size(classes))
    free(tree, node.record, bare_size(classes))
    node.record = offset

    leaf = record_at(tree.records + offset)
    leaf.size, leaf.state = size, LACKING_ORIGINS
    for label in range(classes):
        cell(constants_of(leaf, classes), label)[0] = -math.inf
    for position in range(GROUP * groups):
        origins_of(numeric_group(leaf, classes, position // GROUP))[position % GROUP] = math.nan
    for position in range(drawn):
        feature = chosen[position]
        if columns[feature] == NUMERIC:
            group = numeric_group(leaf, classes, leaf.numerics // GROUP)
            features_of(group)[leaf.numerics % GROUP] = feature
            leaf.numerics += 1
            continue
        nominal = nominal_observer(leaf, classes, groups, leaf.nominals)
        nominal.feature = feature
        leaf.nominals += 1
        if columns[feature] > 0:
            table = nominal.table
            table.rows, table.slots, table.used = offset + tables, columns[feature], DENSE
            tables += 4 * classes * columns[feature]
    return True


@kernel
def set_origins(tree: View, leaf: View, instance: Address) -> None:
    """Take each numeric feature's first value as its origin."""
    classes, lacking = tree.classes, False
    for position in range(leaf.numerics):
        group, lane = numeric_group(leaf, classes, position // GROUP), position % GROUP
        if math.isnan(origins_of(group)[lane]):
            origins_of(group)[lane] = number_of(instance, features_of(group)[lane])
            lacking |= math.isnan(origins_of(group)[lane])
    leaf.state = LACKING_ORIGINS if lacking else GROWING_TABLES


@kernel
def admit_levels(tree: View, index: int, instance: Address) -> bool:
    """Give the instance's levels rows in hashed tables. False if the memory limit forbids it."""
    leaf, classes, needed, all_dense = record_of(tree, index), tree.classes, 0, True
    groups = groups_for(leaf.numerics)
    for position in range(leaf.nominals):
        table = nominal_observer(leaf, classes, groups, position).table
        needed += bytes_to_widen(table, classes, 1)
        all_dense &= table.used == DENSE
    if all_dense and leaf.state == GROWING_TABLES:
        leaf.state = READY
    if needed and not reserve(tree, 0, needed):
        return False
    leaf = record_of(tree, index)
    for position in range(leaf.nominals):
        observer = nominal_observer(leaf, classes, groups, position)
        if needed:
            widen_for(tree, observer.table, classes, 1)
        if code_of(instance, observer.feature) != MISSING:
            claim_slot(tree, observer.table, classes, code_of(instance, observer.feature))
    return True


@kernel
def drop_observers(tree: View, index: int, state: int) -> None:
    """Leave a node its class counts only. The rest of its record is used again."""
    leaf, classes, kept = record_of(tree, index), tree.classes, bare_size(tree.classes)
    for position in range(leaf.nominals):
        table = nominal_observer(leaf, classes, groups_for(leaf.numerics), position).table
        if table.used != DENSE:
            free(tree, table.rows, hashed_size(table.slots, classes))
    node, size = node_of(tree, index), leaf.size
    leaf.size, leaf.state, leaf.numerics, leaf.nominals = kept, state, 0, 0
    leaf.majority_lead = leaf.gained = 0
    # Moving out frees a block that the next leaf can take whole. At the limit, stay.
    if size > kept and tree.record_end + kept <= tree.record_capacity:
        old, node.record = node.record, allocate(tree, kept)
        copy_bytes(tree.records + node.record, address_of(leaf), kept)
        free(tree, old, size)
