"""How far accuracy dips at each known drift, and how long it takes to recover."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rhosweep.analysis.basis import Basis
from rhosweep.analysis.parts import require_part
from rhosweep.errors import InputError

RECOVERED_SHARE = 0.9
_BITS = 8
_SHORTEST_WINDOW, _USUAL_WINDOW = 100, 1000
# The lowest of some hundred windows lies about three standard errors down by chance alone.
_STANDARD_ERRORS = 4.5


class Dip(NamedTuple):
    """Accuracies are in percent, and means over seeds. They are NaN if drifts are too close."""

    drift: int
    """The instance at its centre."""
    window: int
    before: float = np.nan
    lowest: float = np.nan
    after: float = np.nan
    depth: float = np.nan
    clear: bool = False
    """Whether the dip is deeper than chance would make it."""
    recovery: float = np.nan
    """Instances from the drift's centre. NaN without a clear dip, and infinite without a rise."""


def drift_recovery(runs: pd.DataFrame, along: str = "lambda") -> pd.DataFrame:
    """A `Dip` per learner, stream, λ and known drift. The runs need `parts=["correct"]`."""
    require_part(runs, "correct")
    names = ["learner", "stream", Basis(along=along).along]
    rows = []
    if len(runs):
        places = Basis(along=along).select(runs).assign(drifts=runs["drifts"].to_numpy())
        keys = ["learner", "stream", "value", "drifts"]
        for (*place, drifts), group in places.groupby(keys, sort=False, dropna=False):
            seeds = runs.iloc[group.index]
            if seeds["instances"].nunique() > 1:
                raise InputError(f"the runs on {place[1]} differ in length")
            bits, instances = seeds["correct"].tolist(), int(seeds["instances"].iloc[0])
            rows += [(*place, *dip) for dip in dips_of(bits, instances, json.loads(drifts))]
    return pd.DataFrame(rows, columns=[*names, *Dip._fields])


def dips_of(
    seeds: list[NDArray[np.uint8]], instances: int, drifts: list[dict[str, int]]
) -> Iterator[Dip]:
    """From each seed's packed bits. Positions here count bytes, so eight instances each."""
    if not drifts:
        return
    length = instances // _BITS
    right = np.zeros(length, np.int64)
    for bits in seeds:
        right += np.bitwise_count(bits[:length])
    totals = np.append(0, right.cumsum()) / (_BITS * len(seeds))
    drifts = sorted(drifts, key=lambda drift: drift["position"])
    centres = [0, *(drift["position"] // _BITS for drift in drifts)]
    # A width before its centre, a drift has 2% of the new concept.
    onsets = [min(length, (drift["position"] - drift["width"]) // _BITS) for drift in drifts]
    for at, drift in enumerate(drifts):
        previous, onset, end = centres[at], onsets[at], [*onsets, length][at + 1]
        window = int(np.clip((end - onset) * _BITS // 50, _SHORTEST_WINDOW, _USUAL_WINDOW))
        window = -(-max(window, drift["width"] // 5) // _BITS)
        if min(onset - previous, end - centres[at + 1]) >= window:
            yield _dip(totals, len(seeds), drift["position"], (previous, onset, end), window)
        else:
            yield Dip(drift["position"], window * _BITS)


def _dip(
    totals: NDArray[np.float64], seeds: int, centre: int, edges: tuple[int, int, int], window: int
) -> Dip:
    previous, onset, end = edges

    def settled(start: int, stop: int) -> tuple[float, int]:
        span = max(window, (stop - start) // 10)
        return (totals[stop] - totals[stop - span]) / span, span

    (before, before_span), (after, after_span) = settled(previous, onset), settled(onset, end)
    sliding = (totals[onset + window : end + 1] - totals[onset : end + 1 - window]) / window
    trough = int(sliding.argmin())
    lowest = sliding[trough]

    def clearly_above(level: float, span: int) -> bool:
        middle = (level + lowest) / 2
        variance = middle * (1 - middle) * (1 / window + 1 / span) / (_BITS * seeds)
        return bool(level - lowest > _STANDARD_ERRORS * np.sqrt(variance))

    clear = clearly_above(before, before_span)
    recovery = np.inf if clear else np.nan
    if clear and clearly_above(after, after_span):
        # The new concept may be harder than the old, so that the old level is out of reach.
        regained = sliding[trough:] >= lowest + RECOVERED_SHARE * (min(before, after) - lowest)
        if regained.any():
            recovery = max(0, (onset + trough + regained.argmax() + window / 2) * _BITS - centre)
    return Dip(
        drift=centre,
        window=window * _BITS,
        before=100 * before,
        lowest=100 * lowest,
        after=100 * after,
        depth=100 * (before - lowest),
        clear=clear,
        recovery=float(recovery),
    )
