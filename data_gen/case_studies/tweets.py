"""Tweets as a stream of mentions, each with what was said of its aspect before."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from rhosweep.data_gen.case_studies.aspects import mentions_in
from rhosweep.data_gen.case_studies.history import History
from rhosweep.data_gen.case_studies.mentions import sentiments
from rhosweep.data_gen.case_studies.published import in_time_order
from rhosweep.data_gen.files.columns import derived_table
from rhosweep.data_gen.files.roles import Layout, Role, Source
from rhosweep.data_gen.files.table import Kind, Table, fault

LAYOUT = Layout(
    {
        "text": Role(("text", "tweet", "full_text", "content"), "text"),
        "time": Role(("created_at", "date", "date tweeted", "datetime", "timestamp", "time"), None),
        "author": Role(("author", "screen_name", "username", "user", "name"), "nominal", False),
    }
)
LONGEST_TWEET = 30_000
# As seconds this is the year 5138, and as milliseconds 1973.
_MOST_UNIX_SECONDS = 1e11
_UNIX_MILLISECONDS = (1e11, 1e13)


def scored_mentions(
    source: Source, model: str, period: tuple[np.datetime64, np.datetime64] | None
) -> pd.DataFrame:
    """`time`, `aspect`, `positivity` and any `author`, in time order."""
    found = []
    for tweets in _tweets(source, period):
        mentions = list(mentions_in(tweets["text"], model))
        repeated = tweets.drop(columns="text").iloc[
            np.repeat(np.arange(len(tweets)), list(map(len, mentions)))
        ]
        flat = [mention for own in mentions for mention in own]
        if flat:
            found.append(pd.concat([repeated.reset_index(drop=True), pd.DataFrame(flat)], axis=1))
    if not found:
        raise fault(source.table.path, "no tweet has a noun phrase, so there are no aspects")
    return pd.concat(found, ignore_index=True)


def mentions_table(path: Path, mentions: pd.DataFrame) -> Table:
    times = mentions["time"].to_numpy("datetime64[ms]").astype(np.float64)
    scores = mentions["positivity"].to_numpy()
    earlier = History().before(pa.array(list(mentions["aspect"])), times, scores)
    names = {name: list(mentions[name]) for name in ("aspect", "author") if name in mentions}
    numbers = {"mentions": earlier.scores, "mean": earlier.mean, "last": earlier.last}
    columns = {**names, **numbers, "sentiment": sentiments(mentions["positivity"])}
    kinds: dict[str, Kind] = {name: "numeric" if name in numbers else "nominal" for name in columns}
    return derived_table(path, kinds, lambda: [columns])


def _tweets(
    source: Source, period: tuple[np.datetime64, np.datetime64] | None
) -> Iterator[pd.DataFrame]:
    days, kept = [], 0
    for batch in in_time_order(source).batches():
        tweets = batch.to_pandas()
        tweets["time"] = times = _dates(source, tweets)
        days += [times[0].astype("datetime64[D]"), times[-1].astype("datetime64[D]")]
        if period:
            tweets = tweets[(times >= period[0]) & (times < period[1])]
        kept += len(tweets)
        tweets = tweets.dropna(subset="text")
        if len(long := tweets[tweets["text"].map(len) > LONGEST_TWEET]):
            cause = f"the tweet is longer than the limit of {LONGEST_TWEET:,} characters"
            raise source.fault("text", cause, long["line"].iloc[0])
        yield tweets.drop(columns="line")
    if not days:
        raise fault(source.table.path, "the file has no rows of data")
    if not kept:
        cause = f"no tweet is in the period: they run from {days[0]} to {days[-1]}"
        raise fault(source.table.path, cause)


def _dates(source: Source, tweets: pd.DataFrame) -> np.ndarray:
    times: np.ndarray = tweets["time"].to_numpy()
    if source.columns["time"].kind == "numeric":
        times = np.where(times < _MOST_UNIX_SECONDS, times * 1000, times)
        if (wrong := (times < _UNIX_MILLISECONDS[0]) | (times > _UNIX_MILLISECONDS[1])).any():
            cause = "this is not a Unix time; set `date_format` if it is a date"
            raise source.fault("time", cause, tweets["line"].iloc[wrong.argmax()])
    return times.astype("datetime64[ms]")
