"""Copying a tree's records into a new buffer: to get under the memory limit, or to add classes."""

import math

from rhosweep.compiled.jit import inlined, kernel
from rhosweep.compiled.memory import address_of, copy_bytes, release, zero_bytes
from rhosweep.learners.forest.growth import clear
from rhosweep.learners.forest.layout import (
    DENSE,
    FRESH,
    GAUSSIAN_BYTES,
    GROUP_BYTES,
    INACTIVE,
    LEAF,
    RECORD_BYTES,
    Address,
    View,
    bare_size,
    cell,
    counts_of,
    groups_for,
    has_observers,
    node_of,
    nominal_observer,
    numeric_group,
    record_at,
    record_of,
    record_size,
    rules_at,
    table_row,
    tally_of,
)
from rhosweep.learners.forest.observers import drop_observers
from rhosweep.learners.forest.split_search import sum_of
from rhosweep.learners.forest.storage import FIRST_OFFSET, forget_free_space, resize
from rhosweep.learners.forest.tables import hashed_size, keys_of

_FILL = 0.75
"""The share of the limit left in use, so that repacking is rare."""
_BISECTIONS = 24


@kernel
def _size_with(tree: View, record: View, classes: int) -> int:
    """The bytes of a record and its tables, had they rows of `classes`."""
    groups = groups_for(record.numerics)
    size = (
        record_size(classes, groups, record.nominals)
        if has_observers(record)
        else bare_size(classes)
    )
    for position in range(record.nominals):
        table = nominal_observer(record, tree.classes, groups, position).table
        dense = table.used == DENSE
        size += 4 * classes * table.slots if dense else hashed_size(table.slots, classes)
    return size


@kernel
def _appraise(tree: View, index: int, classes: int) -> tuple[float, int]:
    """A leaf's promise (a log of the weight its majority gets wrong), and its observers' bytes."""
    leaf = record_of(tree, index)
    wrong = sum_of(counts_of(leaf), tree.classes) - cell(counts_of(leaf), leaf.majority)[0]
    size = _size_with(tree, leaf, classes) if has_observers(leaf) else tree.largest_leaf
    return math.log1p(max(wrong, 0)), max(0, size - bare_size(classes))


@kernel
def _cost_above(tree: View, cutoff: float, classes: int) -> int:
    total = 0
    for index in range(tree.node_count):
        if node_of(tree, index).kind == LEAF:
            promise, cost = _appraise(tree, index, classes)
            total += cost * (promise > cutoff)
    return total


@inlined
def _keep_most_promising(tree: View, budget: int, classes: int) -> None:
    """Let the leaves whose observers fit in `budget` have them, and no others."""
    too_low, cutoff = -1.0, 64.0
    if _cost_above(tree, too_low, classes) <= budget:
        cutoff = too_low
    for _ in range(_BISECTIONS if cutoff > too_low else 0):
        middle = (too_low + cutoff) / 2
        if _cost_above(tree, middle, classes) <= budget:
            cutoff = middle
        else:
            too_low = middle
    left_for_ties = budget - _cost_above(tree, cutoff, classes)
    tree.exhausted = True
    for index in range(tree.node_count):
        if node_of(tree, index).kind == LEAF:
            promise, cost = _appraise(tree, index, classes)
            if promise <= cutoff and cost > left_for_ties:
                drop_observers(tree, index, INACTIVE)
                continue
            left_for_ties -= cost * (promise <= cutoff)
            tree.exhausted = False
            if record_of(tree, index).state == INACTIVE:
                record_of(tree, index).state = FRESH


@kernel
def _copy_rows(
    target: Address, source: Address, header: int, rows: int, classes: int, old_classes: int
) -> Address:
    """Copy a header and the rows after it. Return where the copy ends."""
    copy_bytes(target, source, header)
    for row in range(rows):
        old_row = source + header + 4 * old_classes * row
        copy_bytes(target + header + 4 * classes * row, old_row, 4 * old_classes)
    return target + header + 4 * classes * rows


@inlined
def _copy_record(tree: View, old: View, buffer: Address, start: Address, classes: int) -> Address:
    groups, nominals, before = groups_for(old.numerics), old.nominals, tree.classes
    end = _copy_rows(start, address_of(old), RECORD_BYTES, 1 + has_observers(old), classes, before)
    for position in range(groups):
        source = address_of(numeric_group(old, before, position))
        copy_bytes(end, source, GROUP_BYTES + before * GAUSSIAN_BYTES)
        end += GROUP_BYTES + classes * GAUSSIAN_BYTES
    if nominals:
        source = address_of(nominal_observer(old, before, groups, 0))
        copy_bytes(end, source, tally_of(old, before, groups, nominals, before, 0) - source)
        end = start + record_size(classes, groups, nominals)
    # Dense tables are part of the record, so they go first.
    for dense in (True, False):
        for position in range(nominals):
            table = nominal_observer(record_at(start), classes, groups, position).table
            if (table.used == DENSE) == dense:
                rows, keys = table_row(tree, table, before, 0), keys_of(tree, table, before)
                table.rows = end - buffer
                end = _copy_rows(end, rows, 0, table.slots, classes, before)
                end = _copy_rows(end, keys, 0 if dense else 8 * table.slots, 0, classes, before)
        if dense:
            record_at(start).size = end - start
    return end


@kernel
def repack(tree: View) -> None:
    """Afterwards the tree has rows for all classes, and room to grow. Nodes keep their indices."""
    rules = rules_at(tree.rules)
    classes, edge_bytes = rules.classes, hashed_size(tree.edges.slots, 1)
    skeleton = FIRST_OFFSET + edge_bytes + tree.node_count * bare_size(classes)
    if tree.node_count == 0 or tree.node_capacity + skeleton > rules.tree_bytes:
        clear(tree)
        return
    tree.largest_leaf = tree.largest_leaf * classes // tree.classes
    # The table of edges must be able to double.
    budget = int(_FILL * rules.tree_bytes) - tree.node_capacity - skeleton - 2 * edge_bytes
    _keep_most_promising(tree, max(budget, 0), classes)

    capacity = FIRST_OFFSET + edge_bytes
    for index in range(tree.node_count):
        capacity += _size_with(tree, record_of(tree, index), classes)
    buffer = resize(tree, 0, capacity)
    if not buffer:
        return
    zero_bytes(buffer, capacity)
    copy_bytes(buffer + FIRST_OFFSET, tree.records + tree.edges.rows, edge_bytes)
    end = buffer + FIRST_OFFSET + edge_bytes
    for index in range(tree.node_count):
        start, end = end, _copy_record(tree, record_of(tree, index), buffer, end, classes)
        node_of(tree, index).record = start - buffer
    release(tree.records)
    forget_free_space(tree)
    tree.records, tree.record_end, tree.record_capacity = buffer, capacity, capacity
    tree.classes, tree.edges.rows, tree.overfull = classes, FIRST_OFFSET, False
