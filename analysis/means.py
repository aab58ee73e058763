"""Accuracy and time per learner, λ and stream, as means over seeds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rhosweep.analysis.wording import lambda_text, listed, of_learner
from rhosweep.errors import InputError, unknown

BLOCK = ["learner", "stream", "seed"]
RUN = [*BLOCK, "lambda"]
_MEASURES = ["accuracy", "seconds"]


@dataclass(frozen=True)
class SeedMeans:
    """Two tables with a row per `(learner, lambda)` and a column per stream.

    `lambda` is NaN for a learner that has none. A cell is NaN where no seed is complete.
    """

    accuracy: pd.DataFrame
    seconds: pd.DataFrame
    notes: tuple[str, ...]
    """Which seeds and streams were left out."""


def seed_means(
    runs: pd.DataFrame, accuracy: str = "accuracy", seconds: str = "cpu_seconds"
) -> SeedMeans:
    """Average over the seeds that are complete: those with a result for all the learner's λs.

    A row whose accuracy or time is NaN stands for a run that is expected and has no result.
    """
    table = _checked(runs, accuracy, seconds)
    table["complete"] = _in_complete_block(table)
    used = table.assign(**{name: table[name].where(table["complete"]) for name in _MEASURES})
    # Learners and streams keep the order in which they first appear.
    learner_codes, learners = pd.factorize(table["learner"])
    stream_codes, streams = pd.factorize(table["stream"])
    lambda_codes, lambdas = pd.factorize(table["lambda"], sort=True, use_na_sentinel=False)
    means = used[_MEASURES].groupby([learner_codes, lambda_codes, stream_codes]).mean().unstack()
    rows = pd.MultiIndex.from_arrays(
        [learners[means.index.get_level_values(0)], lambdas[means.index.get_level_values(1)]],
        names=["learner", "lambda"],
    )

    def labelled(measure: str) -> pd.DataFrame:
        return pd.DataFrame(means[measure].to_numpy(), rows, streams.rename("stream"))

    return SeedMeans(labelled("accuracy"), labelled("seconds"), _left_out(table))


def _in_complete_block(table: pd.DataFrame) -> pd.Series:
    """For each run, whether its learner, stream and seed have a result for every λ."""
    finished = np.isfinite(table[_MEASURES]).all(axis="columns")
    found = finished.groupby([table[key] for key in BLOCK], dropna=False).transform("sum")
    return found == table.groupby("learner")["lambda"].transform("nunique", dropna=False)


def _checked(runs: pd.DataFrame, accuracy: str, seconds: str) -> pd.DataFrame:
    for column in ("stream", "lambda", accuracy, seconds):
        if column not in runs:
            raise unknown("column", column, map(str, runs.columns))
    if runs.empty:
        raise InputError("the table has no runs")
    runs = runs.reset_index(drop=True)
    table = pd.DataFrame(
        {
            "learner": runs.get("learner", ""),
            "stream": runs["stream"],
            "seed": runs.get("seed", ""),
            "lambda": runs["lambda"].astype(float),
            "accuracy": runs[accuracy].astype(float),
            "seconds": runs[seconds].astype(float),
        }
    )
    if table[["learner", "stream"]].isna().any(axis=None):
        raise InputError("a run has no learner or no stream")
    table = table.astype({"learner": str, "stream": str})
    repeated = table[table.duplicated(RUN)]
    if len(repeated):
        run = repeated.iloc[0]
        raise InputError(
            f"λ={lambda_text(run['lambda'])}{of_learner(run['learner'])} occurs twice on "
            f"{run['stream']}; tell such runs apart by their seed or learner"
        )
    return table


def _left_out(table: pd.DataFrame) -> tuple[str, ...]:
    notes = []
    for learner, runs in table.groupby("learner", sort=False):
        if runs["complete"].all():
            continue
        blocks = runs.drop_duplicates(BLOCK)
        usable = blocks.groupby("stream", sort=False)["complete"].transform("any")
        partial = blocks[usable & ~blocks["complete"]]
        if len(partial):
            seeds = partial.groupby("stream", sort=False)["seed"].agg(listed)
            notes.append(
                f"Only seeds complete for all λ{of_learner(learner)} are used. Left out: "
                + listed((f"{stream} seed {seed}" for stream, seed in seeds.items()), "; ")
                + "."
            )
        if not usable.all():
            streams = listed(blocks.loc[~usable, "stream"].unique())
            notes.append(f"No seed is complete for all λ{of_learner(learner)} on {streams}.")
    return tuple(notes)
