"""How `run` tells `status` what it is working on."""

import contextlib
import json
import os
import secrets
import socket
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from rhosweep.jobs.slurm.environment import own_job
from rhosweep.sweep.manifest import ACTIVE
from rhosweep.sweep.publish import publish_json

_BEAT_SECONDS = 1
_STALE_SECONDS = 60


@dataclass(frozen=True)
class Activity:
    """A process that is working through all that a plan lacked when it `started`."""

    plan_id: str
    host: str
    pid: int
    uid: int
    job: str | None
    """The Slurm job that it is in."""
    started: float
    running: list[str]

    @property
    def is_remote(self) -> bool:
        return self.host != socket.gethostname()


class Heartbeat:
    """Keeps this process's `Activity` on disk."""

    def __init__(self, folder: Path, plan_id: str) -> None:
        self._path = folder / ACTIVE / f"{secrets.token_hex(6)}.json"
        process = (socket.gethostname(), os.getpid(), os.getuid(), own_job())
        self._identity = (plan_id, *process, time.time())
        self._next_beat = 0.0

    def __enter__(self) -> Self:
        self._write([])
        return self

    def __exit__(self, *_: object) -> None:
        self._path.unlink(missing_ok=True)

    def beat(self, running: Iterable[str]) -> None:
        if time.monotonic() >= self._next_beat:
            self._write(list(running))
            self._next_beat = time.monotonic() + _BEAT_SECONDS

    def _write(self, running: list[str]) -> None:
        publish_json(self._path, vars(Activity(*self._identity, running)))


def live_activities(folder: Path) -> list[Activity]:
    """Those whose process still lives. One on another host is judged by its last beat alone."""
    found = []
    for path in (folder / ACTIVE).glob("*.json"):
        with contextlib.suppress(OSError, ValueError, TypeError):  # It has just ended.
            activity = Activity(**json.loads(path.read_bytes()))
            if time.time() - path.stat().st_mtime < _STALE_SECONDS and not _is_gone(activity):
                found.append(activity)
    return found


def _is_gone(activity: Activity) -> bool:
    if not activity.is_remote:
        try:
            os.kill(activity.pid, 0)
        except OSError as error:
            return isinstance(error, ProcessLookupError)
    return False
