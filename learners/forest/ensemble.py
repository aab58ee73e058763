"""The forest's loop: each member in turn tests and trains on a whole chunk.

Given their weights, members are independent, so this is exactly test-then-train, and one tree
stays in cache.
"""

import numpy as np
from numba import types

from rhosweep.compiled.jit import entry_point, inlined
from rhosweep.compiled.memory import floats_at, record_viewer, zero_bytes
from rhosweep.learners.forest import adwin
from rhosweep.learners.forest.descent import sort_batch
from rhosweep.learners.forest.growth import clear
from rhosweep.learners.forest.layout import (
    BATCH,
    CLOCK,
    MEMBER_BYTES,
    Address,
    View,
    chunk_at,
    member_at,
    right_before_of,
    rules_at,
    strengths_of,
    tree_of,
    weights_of,
    workspace_at,
    wrong_after_of,
)
from rhosweep.learners.forest.randomness import poisson_weight
from rhosweep.learners.forest.repacking import repack
from rhosweep.learners.forest.tree import test_then_train
from rhosweep.learners.forest.voting import cast_votes
from rhosweep.learners.learner import EVENT, EventKind

OUT_OF_MEMORY = -1

_event_at = record_viewer(EVENT)
_EVENT_BYTES = EVENT.itemsize
_WARNING, _REPLACEMENT = int(EventKind.WARNING), int(EventKind.REPLACEMENT)


@inlined
def _record_event(chunk: View, member: View, number: int, position: int, kind: int) -> None:
    slot = number * chunk.events_per_member + member.event_count
    event = _event_at(chunk.events + slot * _EVENT_BYTES)
    event.index, event.kind, event.member = chunk.position + position, kind, number
    member.event_count += 1


@inlined
def _watch(rules: View, chunk: View, member: View, number: int, position: int) -> bool:
    """Feed the detectors and act on their signals. True if a tree was started or replaced."""
    errors, member.recent_errors, member.waiting = member.recent_errors, 0, 0
    if not rules.drift_detection:
        return False
    warned = rules.background_trees != 0
    warned = warned and adwin.error_rose(member.warning, errors, rules.warning_delta)
    if warned:
        clear(tree_of(member, 1 - member.foreground))
        member.has_background = True
        adwin.renew(member.warning)
        _record_event(chunk, member, number, position, _WARNING)
    drifted = adwin.error_rose(member.drift, errors, rules.drift_delta)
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
def _resample(
    rules: View, chunk: View, member: View, workspace: View, start: int, turn: int, count: int
) -> int:
    """Draw weights from `turn` until the detectors are due. Return the turn after the last."""
    given, wanted = floats_at(chunk.weights + 4 * start), CLOCK - member.waiting
    while turn < count and wanted:
        draw = poisson_weight(rules, member.seed, chunk.position + start + turn) * chunk.learning
        weight = given[turn] * np.float32(draw)
        weights_of(workspace.lesson)[turn] = weight
        weights_of(workspace.background_lesson)[turn] = given[turn] * np.float32(min(draw, 1))
        turn, wanted = turn + 1, wanted - int(weight > 0)
    return turn


@inlined
def _tally(
    rules: View, chunk: View, member: View, workspace: View, start: int, first: int, stop: int
) -> None:
    """Keep the running accuracy, which gives each vote its strength, and queue the errors."""
    lesson, given = workspace.lesson, floats_at(chunk.weights + 4 * start)
    seen, correct, errors, waiting = (
        member.seen,
        member.correct,
        member.recent_errors,
        member.waiting,
    )
    for turn in range(first, stop):
        percent = 100 * correct / seen if rules.weighted_vote and correct > 0 else 1
        strengths_of(workspace)[turn] = rules.vote_unit * percent
        weight, trained = given[turn] * chunk.learning, int(weights_of(lesson)[turn] > 0)
        seen, correct = seen + weight, correct + weight * right_before_of(lesson)[turn]
        errors |= (wrong_after_of(lesson)[turn] & trained) << waiting
        waiting += trained
    member.seen, member.correct, member.recent_errors, member.waiting = (
        seen,
        correct,
        errors,
        waiting,
    )


@inlined
def _run_batch(
    rules: View, chunk: View, member: View, workspace: View, number: int, start: int
) -> int:
    """Go through instances from `start`, to the end of their batch or until the trees change."""
    tree, background = tree_of(member, member.foreground), tree_of(member, 1 - member.foreground)
    lesson, background_lesson = workspace.lesson, workspace.background_lesson
    count, stride = min(chunk.count - start, BATCH - start % BATCH), 8 * rules.features
    lesson.instances = background_lesson.instances = chunk.instances + start * stride
    lesson.gaps = background_lesson.gaps = chunk.gaps + 4 * start
    lesson.labels = background_lesson.labels = chunk.labels + 4 * start
    envelope = chunk.envelopes + start // BATCH * 2 * stride
    sort_batch(tree, lesson, stride, count, envelope)
    trains_background = member.has_background & chunk.learning
    if trains_background:
        sort_batch(background, background_lesson, stride, count, envelope)

    stop = 0
    while stop < count and not tree.out_of_memory | background.out_of_memory:
        first, stop = stop, _resample(rules, chunk, member, workspace, start, stop, count)
        test_then_train(tree, lesson, first, stop, count)
        if trains_background:
            test_then_train(background, background_lesson, first, stop, count)
        _tally(rules, chunk, member, workspace, start, first, stop)
        if member.waiting == CLOCK and _watch(rules, chunk, member, number, start + stop - 1):
            break
    cast_votes(workspace, chunk, rules.classes, start, stop)
    return start + stop


@entry_point(*[types.int64] * 6)
def run_members(
    rules_address: Address,
    chunk_address: Address,
    members: Address,
    workspace_address: Address,
    first: int,
    end: int,
) -> int:
    """Run the members from `first` to `end`. Return their number of events, or OUT_OF_MEMORY."""
    rules, chunk = rules_at(rules_address), chunk_at(chunk_address)
    workspace, events = workspace_at(workspace_address), 0
    for label in range(rules.classes):
        zero_bytes(workspace.votes + 4 * label * chunk.capacity, 4 * chunk.count)
    for number in range(first, end):
        member, position = member_at(members + number * MEMBER_BYTES), 0
        member.event_count = 0
        while position < chunk.count:
            for which in range(2):
                tree = tree_of(member, which)
                tree.rules, tree.workspace = rules_address, workspace_address
                if tree.classes != rules.classes:
                    repack(tree)
                if tree.out_of_memory:
                    return OUT_OF_MEMORY
            position = _run_batch(rules, chunk, member, workspace, number, position)
        events += member.event_count
    return events
