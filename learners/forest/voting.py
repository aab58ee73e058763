"""Turning a tree's ballots into votes. Lanes stand for instances."""

import math

from rhosweep.compiled.jit import kernel
from rhosweep.compiled.lane_math import exp2
from rhosweep.compiled.lanes import filled, load_floats, load_ints, maximum, store, to_ints, where
from rhosweep.compiled.memory import address_of
from rhosweep.learners.forest.layout import (
    BALLOT_STRIDE,
    WIDE,
    View,
    by_bayes_of,
    strengths_of,
    wide_lanes,
)


@kernel
def cast_votes(workspace: View, chunk: View, classes: int, start: int, count: int) -> None:
    """Share each strength among the classes, as whole numbers so that order does not matter."""
    lesson, lanes, line = workspace.lesson, wide_lanes(), 4 * BALLOT_STRIDE
    for first in range(0, count, WIDE):
        ballots, real = lesson.ballots + 4 * first, lanes < count - first
        by_bayes = load_ints(address_of(by_bayes_of(lesson)) + 4 * first, lanes) > 0
        top, total = filled(-math.inf, lanes), filled(0, lanes)
        for label in range(classes):
            top = maximum(load_floats(ballots + label * line, lanes), top)
        for label in range(classes):
            ballot = load_floats(ballots + label * line, lanes)
            # Counts are never negative: `maximum` only keeps this from becoming a masked store.
            share = where(by_bayes, exp2(ballot - top), maximum(ballot, 0))
            store(ballots + label * line, share)
            total += share
        strength = load_floats(address_of(strengths_of(workspace)) + 4 * first, lanes)
        votes_at_all = real & (total > 1e-20) & (top > -math.inf)
        for label in range(classes):
            share = load_floats(ballots + label * line, lanes) * (strength / total)
            votes = workspace.votes + 4 * (label * chunk.capacity + start + first)
            store(votes, load_ints(votes, lanes) + to_ints(where(votes_at_all, share, 0)))
