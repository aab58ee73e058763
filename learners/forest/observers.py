"""The statistics that a leaf keeps about the features of its subspace."""

import math

import numpy as np

from rhosweep.compiled.jit import inlined, kernel
from rhosweep.compiled.memory import address_of, copy_bytes, ints_at
from rhosweep.learners.forest.layout import (
    DENSE,
    GROWING_TABLES,
    HASHED,
    HIGHEST,
    LEVELS,
    LOWEST,
    MEAN,
    MISSING,
    NUMERIC,
    READY,
    RECIPROCAL,
    SHARPNESS,
    TOTAL,
    VARIANCE,
    WEIGHT,
    Address,
    View,
    cell,
    code_of,
    node_of,
    nominal_observer,
    nominal_row,
    number_of,
    numeric_observer,
    numeric_row,
    record_at,
    record_of,
    record_size,
    rules_at,
    table_row,
    workspace_at,
)
from rhosweep.learners.forest.randomness import next_uniform
from rhosweep.learners.forest.storage import allocate, bare_size, free, reserve
from rhosweep.learners.forest.tables import bytes_to_widen, claim_slot, hashed_size, widen_for

_ONE, _ZERO = np.float32(1), np.float32(0)
_INVERSE_TAU = np.float32(1 / math.tau)
_SHARPEST = np.float32(1e36)


@inlined
def _observe_number(
    observer: View, classes: int, number: float, label: int, weight: np.float32
) -> None:
    if math.isnan(observer.origin):
        observer.origin = number
    value = np.float32(number - observer.origin)
    total = cell(numeric_row(observer, classes, WEIGHT), label)
    mean = cell(numeric_row(observer, classes, MEAN), label)
    variance = cell(numeric_row(observer, classes, VARIANCE), label)
    lowest = cell(numeric_row(observer, classes, LOWEST), label)
    highest = cell(numeric_row(observer, classes, HIGHEST), label)

    before, offset = total[0], value - mean[0]
    share = weight / (before + weight)
    spread = (_ONE - share) * (variance[0] + share * offset * offset)
    total[0], mean[0], variance[0] = before + weight, mean[0] + share * offset, spread
    low, high = (lowest[0], highest[0]) if before > 0 else (value, value)
    lowest[0], highest[0] = value if value < low else low, value if value > high else high

    # The sample variance is spread × W / (W − 1).
    correction = _ONE - share * (_ONE / weight)
    sharpness = correction * _INVERSE_TAU / spread
    has_spread = (sharpness > _ZERO) & (sharpness < _SHARPEST)
    cell(numeric_row(observer, classes, SHARPNESS), label)[0] = sharpness if has_spread else -_ONE


@inlined
def _observe_level(
    tree: View, observer: View, classes: int, level: int, label: int, weight: np.float32
) -> None:
    slot = claim_slot(tree, observer.table, classes, level)
    cell(table_row(tree, observer.table, classes, slot), label)[0] += weight
    total = cell(nominal_row(observer, classes, TOTAL), label)
    levels = cell(nominal_row(observer, classes, LEVELS), label)
    new_total, shown = total[0] + weight, np.float32(level + 1)
    new_levels = shown if shown > levels[0] else levels[0]
    total[0], levels[0] = new_total, new_levels
    cell(nominal_row(observer, classes, RECIPROCAL), label)[0] = _ONE / (new_total + new_levels)


@inlined
def observe(tree: View, leaf: View, instance: Address, label: int, weight: np.float32) -> None:
    classes, numerics = tree.classes, leaf.numerics
    for index in range(numerics):
        numeric = numeric_observer(leaf, classes, index)
        if code_of(instance, numeric.feature) != MISSING:
            _observe_number(numeric, classes, number_of(instance, numeric.feature), label, weight)
    for index in range(leaf.nominals):
        nominal = nominal_observer(leaf, classes, numerics, index)
        level = code_of(instance, nominal.feature)
        if level != MISSING:
            _observe_level(tree, nominal, classes, level, label, weight)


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

    tables = record_size(classes, numerics, drawn - numerics)
    size = tables + 4 * classes * dense_rows
    tree.largest_leaf = max(tree.largest_leaf, size)
    if not reserve(tree, 0, size):
        return False
    node, offset = node_of(tree, index), allocate(tree, size)
    copy_bytes(tree.records + offset, tree.records + node.record, bare_size(tree))
    free(tree, node.record, bare_size(tree))
    node.record = offset

    leaf = record_at(tree.records + offset)
    leaf.size, leaf.state = size, READY
    for position in range(drawn):
        feature = chosen[position]
        if columns[feature] == NUMERIC:
            numeric = numeric_observer(leaf, classes, leaf.numerics)
            numeric.feature, numeric.origin = feature, math.nan
            leaf.numerics += 1
            continue
        nominal = nominal_observer(leaf, classes, numerics, leaf.nominals)
        nominal.feature = feature
        leaf.nominals += 1
        if columns[feature] == HASHED:
            leaf.state = GROWING_TABLES
        else:
            table = nominal.table
            table.rows, table.slots, table.used = offset + tables, columns[feature], DENSE
            tables += 4 * classes * columns[feature]
    return True


@kernel
def widen_tables(tree: View, index: int) -> bool:
    """Make room for one new level in each hashed table. False if the memory limit forbids it."""
    leaf, classes, needed = record_of(tree, index), tree.classes, 0
    for position in range(leaf.nominals):
        table = nominal_observer(leaf, classes, leaf.numerics, position).table
        needed += bytes_to_widen(table, classes, 1)
    if needed == 0:
        return True
    if not reserve(tree, 0, needed):
        return False
    leaf = record_of(tree, index)
    for position in range(leaf.nominals):
        widen_for(tree, nominal_observer(leaf, classes, leaf.numerics, position).table, classes, 1)
    return True


@kernel
def drop_observers(tree: View, index: int, state: int) -> None:
    """Leave a node its class counts only. The rest of its record is used again."""
    leaf, classes, kept = record_of(tree, index), tree.classes, bare_size(tree)
    for position in range(leaf.nominals):
        table = nominal_observer(leaf, classes, leaf.numerics, position).table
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
