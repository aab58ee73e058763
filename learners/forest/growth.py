"""How a Hoeffding tree gains nodes."""

import math

from rhosweep.compiled.jit import inlined, kernel
from rhosweep.compiled.lanes import lane_at
from rhosweep.compiled.memory import copy_bytes, floats_at, ints_at, release
from rhosweep.learners.forest.descent import edge_key
from rhosweep.learners.forest.layout import (
    BINARY_SPLIT,
    DENSE,
    DENSE_SPLIT,
    FRESH,
    GROUP,
    HASHED_SPLIT,
    INACTIVE,
    MOST_DENSE_LEVELS,
    MOST_DETOUR,
    THRESHOLD_SPLIT,
    UNSEEN_BRANCH,
    WEIGHT,
    Address,
    View,
    bare_size,
    cell,
    counts_of,
    features_of,
    gaussians_of,
    group_lanes,
    groups_for,
    node_of,
    nominal_observer,
    numeric_group,
    origins_of,
    record_of,
    rules_at,
    table_row,
)
from rhosweep.learners.forest.observers import drop_observers
from rhosweep.learners.forest.split_search import (
    MULTIWAY,
    NO_OFFER,
    best_split,
    class_totals,
    inverse_sigma_of,
    range_of,
    sum_of,
    thresholds_in,
    weight_below,
)
from rhosweep.learners.forest.storage import add_leaf, forget_free_space, reserve
from rhosweep.learners.forest.tables import bytes_to_widen, claim_slot, key_in, widen_for


@kernel
def clear(tree: View) -> None:
    """Leave an empty root, and give the tree's memory back."""
    release(tree.nodes)
    release(tree.records)
    tree.nodes = tree.node_count = tree.node_capacity = tree.records = tree.record_capacity = 0
    tree.edges.rows = tree.edges.slots = tree.edges.used = tree.overfull = tree.exhausted = 0
    tree.classes = rules_at(tree.rules).classes
    forget_free_space(tree)
    if reserve(tree, 1, bare_size(tree.classes)):
        add_leaf(tree, 0)


@inlined
def _link(tree: View, parent: int, level: int, child: int) -> None:
    slot = claim_slot(tree, tree.edges, 1, edge_key(parent, level))
    ints_at(table_row(tree, tree.edges, 1, slot))[0] = child


@kernel
def _reserve_children(tree: View, children: int, edges: int) -> bool:
    """Make room for a split, with the counts that the parent keeps."""
    records = (children + 1) * bare_size(tree.classes)
    if not reserve(tree, children, records + bytes_to_widen(tree.edges, 1, edges)):
        return False
    widen_for(tree, tree.edges, 1, edges)
    return True


@kernel
def add_branch(tree: View, parent: int, level: int) -> int:
    """An empty leaf for a level that is new to a hashed split, or `parent` if there is no room."""
    if not _reserve_children(tree, 1, 1):
        return parent
    child = add_leaf(tree, record_of(tree, parent).depth + 1)
    _link(tree, parent, level, child)
    return child


