"""A Hoeffding tree with adaptive naive Bayes leaves, tested and trained an instance at a time."""

import numpy as np

from rhosweep.compiled.jit import inlined, kernel
from rhosweep.compiled.memory import choose, floats_at, ints_at, zero_bytes
from rhosweep.learners.forest.descent import prefetch_record, sort_to_leaf
from rhosweep.learners.forest.growth import add_branch, try_split
from rhosweep.learners.forest.layout import (
    ADAPTIVE,
    BALLOT_STRIDE,
    FRESH,
    HASHED_SPLIT,
    INACTIVE,
    LACKING_ORIGINS,
    LEAF,
    MAJORITY,
    MISSING,
    READY,
    UNSEEN_BRANCH,
    Address,
    View,
    by_bayes_of,
    code_of,
    counts_of,
    has_observers,
    node_of,
    reached_of,
    record_of,
    right_before_of,
    rules_at,
    weights_of,
    workspace_at,
    wrong_after_of,
)
from rhosweep.learners.forest.naive_bayes import (
    beats,
    renew_constant,
    rival_of,
    score_classes,
    score_of,
)
from rhosweep.learners.forest.observers import (
    admit_levels,
    draw_observers,
    drop_observers,
    observe,
    set_origins,
)
from rhosweep.learners.forest.reading import read, reading_of
from rhosweep.learners.forest.repacking import repack

_LOOKAHEAD = 3
_CACHED_BYTES = 2**17
"""A tree with fewer bytes of records needs no prefetching."""


@inlined
def _needs_bayes(rules: View, leaf: View) -> bool:
    """Whether naive Bayes matters here, to predict or to be judged against the majority."""
    return has_observers(leaf) & (rules.leaf_prediction != MAJORITY)


@inlined
def _trusts_bayes(rules: View, leaf: View) -> bool:
    outvoted = (rules.leaf_prediction == ADAPTIVE) & (leaf.majority_lead > 0)
    return _needs_bayes(rules, leaf) & (not outvoted)


@inlined
def _in_empty_branch(tree: View, index: int, instance: Address) -> bool:
    """A multiway split has a leaf per level up to the highest; a hashed one omits the empty."""
    node = node_of(tree, index)
    return node.kind == HASHED_SPLIT and 0 <= code_of(instance, node.feature) <= node.threshold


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
    if record_of(tree, index).state == FRESH and not draw_observers(tree, index):
        drop_observers(tree, index, INACTIVE)
    unsettled = record_of(tree, index).state == LACKING_ORIGINS
    if unsettled:
        set_origins(tree, record_of(tree, index), instance)
    if has_observers(record_of(tree, index)) and not admit_levels(tree, index, instance):
        drop_observers(tree, index, INACTIVE)
    reading = reading_of(record_of(tree, index), workspace_at(tree.workspace), tree.classes)
    read(tree, reading, instance)
    if unsettled and has_observers(record_of(tree, index)):
        score_classes(reading, False)
    return index


@inlined
def _count(leaf: View, label: int, weight: np.float32) -> None:
    counts, majority = floats_at(counts_of(leaf)), leaf.majority
    count, most = counts[label] + weight, counts[majority]
    counts[label] = count
    leaf.majority = choose((count > most) | ((count == most) & (label < majority)), label, majority)


@inlined
def _fill_ballot(lesson: View, turn: int, classes: int, row: Address, by_bayes: bool) -> None:
    by_bayes_of(lesson)[turn] = by_bayes
    ballots = floats_at(lesson.ballots + 4 * turn)
    for label in range(classes):
        ballots[label * BALLOT_STRIDE] = floats_at(row)[label]


@inlined
def _take_turn(tree: View, lesson: View, turn: int, classes: int) -> None:
    """Predict an instance, learn it, and note whether it is still predicted wrongly."""
    rules, workspace = rules_at(tree.rules), workspace_at(tree.workspace)
    weight, label = weights_of(lesson)[turn], ints_at(lesson.labels)[turn]
    instance, index = lesson.instances + 8 * rules.features * turn, reached_of(lesson)[turn]
    abstains = False
    if node_of(tree, index).kind != LEAF:
        index = sort_to_leaf(tree, index, instance)
        abstains = _in_empty_branch(tree, index, instance)
    leaf = record_of(tree, index)
    reading, complete = reading_of(leaf, workspace, classes), not ints_at(lesson.gaps)[turn]
    read(tree, reading, instance)
    majority_right = bayes_right = leaf.majority == label
    rival = (0, np.float32(0))
    if _needs_bayes(rules, leaf):
        score_classes(reading, complete & (leaf.state != LACKING_ORIGINS))
        rival = rival_of(reading, label)
        bayes_right = beats(label, floats_at(workspace.scores)[label], rival)

    if lesson.voting:
        by_bayes = _trusts_bayes(rules, leaf)
        row = choose(by_bayes, workspace.scores, counts_of(leaf))
        _fill_ballot(lesson, turn, classes, workspace.zeros if abstains else row, by_bayes)
        right = choose(by_bayes, int(bayes_right), int(majority_right))
        right_before_of(lesson)[turn] = int(label == 0) if abstains else right
    if weight == 0:
        return

    leaf.majority_lead += weight * np.float32(int(majority_right) - int(bayes_right))
    if leaf.state != READY:
        index = _prepare_leaf(tree, index, instance)
        leaf = record_of(tree, index)
        if node_of(tree, index).kind != LEAF:
            wrong_after_of(lesson)[turn] = leaf.majority != label
            return
        reading = reading_of(leaf, workspace, classes)
        rival = rival_of(reading, label)
    _count(leaf, label, weight)
    observe(reading, label, weight)
    tree.work += 1 + leaf.numerics + leaf.nominals

    right = int(leaf.majority == label)
    if _needs_bayes(rules, leaf):
        constant = renew_constant(reading, label, complete)
        if lesson.voting:
            bayes_right = beats(label, score_of(reading, label, constant), rival)
            right = choose(_trusts_bayes(rules, leaf), int(bayes_right), right)
    leaf.gained += weight
    if leaf.gained >= rules.grace_period and has_observers(leaf):
        try_split(tree, index)
        if not has_observers(record_of(tree, index)):
            right = int(record_of(tree, sort_to_leaf(tree, index, instance)).majority == label)
    wrong_after_of(lesson)[turn] = 1 - right


@kernel
def test_then_train(tree: View, lesson: View, start: int, stop: int, count: int) -> None:
    """Go through the turns from `start` to `stop` of a sorted batch of `count`."""
    for turn in range(start, stop):
        if tree.record_end > _CACHED_BYTES:
            prefetch_record(tree, reached_of(lesson)[min(turn + _LOOKAHEAD, count - 1)])
        if not lesson.voting and weights_of(lesson)[turn] == 0:
            continue
        # Knowing the commonest number of classes, the compiler does away with loops over them.
        if tree.classes == 2:
            _take_turn(tree, lesson, turn, 2)
        else:
            _take_turn(tree, lesson, turn, tree.classes)
        if tree.overfull:
            repack(tree)
            if tree.out_of_memory:
                return
