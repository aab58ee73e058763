"""Sorting instances down a tree."""

from rhosweep.compiled.jit import inlined, kernel
from rhosweep.compiled.memory import ints_at, prefetch
from rhosweep.learners.forest.layout import (
    BINARY_SPLIT,
    MISSING,
    Address,
    View,
    code_of,
    node_of,
    number_of,
    pending_instances_of,
    pending_nodes_of,
    pending_of,
    reached_of,
    table_row,
    workspace_at,
)
from rhosweep.learners.forest.tables import ABSENT, find_slot

ROOT = 0
_STEPS_PER_ROUND = 4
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
        return node.child + node.detour - 1 if node.detour else index
    if node.kind >= BINARY_SPLIT:
        return _rare_step(tree, index, code)
    # A threshold split has no mask and a dense split an infinite threshold: no jump to mispredict.
    branch = (number_of(instance, node.feature) > node.threshold) + (code & node.code_mask)
    return node.child + branch


@kernel
def sort_to_leaf(tree: View, index: int, instance: Address) -> int:
    """Go on from the node `index`. A missing or unseen value can end the descent at a split."""
    while True:
        child = _step(tree, index, instance)
        if child == index:
            return child
        index = child


@kernel
def sort_batch(tree: View, lesson: View, stride: int, count: int, envelope: Address) -> None:
    """Sort `count` instances, and note where each ends up.

    One descent is a chain of loads that each wait for the last, so take a step for all in turn.
    Later splits only lengthen these paths: `sort_to_leaf` can go on from where they end.
    """
    # A feature that counts up, such as time, grows one long path that a whole batch shares.
    shared = ROOT
    while code_of(envelope, node_of(tree, shared).feature) != MISSING:
        child = _step(tree, shared, envelope)
        if child == shared or child != _step(tree, shared, envelope + stride):
            break
        shared = child
    workspace, reached = workspace_at(tree.workspace), reached_of(lesson)
    turns, nodes = pending_of(workspace), pending_nodes_of(workspace)
    instances = pending_instances_of(workspace)
    for turn in range(count):
        turns[turn], nodes[turn], instances[turn] = turn, shared, lesson.instances + turn * stride
    while count:
        for _ in range(_STEPS_PER_ROUND - 1):
            for place in range(count):
                nodes[place] = _step(tree, nodes[place], instances[place])
        for place in range(count):
            reached[turns[place]] = _step(tree, nodes[place], instances[place])
        moving = 0
        for place in range(count):
            turn, instance, before = turns[place], instances[place], nodes[place]
            index = reached[turn]
            turns[moving], nodes[moving], instances[moving] = turn, index, instance
            moving += index != before
        count = moving


@inlined
def prefetch_record(tree: View, index: int) -> None:
    start = tree.records + node_of(tree, index).record
    for offset in range(0, min(tree.largest_leaf, _MOST_PREFETCHED) + _CACHE_LINE, _CACHE_LINE):
        prefetch(start + offset)
