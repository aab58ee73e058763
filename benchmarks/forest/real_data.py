"""The real data sets, which are not distributed, as streams.

They are looked for under `--data`, as `electricity/elecNormNew.arff.gz`, `adult/adult.data.gz` with
`adult.test.gz`, `covertype/train.csv.gz` and `airlines/Airlines.csv`. Each file is read whole.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from rhosweep.data_gen.export import write_stream
from rhosweep.data_gen.schema import Feature, Schema
from rhosweep.data_gen.stream import Chunk, Stream


def _adult(data: Path) -> pd.DataFrame:
    parts = [data / "adult" / f"adult.{part}.gz" for part in ("data", "test")]
    frame = pd.concat(
        pd.read_csv(part, header=None, skipinitialspace=True, na_values="?") for part in parts
    )
    frame[14] = frame[14].str.removesuffix(".")
    return frame


def _covertype(data: Path) -> pd.DataFrame:
    frame = pd.read_csv(data / "covertype" / "train.csv.gz", index_col="Id")
    return frame.astype(dict.fromkeys(frame.columns[10:], str))


def _airlines(data: Path) -> pd.DataFrame:
    frame = pd.read_csv(data / "airlines" / "Airlines.csv", index_col="id")
    return frame.astype({"DayOfWeek": str, "Delay": str})


_FRAMES: dict[str, Callable[[Path], pd.DataFrame]] = {
    "Adult": _adult,
    "Covertype": _covertype,
    "Airlines": _airlines,
}
NAMES = ["Electricity", *_FRAMES]


def arff_of(name: str, data: Path, folder: Path) -> Path | None:
    """The data set as an ARFF file, written into `folder` if need be. None if it is absent."""
    if name == "Electricity":
        path = data / "electricity" / "elecNormNew.arff.gz"
        return path if path.exists() else None
    try:
        frame = _FRAMES[name](data)
    except FileNotFoundError:
        return None
    folder.mkdir(parents=True, exist_ok=True)
    write_stream(_FrameStream(frame), folder / f"{name}.arff")
    return folder / f"{name}.arff"


class _FrameStream(Stream):
    """Columns of text are nominal, and the last is the class."""

    def __init__(self, frame: pd.DataFrame) -> None:
        columns, features = [], []
        for name, cells in frame.items():
            if pd.api.types.is_numeric_dtype(cells):
                columns.append(cells.to_numpy(float))
                features.append(Feature(str(name)))
            else:
                codes, levels = pd.factorize(cells, sort=True)
                columns.append(np.where(codes < 0, np.nan, codes))
                features.append(Feature(str(name), tuple(levels)))
        self.schema = Schema(tuple(features[:-1]), tuple(features[-1].levels or ()))
        self._left = np.column_stack(columns)

    def read(self, rows: int) -> Chunk:
        taken, self._left = self._left[:rows], self._left[rows:]
        return Chunk(np.ascontiguousarray(taken[:, :-1]), taken[:, -1].astype(np.int32))