@inlined
def _split_at_threshold(tree: View, index: int, position: int, step: int) -> None:
    leaf, classes, node = record_of(tree, index), tree.classes, node_of(tree, index)
    group, lane = numeric_group(leaf, classes, position // GROUP), position % GROUP
    low, spacing = range_of(group, classes, rules_at(tree.rules).thresholds)
    thresholds = thresholds_in(low, spacing, step, group_lanes())
    left, right = add_leaf(tree, leaf.depth + 1), add_leaf(tree, leaf.depth + 1)
    for label in range(classes):
        gaussians = gaussians_of(group, label)
        below = lane_at(weight_below(gaussians, inverse_sigma_of(gaussians), thresholds), lane)
        weight = floats_at(gaussians + WEIGHT)[lane]
        cell(counts_of(record_of(tree, left)), label)[0] = below
        cell(counts_of(record_of(tree, right)), label)[0] = weight - below
    node.kind, node.feature, node.child = THRESHOLD_SPLIT, features_of(group)[lane], left
    node.threshold = origins_of(group)[lane] + lane_at(thresholds, lane)


@inlined
def _split_off_level(tree: View, index: int, observer: View, totals: Address, slot: int) -> None:
    classes, node, depth = tree.classes, node_of(tree, index), record_of(tree, index).depth
    inside, rest = add_leaf(tree, depth + 1), add_leaf(tree, depth + 1)
    for label in range(classes):
        count = cell(table_row(tree, observer.table, classes, slot), label)[0]
        cell(counts_of(record_of(tree, inside)), label)[0] = count
        cell(counts_of(record_of(tree, rest)), label)[0] = max(cell(totals, label)[0] - count, 0)
    node.kind, node.feature, node.child = BINARY_SPLIT, observer.feature, inside
    node.threshold = key_in(tree, observer.table, classes, slot)


@inlined
def _split_by_level(tree: View, index: int, observer: View) -> None:
    leaf, classes, table = record_of(tree, index), tree.classes, observer.table
    node, dense, highest = node_of(tree, index), table.used == DENSE, 0
    node.feature, node.child = observer.feature, tree.node_count
    for slot in range(table.slots):
        counts, level = table_row(tree, table, classes, slot), key_in(tree, table, classes, slot)
        seen = bool(sum_of(counts, classes) > 0)
        highest = max(highest, level * seen)
        if dense or seen:
            child = add_leaf(tree, leaf.depth + 1)
            copy_bytes(counts_of(record_of(tree, child)), counts, 4 * classes)
            if not dense:
                _link(tree, index, level, child)
    if dense:
        node.kind, node.code_mask = DENSE_SPLIT, MOST_DENSE_LEVELS - 1
        # Levels above the highest seen have no leaf yet: their nodes predict as the parent does.
        for child in range(node.child + highest + 1, tree.node_count):
            node_of(tree, child).kind = UNSEEN_BRANCH
            copy_bytes(counts_of(record_of(tree, child)), counts_of(leaf), 4 * classes)
    else:
        node.kind, node.threshold = HASHED_SPLIT, highest


@inlined
def _choose_detour(tree: View, index: int, first_child: int) -> None:
    """Fixed at the split, so that a path never changes once a batch has been sorted."""
    most = 0.0
    for child in range(first_child, min(tree.node_count, first_child + MOST_DETOUR)):
        weight = float(sum_of(counts_of(record_of(tree, child)), tree.classes))
        if weight > most and node_of(tree, child).kind != UNSEEN_BRANCH:
            most, node_of(tree, index).detour = weight, child - first_child + 1


@kernel
def _split(tree: View, index: int, position: int, choice: int) -> None:
    leaf, classes = record_of(tree, index), tree.classes
    numerics, groups = leaf.numerics, groups_for(leaf.numerics)
    children, edges, first_child = 2, 0, tree.node_count
    if choice == MULTIWAY:
        table = nominal_observer(leaf, classes, groups, position - numerics).table
        children, edges = (table.slots, 0) if table.used == DENSE else (table.used, table.used)
    if _reserve_children(tree, children, edges):
        observer = nominal_observer(record_of(tree, index), classes, groups, position - numerics)
        if position < numerics:
            _split_at_threshold(tree, index, position, choice)
        elif choice == MULTIWAY:
            _split_by_level(tree, index, observer)
        else:
            totals = class_totals(tree, record_of(tree, index), position - numerics)
            _split_off_level(tree, index, observer, totals, choice)
    drop_observers(tree, index, INACTIVE)
    if rules_at(tree.rules).detours:
        _choose_detour(tree, index, first_child)
    for child in range(first_child, tree.node_count):
        record = record_of(tree, child)
        counts = floats_at(counts_of(record))
        for label in range(classes):
            if counts[label] > counts[record.majority]:
                record.majority = label


@kernel
def try_split(tree: View, index: int) -> None:
    """Split a leaf if the Hoeffding bound says that its best split is the best, or a tie."""
    rules, leaf = rules_at(tree.rules), record_of(tree, index)
    leaf.gained = 0
    weight, present, highest_class = 0.0, 0, 1
    for label in range(tree.classes):
        count = cell(counts_of(leaf), label)[0]
        weight, present = weight + count, present + (count > 0)
        highest_class = max(highest_class, label * (count > 0))
    if present < 2 or leaf.depth >= rules.max_depth:
        return
    tree.attempts += 1
    tree.work += (leaf.numerics * rules.thresholds + leaf.nominals) * present
    position, choice, lead = best_split(tree, leaf)
    bound = math.log2(highest_class + 1) * math.sqrt(rules.split_log / (2 * weight))
    if choice == NO_OFFER:
        drop_observers(tree, index, FRESH)
    elif lead > bound or bound < rules.tie_threshold:
        _split(tree, index, position, choice)
