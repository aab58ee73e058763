"""What the best λ buys, and how far it is owed to the grid."""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd

from rhosweep.analysis.basis import COSTS, METRICS, Basis, Value
from rhosweep.analysis.means import SeedMeans, seed_means
from rhosweep.analysis.rho import rho, rho_table
from rhosweep.analysis.stats.bootstrap import Uncertainty, uncertainty
from rhosweep.analysis.stats.intervals import margin, margin_of_average
from rhosweep.analysis.stats.trials import Floats, Trials, highest, per_learner, trials_of
from rhosweep.analysis.tables.by_stream import AVERAGE, stream_headings
from rhosweep.analysis.wording import lambda_text
from rhosweep.errors import InputError

USUAL_LAMBDA = 6.0
"""That of Gomes et al. (2017), and the default in MOA and river."""
# Of two values, the faster and the more accurate always tie.
_SMALLEST_GRID = 3
_MOST_CUTS = 20


def grid_sensitivity(runs: pd.DataFrame, **basis: str) -> pd.DataFrame:
    """The `best` λs on each smaller grid that keeps the winner, and whether that has `changed`."""
    return per_learner(smaller_grids, runs, **basis)


def against_default(
    runs: pd.DataFrame, default: Value = USUAL_LAMBDA, **basis: str
) -> pd.DataFrame:
    """The `speed_up` and score `change` of each learner's best λ, per stream and on average.

    Each has a 95% interval from five seeds on. Learners whose grid lacks `default` have no rows.
    """
    trials = trials_of(rho_table(runs, **basis))
    found = {t.learner: gains(t, default, uncertainty(t)) for t in trials if default in t.values}
    if not found:
        raise InputError(f"{lambda_text(default)} is in no learner's grid")
    return pd.concat(found, names=["learner"])


def pareto_front(runs: pd.DataFrame, **basis: str) -> pd.DataFrame:
    """Mean `score` and `cost` per `(learner, lambda)`, over the streams that all of them have.

    Seeds are those that all learners have, on each stream that has any such.
    `on_front` holds where nothing else is as good in both and better in one.
    """
    front = front_of(seed_means(runs, Basis(**basis), shared_seeds=True))
    if front.empty:
        raise InputError("the learners have no complete stream in common")
    return front


def front_of(means: SeedMeans, learners: list[str] | None = None) -> pd.DataFrame:
    def average(cells: pd.DataFrame) -> pd.Series:
        cells = cells[cells.index.isin(learners, level="learner")] if learners else cells
        return cells.dropna(how="all").dropna(axis="columns").mean(axis="columns")

    table = pd.DataFrame({"score": average(means.score), "cost": average(means.cost)}).dropna()
    score, cost = table["score"].to_numpy().round(10), table["cost"].to_numpy()
    costs, cost_rank = np.unique(cost, return_inverse=True)
    best_at_cost = np.full(len(costs), -np.inf)
    np.maximum.at(best_at_cost, cost_rank, score)
    best_cheaper = np.maximum.accumulate(np.append(-np.inf, best_at_cost))[cost_rank]
    return table.assign(on_front=(score == best_at_cost[cost_rank]) & (score > best_cheaper))


def smaller_grids(trials: Trials) -> pd.DataFrame:
    winners = highest(trials.rho.mean(axis=0))
    rows = {}
    for name, kept in _cuts(trials):
        if len(kept) >= _SMALLEST_GRID and trials.best in kept:
            best = kept[highest(rho(trials.score[:, kept], trials.cost[:, kept]).mean(axis=0))]
            rows[name] = ([trials.values[at] for at in best], not winners[best].any())
    table = pd.DataFrame(rows.values(), pd.Index(rows, name="grid"), ["best", "changed"])
    return table.astype({"changed": bool})


def _cuts(trials: Trials) -> Iterator[tuple[str, np.ndarray]]:
    """The grid cut short at either end, if it has an order, and without each single value."""
    names = [lambda_text(value) for value in trials.values]
    whole = np.arange(len(names))
    cuts = np.unique(np.linspace(0, len(names) - 1, _MOST_CUTS).round().astype(int))
    if not isinstance(trials.values[0], str):
        cuts = cuts[1:-1]
        yield from ((f"{names[0]} to {names[at]}", whole[: at + 1]) for at in cuts)
        yield from ((f"{names[at]} to {names[-1]}", whole[at:]) for at in cuts)
    yield from ((f"without {names[at]}", np.delete(whole, at)) for at in cuts)


def winners_by_basis(used: pd.DataFrame, runs: pd.DataFrame) -> dict[tuple[str, str], list[Value]]:
    """The best λs under each metric and cost that `runs` has.

    `used` is one learner's part of `SeedMeans.used`, whose index gives the rows of `runs`.
    """
    rows = used.reset_index().pivot(index=["stream", "seed"], columns="value", values="index")
    streams, winners = rows.index.codes[0], {}
    columns = runs.columns.intersection([*METRICS, *COSTS])
    measured = {name: runs[name].to_numpy(float)[rows.to_numpy()] for name in columns}
    for metric, cost in itertools.product(METRICS, COSTS):
        if {metric, cost} <= set(measured):
            both = np.hstack([measured[metric], measured[cost]])
            if (complete := np.isfinite(both).all(axis=1)).any():
                means = pd.DataFrame(both[complete]).groupby(streams[complete]).mean().to_numpy()
                average = rho(*np.hsplit(means, 2)).mean(axis=0)
                winners[metric, cost] = rows.columns[highest(average)].tolist()
    return winners


def gains(trials: Trials, default: Value, sure: Uncertainty | None) -> pd.DataFrame:
    """The average's speed-up is that of the total cost, as in the paper.

    The winner is partly the luckiest, so the intervals hold for all its contenders at once.
    """
    pair = [trials.best, trials.values.index(default)]
    score, cost = (np.vstack([m, m.mean(axis=0)])[:, pair] for m in (trials.score, trials.cost))
    margins = np.full((len(score), 2), np.nan)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if sure:
            contenders = int(sure.contends.sum())
            streams = range(len(trials.streams))
            own = [margin(_by_seed(trials, at, pair, cost[at]), contenders) for at in streams]
            pooled = [_by_seed(trials, at, pair, cost[-1]) for at in streams]
            margins = np.array([*own, margin_of_average(pooled, contenders)])
        speed_up, factor = cost[:, 1] / cost[:, 0], np.exp(margins[:, 1])
        change = score[:, 0] - score[:, 1]
        columns = {
            "best": trials.values[trials.best],
            "speed_up": speed_up,
            "speed_up_low": speed_up / factor,
            "speed_up_high": speed_up * factor,
            "change": change,
            "change_low": change - margins[:, 0],
            "change_high": change + margins[:, 0],
        }
    names = [*stream_headings(trials.streams), AVERAGE]
    return pd.DataFrame(columns, pd.Index(names, name="stream"))


def _by_seed(trials: Trials, stream: int, pair: list[int], mean_cost: Floats) -> Floats:
    """The change in score, and that in relative cost, which moves the speed-up's logarithm."""
    score, cost = trials.scores[stream][:, pair], trials.costs[stream][:, pair]
    return np.hstack([np.diff(score), np.diff(cost / mean_cost)])
