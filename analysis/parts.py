"""The bulky parts of runs, as columns of arrays: `curves`, `events` and `correct`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from rhosweep.errors import InputError, unknown
from rhosweep.sweep import result_file
from rhosweep.sweep.manifest import ATTEMPTS, RESULTS
from rhosweep.sweep.result_file import PARTS, SPANS


class PartReader:
    """Reads the parts of chosen runs only.

    A run's own attempt file comes first, since that only ever grows, whereas another report may
    reorder `results.h5`.
    """

    def __init__(self, sweeps: Iterable[Path]) -> None:
        folders = list(sweeps)
        merged = [path if path.is_file() else path / RESULTS for path in folders]
        attempts = [file for path in folders for file in (path / ATTEMPTS).glob("[!.]*.h5")]
        self._named = {path.stem: path for path in attempts}
        self._unsearched = dict.fromkeys([*merged, *attempts])
        self._places: dict[tuple[bytes, bytes], tuple[Path, np.void]] = {}
        self._merged_at = {path: _written(path) for path in merged}

    def attach(self, runs: pd.DataFrame, parts: Sequence[str]) -> pd.DataFrame:
        """`runs`, with a column for each of `parts`."""
        for part in set(parts) - set(PARTS):
            raise unknown("part", part, PARTS)
        wanted = defaultdict(list)
        for position, run in enumerate(runs.reindex(columns=["id", "attempt"]).to_numpy()):
            path, spans = self._place(*run)
            wanted[path].append((position, spans))
        columns = {part: np.empty(len(runs), object) for part in parts}
        for path, places in wanted.items():
            with result_file.opened(path, tables_only=True) as file:  # `_place` checked it.
                if path in self._merged_at and self._merged_at[path] != _written(path):
                    raise InputError(f"{path} was replaced while it was read: try again")
                for part in parts:
                    dataset, start, stop = file[part], f"{part}_start", f"{part}_stop"
                    for position, spans in places:
                        columns[part][position] = dataset[spans[start] : spans[stop]]
        return runs.assign(**columns)

    def _place(self, run_id: str, attempt: str) -> tuple[Path, np.void]:
        key = run_id.encode(), attempt.encode()
        while key not in self._places:
            if not self._unsearched:
                raise InputError(f"the stored run {run_id} went missing while it was read")
            own = self._named.get(attempt)
            path = own if own and own in self._unsearched else next(iter(self._unsearched))
            del self._unsearched[path]
            try:
                with result_file.opened(path) as file:
                    table = result_file.read_records(file)
            except result_file.DAMAGE:
                continue
            rows = result_file.as_records({name: table[name] for name in SPANS})
            for found, spans in zip(table[["id", "attempt"]].tolist(), rows, strict=True):
                self._places.setdefault(found, (path, spans))
        return self._places[key]


def _written(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def require_part(runs: pd.DataFrame, part: str) -> None:
    if not isinstance(runs, pd.DataFrame) or part not in runs:
        raise InputError(f'this needs the runs of rhosweep.load(DIR, parts=["{part}"])')
