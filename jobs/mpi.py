"""The back end for one allocation: rank 0 hands out tasks, and every rank has a worker.

A rank itself only passes messages, and its worker is a process of its own. So rank 0 works too
and still answers at once, and a worker that crashes does not end the job. MPI's blocking calls
spin a core, which would disturb the timings: all waiting here probes and sleeps.
"""

import contextlib
import os
import time
import traceback
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rhosweep.analysis.wording import counted
from rhosweep.errors import InputError
from rhosweep.jobs.activity import Heartbeat
from rhosweep.jobs.backlog import Backlog
from rhosweep.jobs.pool import Pool
from rhosweep.jobs.progress import ProgressMeter
from rhosweep.jobs.signals import StopSignals
from rhosweep.jobs.supervisor import Conditions, Supervisor, Task
from rhosweep.jobs.tasks import Cost, block_size, local_tasks
from rhosweep.sweep.identity import find_modules_in
from rhosweep.sweep.plan import Block, Plan

_POLL_SECONDS = 0.05
_NEWS_SECONDS = 2
# Innermost launcher first: `mpiexec -n 2` may run inside an allocation of 16.
_SIZE_VARIABLES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS", "SLURM_NTASKS")
_STOP, _LEAVE = "stop", "leave"


class _Start(NamedTuple):
    module_folder: str | None
    threads: int


class _News(NamedTuple):
    """From a rank to rank 0: its totals so far, and what it is doing."""

    runs: int = 0
    instances: int = 0
    running: tuple[str, ...] = ()
    wants_task: bool = False
    stopped: bool = False
    error: OSError | None = None


@contextlib.contextmanager
def leading(signals: StopSignals) -> Iterator["Leader | None"]:
    """A `Leader` on rank 0. The others work for it until it leaves the block, and then get None."""
    world = _world()
    if world.rank == 0:
        leader = Leader(world, signals)
        try:
            yield leader
        finally:
            leader.dismiss()
    else:
        with _aborting(world):
            _work_for_leader(world, signals)
        yield None


def finalize() -> None:
    """End MPI now, where mpi4py would at exit."""
    from mpi4py import MPI

    MPI.Finalize()


class Leader:
    def __init__(self, world: Any, signals: StopSignals) -> None:
        self._world, self._signals = world, signals
        self._others = range(1, world.size)
        self._news: dict[int, _News] = {}
        self._at_work: set[int] = set()
        self._stopping = False

    def work_off(
        self, folder: Path, plan: Plan, backlog: Backlog, conditions: Conditions, progress: bool
    ) -> None:
        """Return when all is tried, or a stop signal came and every rank has saved its work."""
        size = self._world.size
        meter = ProgressMeter(backlog.runs, backlog.instances, progress)
        meter.say(backlog.summary(f"on {counted(size, 'rank')}"))
        if not backlog.blocks:
            return
        tasks = local_tasks(backlog.blocks, size, _cost(plan, backlog.blocks, size))
        queue = deque(Task(folder, blocks, conditions) for blocks in tasks)
        start = _Start(plan.module_folder, conditions.threads)
        with Heartbeat(folder, plan.id) as heartbeat, meter:
            meter.restart_clock()
            for rank in self._others:
                self._world.send(start, rank)
                self._at_work.add(rank)
            for _ in self._work_and_serve(queue, start):
                news = self._news.values()
                meter.update(sum(one.runs for one in news), sum(one.instances for one in news))
                heartbeat.beat(run_id for one in news for run_id in one.running)
        for one in self._news.values():
            if one.error:
                raise one.error

    def dismiss(self) -> None:
        with _aborting(self._world):
            for _ in self._serve_to_the_end(deque(), stop=True):
                pass
            for rank in self._others:
                self._world.send(_LEAVE, rank)

    def _work_and_serve(self, queue: deque[Task], start: _Start) -> Iterator[None]:
        with _pool(start) as pool:
            supervisor = Supervisor(pool)
            for _ in supervisor.work(queue):
                self._news[0] = _news_of(supervisor)
                self._serve(queue)
                yield
                if self._stopping:
                    break
        yield from self._serve_to_the_end(queue)

    def _serve_to_the_end(self, queue: deque[Task], stop: bool = False) -> Iterator[None]:
        while self._at_work:
            self._serve(queue, stop)
            yield
            time.sleep(_POLL_SECONDS)

    def _serve(self, queue: deque[Task], stop: bool = False) -> None:
        """Answer the ranks that have written."""
        while self._world.iprobe():
            rank, news = self._world.recv()
            self._news[rank] = news
            if news.stopped:
                self._at_work.remove(rank)
                stop = stop or bool(news.error)
            elif news.wants_task and not self._stopping:
                self._world.send(queue.popleft() if queue else _STOP, rank)
        if (stop or self._signals.received) and not self._stopping:
            self._stopping = True
            for rank in self._at_work:
                self._world.send(_STOP, rank)


