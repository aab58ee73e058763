"""The writing side of the store: one attempt at a task, and the files that it alone owns."""

import io
import os
import re
import secrets
import socket
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rhosweep.errors import InputError
from rhosweep.sweep import result_file
from rhosweep.sweep.checksums import checked_json, sealed_json
from rhosweep.sweep.manifest import ATTEMPTS, FAILURES
from rhosweep.sweep.publish import publish

_WORK_PER_PUBLISHING = 20
# HDF5 has 64 KiB to describe the columns of a table.
_MOST_COLUMNS = 250
_MOST_NAME_BYTES = 64


@dataclass(frozen=True)
class RunResult:
    """One finished run."""

    row: dict[str, Any]
    """Its columns, as `store.Runs` lists them, but for `attempt`."""
    curves: NDArray[np.void]
    events: NDArray[np.void]
    correct: NDArray[np.uint8]


@dataclass(frozen=True)
class Failure:
    """Why a run did not finish."""

    run_id: str
    cause: str
    """One line."""
    details: str
    """The traceback, if there is one."""
    host: str
    time: float
    log: str | None = None
    """The log of its Slurm job."""


def host_name() -> str:
    """This node, as Slurm calls it if in a job."""
    return os.environ.get("SLURMD_NODENAME") or socket.gethostname()


class Attempt:
    """Collects results and failures, and republishes its files whole as they come.

    A file is republished once the time since the last publishing is 20 times what that one took.
    So runs of a second are saved one by one, and thousands of tiny ones do not cost quadratic time.
    """

    def __init__(self, folder: Path, prefix: str = "", log: str | None = None) -> None:
        host = re.sub(r"[^\w-]", "_", host_name().partition(".")[0])
        started = time.strftime("%Y%m%dT%H%M%S", time.gmtime())
        self.name = f"{prefix}{started}-{host}-{secrets.token_hex(4)}"
        self.held_bytes = 0
        self._folder, self._log = folder, log
        self._results: list[RunResult] = []
        self._failures: list[Failure] = []
        self._published = (0, 0)
        self._next_publishing = 0.0

    def add(self, result: RunResult) -> None:
        """A result that cannot be stored is refused here, or it would take the others with it."""
        _check_row(result.row)
        self._results.append(result)
        self.held_bytes += sum(getattr(result, part).nbytes for part in result_file.PARTS)

    def add_failure(self, run_id: str, cause: str, details: str = "") -> None:
        self._failures.append(Failure(run_id, cause, details, host_name(), time.time(), self._log))

    def publish_if_due(self) -> list[str]:
        return self.publish() if time.monotonic() >= self._next_publishing else []

    def publish(self) -> list[str]:
        """Save what is new, and return the ids of those runs, finished or failed."""
        started = time.monotonic()
        results, failures = self._published
        new_results = [result.row["id"] for result in self._results[results:]]
        new_failures = [failure.run_id for failure in self._failures[failures:]]
        if new_results:
            publish(self._folder / ATTEMPTS / f"{self.name}.h5", self._image().getbuffer())
        if new_failures:
            saved = {"failures": [asdict(failure) for failure in self._failures]}
            publish(self._folder / FAILURES / f"{self.name}.json", sealed_json(saved))
        if new_results or new_failures:
            self._published = len(self._results), len(self._failures)
            now = time.monotonic()
            self._next_publishing = now + _WORK_PER_PUBLISHING * (now - started)
        return new_results + new_failures

    def _image(self) -> io.BytesIO:
        """The file, built in memory so that a full disk is a plain `OSError` outside HDF5."""
        columns = result_file.as_columns([{**r.row, "attempt": self.name} for r in self._results])
        parts = {part: [getattr(r, part) for r in self._results] for part in result_file.PARTS}
        for part, shares in parts.items():
            columns |= result_file.span_columns(part, np.array([len(share) for share in shares]))
        image, types = io.BytesIO(), {part: shares[0].dtype for part, shares in parts.items()}
        with result_file.created(image, columns, types) as datasets:
            for part, shares in parts.items():
                datasets[part][:] = np.concatenate(shares)
        return image


def _check_row(row: dict[str, Any]) -> None:
    """Only a learner's own counters can be at fault."""
    if len(row) > _MOST_COLUMNS:
        raise InputError(f"a run has at most {_MOST_COLUMNS} columns: keep fewer counters")
    for name, value in row.items():
        is_text = isinstance(name, str) and name.isprintable()
        if not (is_text and 0 < len(name.encode()) <= _MOST_NAME_BYTES):
            raise InputError(f"a counter's name is 1 to {_MOST_NAME_BYTES} bytes, not {name!r}")
        if isinstance(value, int) and value.bit_length() > 63:
            raise InputError(f"the counter {name!r} is past 64 bits")


def read_failures(folder: Path) -> dict[str, Failure]:
    """The latest failure of each run that ever failed, by run id. It may have finished since."""
    failures = [one for path in _failure_files(folder) for one in _failures_in(path) or ()]
    return {failure.run_id: failure for failure in sorted(failures, key=lambda one: one.time)}


def damaged_failure_files(folder: Path) -> list[Path]:
    """Their runs count as missing, and are done again just the same."""
    return [path for path in _failure_files(folder) if _failures_in(path) is None]


def _failure_files(folder: Path) -> list[Path]:
    return sorted((folder / FAILURES).glob("[!.]*.json"))


def _failures_in(path: Path) -> list[Failure] | None:
    try:
        saved = checked_json(path.read_bytes())
        # The earliest files of format 1 are a bare list.
        return [Failure(**one) for one in (saved if isinstance(saved, list) else saved["failures"])]
    except (OSError, KeyError, TypeError):
        return None
