"""The times and ratings of a study's file."""

import numpy as np
import pyarrow as pa

from rhosweep.data_gen.files.ordering import ordered_by
from rhosweep.data_gen.files.roles import Source


def in_time_order(source: Source) -> Source:
    time = source.columns["time"]
    if time.kind not in ("numeric", "date"):
        cause = "these are not dates or Unix times; set `date_format` if they are dates"
        raise source.fault("time", cause)
    return Source(ordered_by(source.table, time), source.columns)


def ratings_of(source: Source, rows: pa.RecordBatch, allowed: range) -> np.ndarray:
    """Those of a batch, with NaN where there is none."""
    ratings: np.ndarray = rows["rating"].cast(pa.float64()).to_numpy(zero_copy_only=False)
    if (wrong := ~np.isin(ratings, allowed) & ~np.isnan(ratings)).any():
        row = int(wrong.argmax())
        cause = f"a rating is a whole number from {allowed[0]} to {allowed[-1]}"
        raise source.fault("rating", f"{cause}, not {ratings[row]:g}", rows["line"][row].as_py())
    return ratings
