"""The layout of the paper's Tables 2 to 4: a row per contender, a column per stream, `Avg`."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from rhosweep.analysis.basis import Basis
from rhosweep.analysis.tables.table import Best, Cell, Table, marked, number
from rhosweep.analysis.wording import capitalised, lambda_text

AVERAGE = "Avg"
_OWN_HEADINGS = {"learner", "lambda", AVERAGE.casefold()}
_WIDEST = 10


def score_and_cost_tables(
    basis: Basis,
    corner: str,
    score: pd.DataFrame,
    cost: pd.DataFrame,
    seeds: pd.DataFrame,
    *,
    of: str = "",
    prefix: str = "",
) -> Iterator[Table]:
    """`seeds` is as in `means_table`."""
    caption = f"{capitalised(basis.metric_name)}{of} in percent, as the mean"
    yield means_table(f"{prefix}accuracy", f"{caption} over seeds.", corner, score)
    if seeds["seed"].nunique() > 1:
        caption += " ± the standard deviation over seeds."
        yield means_table(f"{prefix}accuracy-sd", caption, corner, score, seeds=seeds)
    caption = f"{basis.cost_heading}{of}, as the mean over seeds."
    yield means_table(f"{prefix}time", caption, corner, cost, lowest_wins=True)


def means_table(
    name: str,
    caption: str,
    corner: str,
    means: pd.DataFrame,
    *,
    lowest_wins: bool = False,
    seeds: pd.DataFrame | None = None,
) -> Table:
    """With the best of each stream marked, and turned round if that is narrower.

    With `seeds`, the `contender`, `stream`, `seed` and `score` behind the means, each has its
    standard deviation after ±.
    """
    values, streams = means.to_numpy(), stream_headings(means.columns)
    if len(streams) > 1:
        values, streams = np.column_stack([values, shared_average(means)]), [*streams, AVERAGE]
    signed = np.nan_to_num(-values if lowest_wins else values, nan=-np.inf, neginf=-np.inf)
    best = np.isclose(signed, signed.max(axis=0), rtol=1e-9, atol=0) & np.isfinite(values)
    cells = np.frompyfunc(marked, 2, 1)(values, best & (len(values) > 1))
    if seeds is not None:
        scores = seeds.pivot(index=["contender", "seed"], columns="stream", values="score")
        scores = pd.concat([scores[means.columns], shared_average(scores)], axis="columns")
        spreads = scores.groupby("contender").std().reindex(means.index).to_numpy()
        cells = np.frompyfunc(_with_spread, 2, 1)(cells, spreads[:, : len(streams)])
    frame = pd.DataFrame(cells, means.index.map(str), streams, object)
    if len(streams) > max(_WIDEST, len(frame)):
        frame, corner = frame.T, f"Stream / {corner}"
    forms = _cost_form(values) if lowest_wins else ".2f"
    return Table.of(caption, corner, frame, forms=forms, name=name)


def _with_spread(mean: float, spread: float) -> Cell:
    known = math.isfinite(mean + spread)
    return Cell(number(mean) + f" ± {number(spread)}" * known, isinstance(mean, Best))


def paper_table(means: pd.DataFrame, average: pd.Series) -> Table:
    """Of all learners, for programs to read. `means` has a row per `(learner, lambda)`."""
    keys = means.index.names
    values = np.column_stack([means, average]).tolist()
    rows = [
        [learner, lambda_text(value) if pd.notna(value) else "", *row]
        for (learner, value), row in zip(means.index, values, strict=True)
    ]
    return Table("", [*keys, *stream_headings(means.columns, keys[1]), AVERAGE], rows)


def shared_average(means: pd.DataFrame) -> pd.Series:
    """Readers compare it between learners, so it is over the same streams or not at all."""
    return means.dropna(axis="columns", how="all").mean(axis="columns", skipna=False)


def stream_headings(streams: Iterable[str], along: str = "lambda") -> list[str]:
    """The streams' names, but `Avg (stream)` for one that is named like a column of the table."""
    headings = list(streams)
    for position, heading in enumerate(headings):
        if heading.casefold() in {*_OWN_HEADINGS, along.casefold()}:
            while heading in headings:
                heading += " (stream)"
            headings[position] = heading
    return headings


def _cost_form(values: np.ndarray) -> str:
    """Three digits of the smallest."""
    positive = values[values > 0]
    magnitude = math.floor(math.log10(positive.min())) if len(positive) else 0
    return f",.{int(np.clip(2 - magnitude, 0, 6))}f"
