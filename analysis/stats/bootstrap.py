"""How sure ρ is, from a bootstrap that resamples whole seeds."""

import functools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from rhosweep.analysis.rho import BEST_RANK, TIED_RHO, WORST_RANK, harmonic_mean, rank
from rhosweep.analysis.stats.intervals import CONFIDENCE, FEWEST_SEEDS, margin, margin_of_average
from rhosweep.analysis.stats.noise import repeated_measures_p
from rhosweep.analysis.stats.trials import Floats, Trials, highest, per_learner
from rhosweep.analysis.wording import counted, of_learner

RESAMPLES = 2000
_RANKS_KNOWN_BELOW, _OF_ALL_STREAMS = 0.01, 0.1
"""The p of one stream, and the sum over all: among many, some would pass by chance."""
_SEEDS_DRAWN_AT_ONCE = 2**22
_thread_pools = functools.cache(ThreadpoolController)


@dataclass(frozen=True)
class Uncertainty:
    bounds: dict[str, Floats]
    """Of `score`, `cost` and `rho`: low and high, by stream and then their average, by λ."""
    p_best: Floats
    """The share of resamples in which each λ has the highest mean ρ."""
    contends: NDArray[np.bool_]
    """Whether each λ is among those that cannot be told apart from the best."""


def rho_intervals(runs: pd.DataFrame, **basis: str) -> pd.DataFrame:
    """Mean ρ per `(learner, lambda)` with its 95% interval, `p_best` and `contends`.

    With fewer than five seeds all but `rho` are missing, and a warning says so.
    """

    def analyse(trials: Trials) -> pd.DataFrame:
        if trials.seeds < FEWEST_SEEDS:
            warnings.warn(
                f"too few seeds for an interval on ρ{of_learner(trials.learner)}: "
                f"{counted(trials.seeds, 'complete seed')}, and it takes {FEWEST_SEEDS}",
                stacklevel=4,
            )
        return interval_table(trials, uncertainty(trials))

    return per_learner(analyse, runs, **basis)


def interval_table(trials: Trials, sure: Uncertainty | None) -> pd.DataFrame:
    mean = trials.rho.mean(axis=0)
    low, high = sure.bounds["rho"][:, -1] if sure else (np.nan, np.nan)
    table = pd.DataFrame({"rho": mean, "low": low, "high": high}, trials.index)
    table["p_best"] = sure.p_best if sure else np.nan
    table["contends"] = pd.array(sure.contends if sure else [None] * len(mean), "boolean")
    return table


def uncertainty(trials: Trials) -> Uncertainty | None:
    """None if some stream has too few seeds."""
    if trials.seeds < FEWEST_SEEDS:
        return None
    centres, margins, total = [], [], np.zeros(1)
    level = min(_RANKS_KNOWN_BELOW, _OF_ALL_STREAMS / len(trials.streams))
    for scores, costs in zip(trials.scores, trials.costs, strict=True):
        score, cost = np.hsplit(_resampled_means(np.hstack([scores, costs])), 2)
        ranks = rank(score), rank(-cost)
        least, most = map(harmonic_mean, *map(_rank_range, ranks, (scores, costs), [level] * 2))
        values = np.array([least, most, harmonic_mean(*ranks)])
        errors = values[:, 1:] - values[:, :1]
        centres.append(values[:2, 0].copy())
        margins.append(_symmetric_margin(errors[:2]))
        total = total + errors
    errors = total / len(trials.streams)
    centre = np.stack([*centres, np.mean(centres, axis=0)], 1)
    below, above = np.stack([*margins, _symmetric_margin(errors[:2])], 1)
    bounds = {
        "score": _bounds_of_means(trials.scores),
        "cost": _bounds_of_means(trials.costs),
        "rho": np.clip([centre[0] - below, centre[1] + above], WORST_RANK, BEST_RANK),
    }
    mean = trials.rho.mean(axis=0)
    winners = highest(mean + errors[-1])
    p_best = (winners / winners.sum(axis=1, keepdims=True)).mean(axis=0)
    return Uncertainty(bounds, p_best, _contenders(mean, errors[-1]))


def _bounds_of_means(streams: list[Floats]) -> Floats:
    means = [seeds.mean(axis=0) for seeds in streams]
    centres = np.array([*means, np.mean(means, axis=0)])
    margins = np.array([*map(margin, streams), margin_of_average(streams)])
    return np.array([centres - margins, centres + margins])


def _rank_range(ranks: Floats, seeds: Floats, level: float) -> tuple[Floats, Floats]:
    """Where seeds cannot tell the λs apart, the true ranks may be anything.

    Resamples miss this: they all rank noise, and so average out over streams to a wrong value.
    """
    if np.ptp(seeds, axis=1).any() and repeated_measures_p(seeds) >= level:
        return np.full_like(ranks, WORST_RANK), np.full_like(ranks, BEST_RANK)
    return ranks, ranks


def _symmetric_margin(errors: Floats) -> Floats:
    """Half the width of an interval, from resamples along the second axis.

    Noise biases ρ, and resamples repeat that bias. Percentiles of the resamples would move the
    interval further from the truth, whereas this widens it.
    """
    return np.quantile(np.abs(errors), CONFIDENCE, axis=1)


def _resampled_means(seeds: Floats) -> Floats:
    """The means as they were measured, and then a row per resample.

    A drawn seed brings all its λs, and streams with the same seeds get the same draws.
    """
    count, mean = len(seeds), seeds.mean(axis=0)
    batches = _few_weights(count) if count * RESAMPLES < _SEEDS_DRAWN_AT_ONCE else _weights(count)
    # On a busy machine, threads make products this small far slower.
    with _thread_pools().limit(limits=1):
        return np.vstack([mean, *(mean + weights @ (seeds - mean) for weights in batches)])


def _weights(seeds: int) -> Iterator[Floats]:
    """A row per resample and a column per seed, in batches that bound the memory.

    Each row is stretched as Student's t stretches a normal, since few seeds understate their own
    spread: unstretched, a 95% interval on the mean of five covers 84%.
    """
    random = np.random.default_rng(seeds)
    batch = max(1, _SEEDS_DRAWN_AT_ONCE // seeds)
    for done in range(0, RESAMPLES, batch):
        rows = min(batch, RESAMPLES - done)
        counts = random.multinomial(seeds, np.full(seeds, 1 / seeds), rows)
        yield counts / seeds * np.sqrt(seeds / random.chisquare(seeds - 1, (rows, 1)))


@functools.lru_cache(maxsize=4)
def _few_weights(seeds: int) -> list[Floats]:
    return list(_weights(seeds))


def _contenders(mean: Floats, errors: Floats) -> NDArray[np.bool_]:
    """Drop each λ that trails the best by more than noise spreads those left, until none does.

    Taking the range over all that are left allows for the best having been picked after the fact.
    """
    left = np.ones(len(mean), bool)
    while True:
        spread = np.quantile(np.ptp(errors[:, left], axis=1), CONFIDENCE)
        trailing = left & (mean.max() - mean > spread + TIED_RHO)
        if not trailing.any():
            return left
        left &= ~trailing
