"""Worker processes on this machine, which may die one by one and never outlive their parent.

They are fresh interpreters running `pool_process`. multiprocessing would import the user's main
script again in each, and its pools give up on all work when one process dies.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from multiprocessing.connection import Pipe, wait
from typing import Any, NamedTuple, Self

from rhosweep.errors import InputError

Job = Callable[[], Iterator[Any]]
"""A picklable call that gives a generator. What it yields is sent to the parent."""

STOP_SIGNALS = frozenset({signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2})
"""Slurm's warnings of a time limit or pre-emption, and its request to end."""
KILLED = "killed, cause unknown"

# How long a process that is told to stop has to save its work.
_STOP_SECONDS = 1.0
_BATCH_STOP_SECONDS = 60.0
_MOST_WORKERS = 1024
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)


class Finished(NamedTuple):
    """A job's last message, if its process lives: the `OSError` that it raised, if any."""

    error: OSError | None = None


class Died(NamedTuple):
    """A job's last message, if its process is gone."""

    cause: str


def usable_cores() -> int:
    """The cores that this process may run on, which in a Slurm job are not all of the node's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_count(asked: int | None, threads: int = 1) -> int:
    return max(1, usable_cores() // threads) if asked is None else checked_count("workers", asked)


def checked_count(what: str, asked: int) -> int:
    if type(asked) is not int or not 1 <= asked <= _MOST_WORKERS:
        raise InputError(f"{what}: should be from 1 to {_MOST_WORKERS:,}, not {asked!r}")
    return asked


class Pool:
    """Up to `size` processes, started as jobs need them.

    In a `batch` job they leave `STOP_SIGNALS` to the parent, and get longer to save their work.
    """

    def __init__(
        self,
        size: int,
        module_folder: str | None = None,
        *,
        threads: int = 1,
        batch: bool = False,
        tick_seconds: float = 1,
    ) -> None:
        self._size, self._threads, self._batch, self._tick = size, threads, batch, tick_seconds
        self._module_path = [*sys.path, module_folder] if module_folder else sys.path
        self._processes: list[_Process] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.tell_to_stop()
        deadline = time.monotonic() + _stop_seconds(self._batch) + 0.5
        for process in self._processes:
            process.end(deadline)

    def run(self, queue: deque[Job]) -> Iterator[tuple[Job | None, Any]]:
        """Run all of `queue`, which may grow meanwhile. Yield each message with its job.

        After a tick without one, yield (None, None).
        """
        while True:
            self._hand_out(queue)
            busy = {process.pipe: process for process in self._processes if process.job}
            if not busy:
                return
            ready = wait(list(busy), timeout=self._tick)
            for pipe, process in busy.items():
                # The pipe of a dead process stays open if a child of its own has it.
                if pipe in ready or process.is_dead():
                    job, message = process.job, process.receive()
                    if isinstance(message, Died):
                        self._processes.remove(process)
                    yield job, message
            if not ready:
                yield None, None

    def _hand_out(self, queue: deque[Job]) -> None:
        while queue:
            idle = next((process for process in self._processes if not process.job), None)
            if idle and idle.is_dead():
                idle.end(deadline=0)
                self._processes.remove(idle)
            elif idle:
                idle.start(queue.popleft())
            elif len(self._processes) < self._size:
                self._processes.append(_Process(self._module_path, self._threads, self._batch))
            else:
                return


class _Process:
    def __init__(self, module_path: list[str], threads: int, batch: bool) -> None:
        self.job: Job | None = None
        self.pipe, theirs = Pipe()
        environment = os.environ | dict.fromkeys(_THREAD_COUNTS, str(threads))
        environment["PYTHONPATH"] = os.pathsep.join(entry or os.curdir for entry in module_path)
        # A library that imports mpi4py, as a parallel h5py does, must not take its parent's rank.
        environment["MPI4PY_RC_INITIALIZE"] = "0"
        # Ctrl-C is for the parent alone. A mask is inherited, so it holds during start-up too.
        blocked = {signal.SIGINT, *(STOP_SIGNALS if batch else ())}
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, blocked)
        arguments = [str(theirs.fileno()), str(_stop_seconds(batch))]
        try:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", "rhosweep.jobs.pool_process", *arguments],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env=environment,
            )
        finally:
            theirs.close()
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def start(self, job: Job) -> None:
        self.job = job
        with contextlib.suppress(ConnectionError):  # `receive` will find it dead.
            self.pipe.send(job)

    def is_dead(self) -> bool:
        return self._child.poll() is not None

    def receive(self) -> Any:
        with contextlib.suppress(EOFError, OSError):
            if self.pipe.poll():
                message = self.pipe.recv()
                if isinstance(message, Finished):
                    self.job = None
                return message
        self.end(time.monotonic() + _STOP_SECONDS)
        return Died(_cause_of_death(self._child.returncode))

    def tell_to_stop(self) -> None:
        assert self._child.stdin
        self._child.stdin.close()
        self.pipe.close()

    def end(self, deadline: float) -> None:
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._child.wait(max(0, deadline - time.monotonic()))
        finally:
            self._child.kill()
            self._child.wait()
            self.tell_to_stop()


def _stop_seconds(batch: bool) -> float:
    return _BATCH_STOP_SECONDS if batch else _STOP_SECONDS


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"the worker process exited with status {status}"
    if status == -signal.SIGKILL:
        return f"{KILLED}: the worker process got signal 9, perhaps for lack of memory"
    return f"the worker process died of signal {-status} ({signal.strsignal(-status)})"
