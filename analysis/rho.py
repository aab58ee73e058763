"""Resampling effectiveness, ρ: AlQabbany and Azmi, Entropy 23(7), 2021, equations 4 to 9."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from rhosweep.analysis.basis import Basis, Value
from rhosweep.analysis.means import SeedMeans, seed_means
from rhosweep.analysis.wording import lambda_text, listed, of_learner
from rhosweep.errors import InputError

WORST_RANK, BEST_RANK = 10.0, 100.0

# Means of equal numbers can differ in their last bits, which ranking would stretch to 10..100.
RELATIVE_ROUNDING = 1e-12
TIED_RHO = 1e-6


def rho(accuracy: ArrayLike, seconds: ArrayLike) -> NDArray[np.float64]:
    """ρ across the last axis, which is λ's. Any axes before it are independent.

    >>> rho([70, 74, 75], [10, 20, 60]).round(2).tolist()
    [18.18, 82.0, 18.18]
    """
    return harmonic_mean(rank(np.asarray(accuracy, float)), rank(-np.asarray(seconds, float)))


def harmonic_mean(
    accuracy_rank: NDArray[np.float64], time_rank: NDArray[np.float64]
) -> NDArray[np.float64]:
    return 2 * accuracy_rank * time_rank / (accuracy_rank + time_rank)


def rank(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """100 for the highest and 10 for the lowest; 100 for all where all are equal."""
    highest = values.max(axis=-1, keepdims=True)
    spread = highest - values.min(axis=-1, keepdims=True)
    spread[spread <= RELATIVE_ROUNDING * np.abs(highest)] = np.inf
    return BEST_RANK - (BEST_RANK - WORST_RANK) * (highest - values) / spread


@dataclass(frozen=True, repr=False)
class RhoTable:
    """ρ of each learner that has two or more λs. Prints as a table."""

    rho: pd.DataFrame
    """A row per `(learner, lambda)` and a column per stream. NaN where no seed is complete."""
    means: SeedMeans
    """What it was computed from."""
    notes: tuple[str, ...] = ()
    """What was left out, and why."""

    @property
    def learners(self) -> list[str]:
        return list(self.rho.index.unique("learner"))

    @property
    def average(self) -> pd.Series:
        """The mean of ρ over streams, per `(learner, lambda)`."""
        return self.rho.mean(axis="columns")

    def __repr__(self) -> str:
        table = pd.concat([self.rho, self.average.rename("Avg")], axis="columns")
        return "\n".join([repr(table.round(2)), *self.notes])

    def best(self, learner: str, stream: str | None = None) -> list[Value]:
        """The λ with the highest ρ on `stream`, or on average. Several are a tie."""
        values = (self.average if stream is None else self.rho[stream]).xs(learner)
        return values.index[values >= values.max() - TIED_RHO].tolist()


def rho_table(runs: pd.DataFrame, **basis: str) -> RhoTable:
    """The mean over complete seeds, then ρ per learner and stream across λ.

    `runs` has a row per run with `stream`, `lambda`, the columns that the `Basis` names, and
    optionally `learner` and `seed`. Raises `InputError` if no learner has a ρ.
    """
    means = seed_means(runs, Basis(**basis))
    table = rho_of_means(means)
    notes = (*means.notes, *table.notes)
    if table.rho.empty:
        raise InputError(" ".join(notes) or "there are no runs to compute ρ from")
    return RhoTable(table.rho, means, notes)


def rho_of_means(means: SeedMeans) -> RhoTable:
    """ρ of the learners that have one, which may be none, with a note where one is missed."""
    accuracy, seconds = means.score.to_numpy(), means.cost.to_numpy()
    symbol = means.basis.symbol
    values = np.full(accuracy.shape, np.nan)
    notes = []
    if len(means.score) and means.score.index.get_level_values(1).isna().all():
        notes.append(f"ρ needs two values of {symbol}, and there is none.")
    for learner, rows in means.score.groupby(level="learner", sort=False).indices.items():
        lambdas = means.score.index[rows].get_level_values(1)
        if lambdas.isna().all():
            continue  # A baseline.
        if lambdas.notna().sum() < 2:
            found = f"only {symbol}={listed(lambdas.dropna().map(lambda_text))}"
            notes.append(
                f"ρ{of_learner(learner)} needs two values of {symbol}, and there is {found}."
            )
        else:
            rows = rows[lambdas.notna()]
            values[rows] = rho(accuracy[rows].T, seconds[rows].T).T
    table = pd.DataFrame(values, means.score.index, means.score.columns)
    return RhoTable(table.dropna(how="all").dropna(how="all", axis="columns"), means, tuple(notes))
