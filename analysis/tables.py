"""The layout of the paper's Tables 2 to 4: `learner`, `lambda`, a column per stream, `Avg`."""

from collections.abc import Iterable

import pandas as pd

AVERAGE = "Avg"
_OWN_HEADINGS = {"learner", "lambda", AVERAGE.casefold()}


def paper_table(values: pd.DataFrame, average: pd.Series) -> pd.DataFrame:
    """`values` has a row per `(learner, lambda)` and a column per stream."""
    headings = stream_headings(values.columns, values.index.names[1])
    by_stream = values.set_axis(headings, axis="columns")
    return pd.concat([by_stream, average.rename(AVERAGE)], axis="columns").reset_index()


def stream_headings(streams: Iterable[str], along: str = "lambda") -> list[str]:
    """The streams' names, but `Avg (stream)` for one that is named like a column of the table."""
    headings = list(streams)
    for position, heading in enumerate(headings):
        if heading.casefold() in {*_OWN_HEADINGS, along.casefold()}:
            while heading in headings:
                heading += " (stream)"
            headings[position] = heading
    return headings
