"""One instance in one Hoeffding tree with adaptive naive Bayes leaves."""

import math

import numpy as np

from rhosweep.compiled.jit import inlined, kernel
from rhosweep.compiled.lane_math import Ints, exp2
from rhosweep.compiled.lanes import (
    filled,
    lane_sum,
    load_floats,
    load_ints,
    store,
    to_ints,
    where,
    width_of,
)
from rhosweep.compiled.memory import floats_at, zero_bytes
from rhosweep.learners.forest.growth import add_branch, try_split
from rhosweep.learners.forest.layout import (
    ADAPTIVE,
    FRESH,
    GROWING_TABLES,
    HASHED_SPLIT,
    INACTIVE,
    LEAF,
    MAJORITY,
    MISSING,
    READY,
    UNSEEN_BRANCH,
    Address,
    View,
    code_of,
    counts_of,
    node_of,
    record_of,
    rules_at,
)
from rhosweep.learners.forest.naive_bayes import load_classes
from rhosweep.learners.forest.observers import draw_observers, drop_observers, observe, widen_tables


@inlined
def has_observers(record: View) -> bool:
    return record.state < FRESH


@inlined
def needs_bayes(rules: View, record: View) -> bool:
    """Whether naive Bayes matters here, to predict or to be judged against the majority."""
    return has_observers(record) & (rules.leaf_prediction != MAJORITY)


@inlined
def trusts_bayes(rules: View, record: View) -> bool:
    outvoted = (rules.leaf_prediction == ADAPTIVE) & (record.majority_lead > 0)
    return needs_bayes(rules, record) & (not outvoted)


@inlined
def in_empty_branch(tree: View, index: int, instance: Address) -> bool:
    """A multiway split has a leaf per level up to the highest; a hashed one omits the empty."""
    node = node_of(tree, index)
    return node.kind == HASHED_SPLIT and 0 <= code_of(instance, node.feature) <= node.threshold


@inlined
def add_vote(
    votes: Address,
    classes: int,
    record: View,
    by_bayes: bool,
    scores: Address,
    best: int,
    strength: float,
    lanes: Ints,
) -> None:
    """Share `strength` among the classes, as whole numbers so that order does not matter."""
    top, width = floats_at(scores)[best], width_of(lanes)
    bayes_lanes = lanes < width * by_bayes
    total, first = filled(0, lanes), 0
    while first < classes:
        real = lanes < classes - first
        by_score = where(real, exp2(load_floats(scores + 4 * first, lanes) - top), 0)
        shares = where(bayes_lanes, by_score, load_classes(counts_of(record), first, real))
        store(scores + 4 * (classes + width + first), shares)
        total, first = total + shares, first + width
    whole = lane_sum(total)
    if whole < 1e-20 or (by_bayes & (top == -math.inf)):
        return
    scale, first = np.float32(strength) / whole, 0
    while first < classes:
        shares = load_floats(scores + 4 * (classes + width + first), lanes)
        store(votes + 4 * first, load_ints(votes + 4 * first, lanes) + to_ints(shares * scale))
        first += width


@kernel
def _prepare_leaf(tree: View, index: int, instance: Address) -> int:
    """Do what learning needs beyond updating numbers. Return the node that is to learn."""
    node = node_of(tree, index)
    if node.kind == HASHED_SPLIT and code_of(instance, node.feature) != MISSING:
        index = add_branch(tree, index, code_of(instance, node.feature))
    elif node.kind == UNSEEN_BRANCH:
        node.kind = LEAF
        record_of(tree, index).majority = 0
        zero_bytes(counts_of(record_of(tree, index)), 4 * tree.classes)
    fits = record_of(tree, index).state != FRESH or draw_observers(tree, index)
    if fits and record_of(tree, index).state == GROWING_TABLES:
        fits = widen_tables(tree, index)
    if not fits:
        drop_observers(tree, index, INACTIVE)
    return index


@kernel
def learn(
    tree: View, index: int, instance: Address, label: int, weight: np.float32, bayes_class: int
) -> int:
    """Learn an instance whose descent ended at `index`. Return the node that learnt it.

    `bayes_class` is what naive Bayes predicted there.
    """
    leaf = record_of(tree, index)
    leaf.majority_lead += weight * np.float32(
        np.int64(leaf.majority == label) - np.int64(bayes_class == label)
    )
    if leaf.state != READY:
        index = _prepare_leaf(tree, index, instance)
        if node_of(tree, index).kind != LEAF:
            return index
        leaf = record_of(tree, index)

    counts, majority = floats_at(counts_of(leaf)), leaf.majority
    count, most = counts[label] + weight, counts[majority]
    counts[label] = count
    leaf.majority = label if (count > most) | ((count == most) & (label < majority)) else majority
    observe(tree, leaf, instance, label, weight)
    tree.updates += 1
    tree.work += 1 + leaf.numerics + leaf.nominals

    leaf.gained += weight
    if leaf.gained >= rules_at(tree.rules).grace_period and has_observers(leaf):
        try_split(tree, index)
    return index
