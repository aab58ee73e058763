"""Data that a Python caller holds in memory, saved as a file for workers to read."""

from __future__ import annotations

import functools
import hashlib
import io
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rhosweep.errors import InputError
from rhosweep.sweep.manifest import FRAMES, refuse_foreign_files
from rhosweep.sweep.publish import publish

if TYPE_CHECKING:
    import pandas as pd


def is_frame(value: Any) -> bool:
    """Whether it is a DataFrame, or a pair of features and labels."""
    if isinstance(value, tuple) and len(value) == 2:
        features, labels = value
        are_labels = isinstance(labels, list | range) or getattr(labels, "ndim", 0) == 1
        return getattr(features, "ndim", 0) == 2 and are_labels
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def _as_frame(value: Any) -> pd.DataFrame:
    if not isinstance(value, tuple):
        return value
    import pandas as pd

    try:
        features, labels = pd.DataFrame(value[0]), pd.Series(value[1]).array
        features = features if hasattr(value[0], "columns") else features.add_prefix("x")
        features = features.copy()
        features.insert(features.shape[1], "class", labels)
        return features
    except (ValueError, TypeError) as error:
        raise InputError(f"cannot make a table of these features and labels: {error}") from None


def with_frame_saved(entry: Any, out: Path | None = None) -> Any:
    """An item of `streams`, with a file in place of a frame. It stays if there is an `out`."""
    table = {"path": entry} if is_frame(entry) else entry
    if not (isinstance(table, Mapping) and is_frame(table.get("path"))):
        return entry
    import pyarrow as pa

    content, frame = io.BytesIO(), _as_frame(table["path"])
    try:
        frame.rename(columns=str).to_parquet(content, index=False)
    except (pa.ArrowException, ValueError) as error:
        raise InputError(f"cannot save the DataFrame as Parquet: {error}") from None
    if out:
        refuse_foreign_files(out)
        out.mkdir(parents=True, exist_ok=True)
    name = f"{hashlib.sha256(content.getbuffer()).hexdigest()[:24]}.parquet"
    path = (out or Path(_scratch().name)).absolute() / FRAMES / name
    if not (path.exists() and path.read_bytes() == content.getbuffer()):  # Jobs may be reading it.
        publish(path, content.getbuffer())
    return {"name": "data", **table, "path": path}


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="rhosweep-")