def _work_for_leader(world: Any, signals: StopSignals) -> None:
    message = _receive(world)
    if isinstance(message, _Start):
        find_modules_in(message.module_folder)
        error = None
        with _pool(message) as pool:
            supervisor = Supervisor(pool)
            try:
                _take_tasks(world, supervisor, signals)
            except OSError as store_error:
                error = store_error
        last = _News(supervisor.runs, supervisor.instances, stopped=True, error=error)
        world.send((world.rank, last), 0)
    while message != _LEAVE:  # MPI's own ending would spin while rank 0 reduces.
        message = _receive(world)


def _take_tasks(world: Any, supervisor: Supervisor, signals: StopSignals) -> None:
    while True:
        world.send((world.rank, _news_of(supervisor)._replace(wants_task=True)), 0)
        if not isinstance(task := _receive(world), Task):
            return
        next_news = 0.0
        for _ in supervisor.work(deque([task])):
            if signals.received or world.iprobe():  # Only a stop comes unasked.
                return
            if time.monotonic() >= next_news:
                world.send((world.rank, _news_of(supervisor)), 0)
                next_news = time.monotonic() + _NEWS_SECONDS


def _news_of(supervisor: Supervisor) -> _News:
    return _News(supervisor.runs, supervisor.instances, tuple(supervisor.running()))


def _receive(world: Any) -> Any:
    pause = _POLL_SECONDS / 64  # Most answers come at once.
    while not world.iprobe(source=0):
        time.sleep(pause)
        pause = min(2 * pause, _POLL_SECONDS)
    return world.recv(source=0)


def _pool(start: _Start) -> Pool:
    return Pool(
        1, start.module_folder, threads=start.threads, batch=True, tick_seconds=_POLL_SECONDS
    )


def _cost(plan: Plan, blocks: list[Block], ranks: int) -> Cost:
    """By a pilot, where the order matters and blocks differ in more than their seed."""
    from rhosweep.jobs.pilot import run_pilot

    if 1 < ranks < len(blocks) and len(plan.learners) * len(plan.streams) > 1:
        estimate, _ = run_pilot(plan, blocks)
        if estimate:
            return estimate.seconds
    return block_size


def _world() -> Any:
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise InputError(
            f"cannot load MPI ({str(error).splitlines()[0]}): load your site's MPI module, "
            "or pip install mpich"
        ) from None
    variable = next((name for name in _SIZE_VARIABLES if name in os.environ), None)
    if variable and MPI.COMM_WORLD.size == 1 and os.environ[variable] != "1":
        library = " ".join(MPI.Get_library_version().splitlines()[0].split())[:40]
        raise InputError(
            f"{variable} is {os.environ[variable]}, but MPI sees this process alone, so each would "
            f"do the whole sweep. The launcher does not match the library ({library}): use that "
            "library's own mpiexec, or srun --mpi=pmi2 for MPICH and --mpi=pmix for Open MPI"
        )
    return MPI.COMM_WORLD


@contextlib.contextmanager
def _aborting(world: Any) -> Iterator[None]:
    """An exception on one rank would leave the others waiting until the time limit."""
    try:
        yield
    except KeyboardInterrupt:
        world.Abort(130)
    except BaseException:
        traceback.print_exc()
        world.Abort(1)
