"""Letting the leaves that observe every feature observe those that came after them."""

from numba import types

from rhosweep.compiled.jit import entry_point, inlined
from rhosweep.compiled.memory import address_of, copy_bytes, zero_bytes
from rhosweep.learners.forest.layout import (
    DENSE,
    GAUSSIAN_BYTES,
    GROUP,
    MEMBER_BYTES,
    TALLY_BYTES,
    Address,
    View,
    bare_size,
    constants_of,
    gaussians_of,
    groups_for,
    has_observers,
    member_at,
    node_of,
    nominal_observer,
    numeric_group,
    origins_of,
    record_at,
    record_of,
    table_row,
    tally_of,
    tree_of,
)
from rhosweep.learners.forest.observers import draw_observers
from rhosweep.learners.forest.storage import allocate, free, reserve


@inlined
def _copy_statistics(tree: View, old: View, new: View) -> None:
    """Features are observed in order, so each has the same place in both."""
    classes, old_groups, groups = tree.classes, groups_for(old.numerics), groups_for(new.numerics)
    zero_bytes(constants_of(new, classes), 4 * classes)
    for index in range(old_groups):
        source, target = numeric_group(old, classes, index), numeric_group(new, classes, index)
        copy_bytes(address_of(origins_of(target)), address_of(origins_of(source)), 8 * GROUP)
        copy_bytes(gaussians_of(target, 0), gaussians_of(source, 0), classes * GAUSSIAN_BYTES)
    for label in range(classes):
        tallies = tally_of(old, classes, old_groups, old.nominals, label, 0)
        place = tally_of(new, classes, groups, new.nominals, label, 0)
        copy_bytes(place, tallies, groups_for(old.nominals) * TALLY_BYTES)
    for index in range(old.nominals):
        kept = nominal_observer(old, classes, old_groups, index).table
        table = nominal_observer(new, classes, groups, index).table
        if kept.used == DENSE:
            rows = table_row(tree, kept, classes, 0)
            copy_bytes(table_row(tree, table, classes, 0), rows, 4 * classes * kept.slots)
        else:
            table.rows, table.slots, table.used = kept.rows, kept.slots, kept.used


@inlined
def _observe_all(tree: View, index: int) -> None:
    """At the memory limit the leaf stays as it is."""
    old, bare = node_of(tree, index).record, bare_size(tree.classes)
    if not reserve(tree, 0, bare):
        return
    node_of(tree, index).record = allocate(tree, bare)
    leaf = record_of(tree, index)
    copy_bytes(address_of(leaf), tree.records + old, bare)
    leaf.numerics = leaf.nominals = 0
    if draw_observers(tree, index):
        _copy_statistics(tree, record_at(tree.records + old), record_of(tree, index))
        free(tree, old, record_at(tree.records + old).size)
    else:
        free(tree, node_of(tree, index).record, bare)
        node_of(tree, index).record = old


@entry_point(*[types.int64] * 4)
def observe_late_features(rules: Address, workspace: Address, members: Address, count: int) -> None:
    """For a forest that has been widened, and whose subspace is all features."""
    for number in range(2 * count):
        tree = tree_of(member_at(members + number // 2 * MEMBER_BYTES), number % 2)
        tree.rules, tree.workspace = rules, workspace
        for index in range(tree.node_count):
            if has_observers(record_of(tree, index)):
                _observe_all(tree, index)
        tree.overfull = False  # Or the next prediction would repack the tree, and so change it.
