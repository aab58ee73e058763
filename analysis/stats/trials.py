"""One learner's complete seeds as arrays, on which the statistics are fast."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rhosweep.analysis.basis import Basis, Value
from rhosweep.analysis.rho import TIED_RHO, RhoTable, rho, rho_table

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Trials:
    """`scores` and `costs` hold an array per stream, with a row per seed and a column per λ."""

    learner: str
    values: list[Value]
    streams: list[str]
    scores: list[Floats]
    costs: list[Floats]
    basis: Basis

    @property
    def seeds(self) -> int:
        """Of the stream that has the fewest."""
        return min(map(len, self.scores))

    @property
    def index(self) -> pd.Index:
        return pd.Index(self.values, name=self.basis.along)

    @cached_property
    def score(self) -> Floats:
        """Means over seeds: a row per stream and a column per λ. So are `cost` and `rho`."""
        return np.array([seeds.mean(axis=0) for seeds in self.scores])

    @cached_property
    def cost(self) -> Floats:
        return np.array([seeds.mean(axis=0) for seeds in self.costs])

    @cached_property
    def rho(self) -> Floats:
        return rho(self.score, self.cost)

    @cached_property
    def best(self) -> int:
        """The position of the λ with the highest mean ρ; of the first, in a tie."""
        return int(highest(self.rho.mean(axis=0)).argmax())


def highest(values: Floats) -> NDArray[np.bool_]:
    """Where ρ is highest along the last axis, ties included."""
    return values >= values.max(axis=-1, keepdims=True) - TIED_RHO


def trials_of(table: RhoTable) -> Iterator[Trials]:
    """Those of each learner that has a ρ."""
    used = table.means.used
    used = used[used["value"].notna()]
    rows_of = used.groupby("learner", sort=False).indices
    for learner in table.learners:
        grid = table.rho.xs(learner).dropna(axis="columns", how="all")
        runs = used.iloc[rows_of[learner]]
        streams = grid.columns.get_indexer(runs["stream"])
        seeds = pd.factorize(runs["seed"].astype(str), sort=True)[0]
        order = np.lexsort((grid.index.get_indexer(runs["value"]), seeds, streams))
        ends = np.cumsum(np.bincount(streams) // len(grid))[:-1]
        scores, costs = (
            np.split(runs[name].to_numpy()[order].reshape(-1, len(grid)), ends)
            for name in ("score", "cost")
        )
        yield Trials(learner, list(grid.index), list(grid), scores, costs, table.means.basis)


def per_learner(
    analyse: Callable[[Trials], pd.DataFrame], runs: pd.DataFrame, **basis: str
) -> pd.DataFrame:
    """The tables that `analyse` gives, under a first index level `learner`."""
    found = {one.learner: analyse(one) for one in trials_of(rho_table(runs, **basis))}
    return pd.concat(found, names=["learner"])
