"""Sorting instances down a tree."""

from rhosweep.compiled.jit import inlined, kernel
from rhosweep.compiled.memory import ints_at, prefetch
from rhosweep.learners.forest.layout import (
    BINARY_SPLIT,
    MISSING,
    PENDING,
    Address,
    View,
    code_of,
    node_of,
    number_of,
    table_row,
)
from rhosweep.learners.forest.tables import ABSENT, find_slot

ROOT = 0
_CACHE_LINE = 64
_MOST_PREFETCHED = 32 * _CACHE_LINE


@inlined
def edge_key(index: int, level: int) -> int:
    return (index << 32) + level


@kernel
def _rare_step(tree: View, index: int, level: int) -> int:
    node = node_of(tree, index)
    if node.kind == BINARY_SPLIT:
        return node.child + (level != node.threshold)
    slot = find_slot(tree, tree.edges, 1, edge_key(index, level))
    return index if slot == ABSENT else ints_at(table_row(tree, tree.edges, 1, slot))[0]


@inlined
def _step(tree: View, index: int, instance: Address) -> int:
    """The child that `instance` goes to, or `index` itself where its descent ends."""
    node = node_of(tree, index)
    code = code_of(instance, node.feature)
    if code == MISSING:
        return index
    if node.kind >= BINARY_SPLIT:
        return _rare_step(tree, index, code)
    # A threshold split has no mask and a dense split an infinite threshold: no jump to mispredict.
    branch = (number_of(instance, node.feature) > node.threshold) + (code & node.code_mask)
    return node.child + branch


@inlined
def sort_to_leaf(tree: View, index: int, instance: Address) -> int:
    """Go on from the node `index`. A missing or unseen value ends the descent at a split."""
    while True:
        child = _step(tree, index, instance)
        if child == index:
            return child
        index = child


@kernel
def sort_batch(
    tree: View, instances: Address, stride: int, count: int, envelope: Address, reached: Address
) -> None:
    """Sort `count` instances, and note where each ends up.

    One descent is a chain of loads that each wait for the last, so take a step for all in turn.
    Later splits only lengthen these paths: `sort_to_leaf` can go on from where they end.
    """
    # A feature that counts up, such as time, grows one long path that a whole batch shares.
    shared = ROOT
    while True:
        child = _step(tree, shared, envelope)
        if child == shared or child != _step(tree, shared, envelope + stride):
            break
        shared = child
    nodes, pending = ints_at(reached), ints_at(tree.workspace + PENDING)
    for position in range(count):
        nodes[position], pending[position] = shared, position
    while count:
        moving = 0
        for turn in range(count):
            position = pending[turn]
            index = nodes[position]
            child = _step(tree, index, instances + position * stride)
            nodes[position], pending[moving] = child, position
            moving += child != index
        count = moving


@inlined
def prefetch_record(tree: View, index: int) -> None:
    start = tree.records + node_of(tree, index).record
    for offset in range(0, min(tree.largest_leaf, _MOST_PREFETCHED) + _CACHE_LINE, _CACHE_LINE):
        prefetch(start + offset)
