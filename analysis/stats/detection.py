"""How well detectors' alarms match a stream's known drifts."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rhosweep.analysis.parts import require_part
from rhosweep.errors import InputError
from rhosweep.learners.learner import EventKind

LEAST_TOLERANCE = 1000
TOLERATED_SHARE = 0.02
"""Of the way to the next drift or the end. A long stream may have drifts that are slow to show."""

_NAMES = ["learner", "stream", "lambda"]


class Matches(NamedTuple):
    delays: NDArray[np.int64]
    """From the centre of each detected drift to its first alarm."""
    missed: int
    false_alarms: int


def match_alarms(
    alarms: NDArray[np.int64],
    drifts: Sequence[Mapping[str, int]],
    instances: int,
    tolerance: int | None = None,
) -> Matches:
    """A drift is detected by the first alarm from its onset until `tolerance` after its end.

    It lasts from a width before its centre to a width after. Further alarms in that time are
    neither right nor false, as the concept is still changing.

    >>> match_alarms(np.array([40, 130, 150]), [{"position": 100, "width": 0}], 5000)
    Matches(delays=array([30]), missed=0, false_alarms=2)
    """
    ordered = sorted((drift["position"], drift["width"]) for drift in drifts)
    # Where drifts overlap, each keeps the time up to its own centre.
    onsets = [
        max(centre - width, earlier + 1)
        for (centre, width), (earlier, _) in zip(ordered, [(-1, 0), *ordered], strict=False)
    ]
    delays, explained = [], 0
    for (centre, width), onset, following in zip(
        ordered, onsets, [*onsets[1:], instances], strict=False
    ):
        usual = max(LEAST_TOLERANCE, int(TOLERATED_SHARE * (following - centre)))
        end = centre + width + 1
        deadline = end + (usual if tolerance is None else tolerance)
        first, during, last = alarms.searchsorted(np.minimum([onset, end, deadline], following))
        if first < last:
            delays.append(alarms[first] - centre)
            explained += max(1, int(during - first))
    return Matches(np.array(delays, np.int64), len(drifts) - len(delays), len(alarms) - explained)


def detection_scores(runs: pd.DataFrame, tolerance: int | None = None) -> pd.DataFrame:
    """A row per learner with a detector, λ and stream with known drifts, over all seeds.

    The runs need `parts=["events"]`. `drifts`, `missed` and `false_alarms` are per run, `delay`
    is the mean over detected drifts, and `precision` and `recall` are in percent.
    """
    require_part(runs, "events")
    if tolerance is not None and not (isinstance(tolerance, int | np.integer) and tolerance >= 0):
        raise InputError(f"the tolerance is a number of instances, not {tolerance!r}")
    rows = []
    for names, seeds in with_detectors(runs).groupby(_NAMES, sort=False, dropna=False):
        matches = [
            match_alarms(alarms_of(run.events), drifts, run.instances, tolerance)
            for run in seeds.itertuples()
            if (drifts := json.loads(run.drifts))
        ]
        if matches:
            rows.append((*names, *_pooled(matches)))
    scores = ["seeds", "drifts", "delay", "missed", "false_alarms", "precision", "recall"]
    return pd.DataFrame(rows, columns=[*_NAMES, *scores])


def with_detectors(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs of learners that count their alarms, even if they raised none."""
    return runs[runs["alarms"].notna()] if "alarms" in runs else runs[:0]


def alarms_of(events: NDArray[np.void]) -> NDArray[np.int64]:
    return events["index"][events["kind"] == EventKind.ALARM]


def _pooled(matches: Sequence[Matches]) -> tuple[float, ...]:
    delays, seeds = np.concatenate([one.delays for one in matches]), len(matches)
    found, missed = len(delays), sum(one.missed for one in matches)
    false = sum(one.false_alarms for one in matches)
    return (
        seeds,
        (found + missed) / seeds,
        delays.mean() if found else np.nan,
        missed / seeds,
        false / seeds,
        100 * found / (found + false) if found + false else np.nan,
        100 * found / (found + missed),
    )
