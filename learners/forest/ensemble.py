"""The forest's loop: each member in turn tests and trains on a whole chunk.

Given their weights, members are independent, so this is exactly test-then-train, and one tree
stays in cache.
"""

import numpy as np
from numba import types

from rhosweep.compiled.jit import entry_point, inlined
from rhosweep.compiled.lane_math import Ints
from rhosweep.compiled.memory import floats_at, ints_at, record_viewer, zero_bytes
from rhosweep.learners.forest import adwin
from rhosweep.learners.forest.descent import prefetch_record, sort_batch, sort_to_leaf
from rhosweep.learners.forest.growth import clear
from rhosweep.learners.forest.layout import (
    BATCH,
    MEMBER_BYTES,
    REACHED,
    Address,
    View,
    chunk_at,
    eight_lanes,
    member_at,
    record_of,
    rules_at,
    tree_of,
    workspace_at,
)
from rhosweep.learners.forest.naive_bayes import score_classes
from rhosweep.learners.forest.randomness import poisson_weight
from rhosweep.learners.forest.repacking import repack
from rhosweep.learners.forest.tree import (
    add_vote,
    in_empty_branch,
    learn,
    needs_bayes,
    trusts_bayes,
)
from rhosweep.learners.learner import EVENT, EventKind

_event_at = record_viewer(EVENT)
_EVENT_BYTES = EVENT.itemsize
_WARNING, _REPLACEMENT = int(EventKind.WARNING), int(EventKind.REPLACEMENT)
_LOOKAHEAD = 3
OUT_OF_MEMORY = -1


@inlined
def _record_event(chunk: View, member: View, number: int, position: int, kind: int) -> None:
    slot = number * chunk.events_per_member + member.event_count
    event = _event_at(chunk.events + slot * _EVENT_BYTES)
    event.index, event.kind, event.member = chunk.position + position, kind, number
    member.event_count += 1


@inlined
def _watch(rules: View, chunk: View, member: View, number: int, position: int, error: int) -> bool:
    """Feed the detectors and act on their signals. True if a tree was started or replaced."""
    warned = rules.background_trees and adwin.error_rose(member.warning, error, rules.warning_delta)
    if warned:
        clear(tree_of(member, 1 - member.foreground))
        member.has_background = True
        adwin.renew(member.warning)
        _record_event(chunk, member, number, position, _WARNING)
    drifted = adwin.error_rose(member.drift, error, rules.drift_delta)
    if drifted:
        clear(tree_of(member, member.foreground))
        if member.has_background:
            member.foreground, member.has_background = 1 - member.foreground, False
            adwin.renew(member.warning)
        adwin.renew(member.drift)
        member.seen = member.correct = 0
        _record_event(chunk, member, number, position, _REPLACEMENT)
    return warned or drifted


@inlined
def _bayes_class(
    rules: View, tree: View, leaf: View, instance: Address, scores: Address, lanes: Ints
) -> int:
    if needs_bayes(rules, leaf):
        return score_classes(tree, leaf, instance, 0, tree.classes, scores, lanes)
    return leaf.majority


@inlined
def _run_batch(rules: View, chunk: View, member: View, number: int, start: int, lanes: Ints) -> int:
    """Go through instances from `start`, to the end of their batch or until the trees change."""
    tree, background = tree_of(member, member.foreground), tree_of(member, 1 - member.foreground)
    workspace, classes, stride = workspace_at(tree.workspace), rules.classes, 8 * rules.features
    scores, reached = workspace.scores, tree.workspace + REACHED
    count = min(chunk.count - start, BATCH - start % BATCH)
    instances, envelope = (
        chunk.instances + start * stride,
        chunk.envelopes + start // BATCH * 2 * stride,
    )
    sort_batch(tree, instances, stride, count, envelope, reached)
    if member.has_background and chunk.learning:
        sort_batch(background, instances, stride, count, envelope, reached + 4 * BATCH)

    for turn in range(count):
        position, instance = start + turn, instances + turn * stride
        ahead = min(turn + _LOOKAHEAD, count - 1)
        prefetch_record(tree, ints_at(reached)[ahead])

        index = sort_to_leaf(tree, ints_at(reached)[turn], instance)
        leaf = record_of(tree, index)
        scored = needs_bayes(rules, leaf)
        bayes_class = _bayes_class(rules, tree, leaf, instance, scores, lanes)
        by_bayes = trusts_bayes(rules, leaf)
        predicted = bayes_class if by_bayes else leaf.majority
        if in_empty_branch(tree, index, instance):
            predicted = 0
        else:
            weighted = rules.weighted_vote and member.correct > 0
            strength = rules.vote_unit * (100 * member.correct / member.seen if weighted else 1)
            votes = workspace.votes + 4 * classes * position
            add_vote(votes, classes, leaf, by_bayes, scores, bayes_class, strength, lanes)
        if not chunk.learning:
            continue

        label, weight = ints_at(chunk.labels)[position], floats_at(chunk.weights)[position]
        member.seen += weight
        member.correct += weight * (predicted == label)
        resampled = weight * np.float32(
            poisson_weight(rules, member.seed, chunk.position + position)
        )
        if resampled == 0:
            continue
        index = learn(tree, index, instance, label, resampled, bayes_class)

        # The detectors watch the error after training. Only the label's score can have changed.
        index = sort_to_leaf(tree, index, instance)
        leaf = record_of(tree, index)
        predicted = leaf.majority
        if rules.drift_detection and trusts_bayes(rules, leaf):
            first, last = (label, label + 1) if scored else (0, classes)
            predicted = score_classes(tree, leaf, instance, first, last, scores, lanes)

        if member.has_background:
            prefetch_record(background, ints_at(reached)[BATCH + ahead])
            index = sort_to_leaf(background, ints_at(reached)[BATCH + turn], instance)
            leaf = record_of(background, index)
            bayes_class = _bayes_class(rules, background, leaf, instance, scores, lanes)
            learn(background, index, instance, label, weight, bayes_class)

        error = int(predicted != label)
        if rules.drift_detection and _watch(rules, chunk, member, number, position, error):
            return position + 1
        if tree.overfull | background.overfull:
            return position + 1
    return start + count


@entry_point(*[types.int64] * 6)
def run_members(
    rules: Address, chunk: Address, members: Address, workspace: Address, first: int, end: int
) -> int:
    """Run the members from `first` to `end`. Return their number of events, or OUT_OF_MEMORY."""
    classes, count, events = rules_at(rules).classes, chunk_at(chunk).count, 0
    zero_bytes(workspace_at(workspace).votes, 4 * classes * count)
    for number in range(first, end):
        member, position = member_at(members + number * MEMBER_BYTES), 0
        member.event_count = 0
        while position < count:
            for which in range(2):
                tree = tree_of(member, which)
                tree.rules, tree.workspace = rules, workspace
                if tree.overfull or tree.classes != classes:
                    repack(tree)
                if tree.out_of_memory:
                    return OUT_OF_MEMORY
            position = _run_batch(
                rules_at(rules), chunk_at(chunk), member, number, position, eight_lanes()
            )
        events += member.event_count
    return events
