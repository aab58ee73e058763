"""Runs saved part of the way, so that another process can finish them."""

import contextlib
import pickle
import sys
from collections.abc import Container, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from rhosweep.sweep.manifest import CHECKPOINTS
from rhosweep.sweep.publish import publishing

if TYPE_CHECKING:
    from rhosweep.jobs.prequential import Prequential


class Checkpoints:
    """Those of a folder. None is essential: without one a run starts over."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / CHECKPOINTS
        # Listed once, since a shared file system is slow to answer for each run.
        self._known = {path.stem for path in self._folder.glob("*.pickle")}

    def count(self, run_ids: Iterable[str]) -> int:
        return len(self._known.intersection(run_ids))

    def save(self, run_id: str, code: str, run: "Prequential") -> None:
        """`code` names the kernels and packages that can read it."""
        try:
            with publishing(self._path(run_id)) as file:
                pickle.dump(code, file)
                pickle.dump(run, file, pickle.HIGHEST_PROTOCOL)
        except Exception as error:  # Pickling runs the learner's code.
            print(f"Run {run_id} cannot be saved in mid-run: {error!r}", file=sys.stderr)
        else:
            self._known.add(run_id)

    def load(self, run_id: str, code: str) -> "Prequential | None":
        if run_id in self._known:
            with contextlib.suppress(Exception), self._path(run_id).open("rb") as file:
                if pickle.load(file) == code:
                    return pickle.load(file)
        return None

    def discard(self, run_ids: Iterable[str]) -> None:
        for run_id in self._known.intersection(run_ids):
            self._known.remove(run_id)
            self._path(run_id).unlink(missing_ok=True)

    def stamps(self, run_ids: Container[str]) -> set[tuple[str, int]]:
        """Changes whenever one of these runs is saved anew."""
        stamps = set()
        for run_id in self._known:
            with contextlib.suppress(FileNotFoundError):
                if run_id in run_ids:
                    stamps.add((run_id, self._path(run_id).stat().st_mtime_ns))
        return stamps

    def _path(self, run_id: str) -> Path:
        return self._folder / f"{run_id}.pickle"
