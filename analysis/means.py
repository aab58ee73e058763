"""Score and cost per learner, λ and stream, as means over seeds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rhosweep.analysis.basis import Basis
from rhosweep.analysis.wording import listed, of_learner
from rhosweep.errors import InputError

BLOCK = ["learner", "stream", "seed"]
RUN = [*BLOCK, "lambda"]
_MEASURES = ["score", "cost"]


@dataclass(frozen=True)
class SeedMeans:
    """Two tables with a row per `(learner, lambda)` and a column per stream.

    `lambda` is NaN for a learner that has none. A cell is NaN where no seed is complete.
    """

    score: pd.DataFrame
    cost: pd.DataFrame
    basis: Basis
    used: pd.DataFrame
    """The runs of complete seeds, as `Basis.select` gives them, indexed by their position."""
    notes: tuple[str, ...]
    """Which seeds and streams were left out."""


def seed_means(runs: pd.DataFrame, basis: Basis, shared_seeds: bool = False) -> SeedMeans:
    """Average over the seeds that are complete: those with a result for all the learner's λs.

    A row whose score or cost is NaN stands for a run that is expected and has no result.
    `shared_seeds` is for comparing learners, since a seed also decides how hard the instances are.
    """
    basis = basis.fitted_to(runs)
    table = basis.select(runs)
    refuse_repeats(table, basis)
    table["complete"] = _in_complete_block(table)
    notes = _left_out(table, basis)
    if shared_seeds:
        table["complete"] &= of_shared_seed(table["learner"].where(table["complete"]), table)
    used = table.assign(**{name: table[name].where(table["complete"]) for name in _MEASURES})
    # Learners and streams keep the order in which they first appear.
    learner_codes, learners = pd.factorize(table["learner"])
    stream_codes, streams = pd.factorize(table["stream"])
    numeric = pd.api.types.is_numeric_dtype(table["value"])
    value_codes, values = pd.factorize(table["value"], sort=numeric, use_na_sentinel=False)
    means = used[_MEASURES].groupby([learner_codes, value_codes, stream_codes]).mean().unstack()
    rows = pd.MultiIndex.from_arrays(
        [learners[means.index.get_level_values(0)], values[means.index.get_level_values(1)]],
        names=["learner", basis.along],
    )

    def labelled(measure: str) -> pd.DataFrame:
        return pd.DataFrame(means[measure].to_numpy(), rows, streams.rename("stream"))

    return SeedMeans(labelled("score"), labelled("cost"), basis, table[table["complete"]], notes)


def refuse_repeats(table: pd.DataFrame, basis: Basis) -> None:
    repeated = table[table.duplicated([*BLOCK, "value"])]
    if len(repeated):
        run = repeated.iloc[0]
        raise InputError(
            f"{basis.at(run['value'])}{of_learner(run['learner'])} occurs twice on "
            f"{run['stream']}; tell such runs apart by their seed or learner"
        )


def _in_complete_block(table: pd.DataFrame) -> pd.Series:
    """For each run, whether its learner, stream and seed have a result for every λ."""
    finished = np.isfinite(table[_MEASURES]).all(axis="columns")
    found = finished.groupby([table[key] for key in BLOCK], dropna=False).transform("sum")
    return found == table.groupby("learner")["value"].transform("nunique", dropna=False)


def of_shared_seed(learners: pd.Series, runs: pd.DataFrame) -> pd.Series:
    """Whether all learners on a run's stream have its seed. True on a stream where none is so."""
    streams = runs["stream"]
    having = learners.groupby([streams, runs["seed"]], dropna=False).transform("nunique")
    shared = having == learners.groupby(streams).transform("nunique")
    return shared | ~shared.groupby(streams).transform("any")


def _left_out(table: pd.DataFrame, basis: Basis) -> tuple[str, ...]:
    notes = []
    for learner, runs in table.groupby("learner", sort=False):
        # Without a grid, a run that is missing takes no other with it.
        missing = runs[_MEASURES].isna().all(axis="columns") & (runs["value"].nunique() < 2)
        if (runs["complete"] | missing).all():
            continue
        if runs["cost"].isna().all() and runs["score"].notna().any():
            notes.append(f"No run{of_learner(learner)} has a count of {basis.cost_name}.")
            continue
        grid = f"all {basis.symbol}{of_learner(learner)}"
        blocks = runs.drop_duplicates(BLOCK)
        usable = blocks.groupby("stream", sort=False)["complete"].transform("any")
        partial = blocks[usable & ~blocks["complete"]]
        if len(partial):
            seeds = partial.groupby("stream", sort=False)["seed"].agg(listed)
            notes.append(
                f"Only seeds complete for {grid} are used. Left out: "
                + listed((f"{stream} seed {seed}" for stream, seed in seeds.items()), "; ")
                + "."
            )
        if not usable.all():
            streams = listed(blocks.loc[~usable, "stream"].unique())
            notes.append(f"No seed is complete for {grid} on {streams}.")
    return tuple(notes)
