"""The scored mentions behind a stream of tweets, which its converted file keeps for the plots."""

import json
from pathlib import Path
from typing import IO, Any

import h5py
import numpy as np
import pandas as pd

from rhosweep.data_gen.files.cache import opened

SENTIMENTS = ("below", "level", "above")
MIDDLE, MARGIN = 0.5, 0.1
_GROUP = "mentions"


def sentiments(positivity: pd.Series) -> np.ndarray:
    """Whether each positivity is below 0.4, from 0.4 to 0.6, or above."""
    offset = (positivity.to_numpy() - MIDDLE).round(9)
    return np.array(SENTIMENTS)[1 + (offset > MARGIN) - (offset < -MARGIN)]


def write_mentions(file: IO[bytes], mentions: pd.DataFrame, identity: dict[str, Any]) -> None:
    with h5py.File(file, "r+") as cache:
        group = cache.create_group(_GROUP)
        group.attrs["identity"] = json.dumps(identity)
        group["time"] = mentions["time"].to_numpy("datetime64[ms]").astype(np.int64)
        group["positivity"] = mentions["positivity"].to_numpy()
        aspects = mentions["aspect"].to_numpy(object)
        group.create_dataset("aspect", data=aspects, dtype=h5py.string_dtype())


def stored_identity(path: Path) -> dict[str, Any] | None:
    """That of the stream whose mentions a converted file holds, if it holds any."""
    with opened(path) as cache:
        return json.loads(cache[_GROUP].attrs["identity"]) if _GROUP in cache else None


def read_mentions(path: Path) -> pd.DataFrame:
    """`time`, `aspect` and `positivity`, a row per instance."""
    with opened(path) as cache:
        group = cache[_GROUP]
        time, aspect = group["time"][:].astype("datetime64[ms]"), group["aspect"].asstr()[:]
        return pd.DataFrame({"time": time, "aspect": aspect, "positivity": group["positivity"][:]})
