"""Tasks on a pool of processes. If one dies, its run has failed and the rest of its task goes on.

Every back end works through this, so the process that Slurm or MPI starts stays free to hear
signals and messages while a compiled kernel runs.
"""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, cast

from rhosweep.jobs.pool import Died, Finished, Job, Pool
from rhosweep.sweep.attempt import Attempt
from rhosweep.sweep.plan import Block

CHECKPOINT_SECONDS = 600


class Conditions(NamedTuple):
    """How a task is run, as opposed to what it runs."""

    threads: int = 1
    checkpoint_seconds: float = CHECKPOINT_SECONDS
    prefix: str = ""
    """Of its result files, by which a requeued task finds its own."""
    log: str | None = None


class Working(NamedTuple):
    """Should the process die now, these runs are to blame. They are `position` instances in."""

    run_ids: list[str]
    position: int = 0


class Saved(NamedTuple):
    """These runs are in the store now, as results or as failures."""

    run_ids: list[str]


@dataclass(eq=False)
class Task:
    """A job for the pool, and what the parent has heard of it."""

    folder: Path
    blocks: list[Block]
    conditions: Conditions
    saved: set[str] = field(default_factory=set)
    current: Working | None = None
    positions: dict[str, int] = field(default_factory=dict)
    """Instances seen by each run that has started and is not saved."""

    def __call__(self) -> Generator[Working | Saved, None, None]:
        from rhosweep.jobs.worker import run_task  # The parent has no need of the learners.

        return run_task(self.folder, self.blocks, self.conditions)

    def blamed(self) -> set[str]:
        return set(self.current.run_ids if self.current else self.blocks[0].run_ids()) - self.saved

    def rest(self) -> "Task":
        left = [block.without(self.saved) for block in self.blocks]
        return Task(self.folder, [block for block in left if block.variants], self.conditions)


class Supervisor:
    """Counts the `runs` settled and the `instances` seen as it goes."""

    def __init__(self, pool: Pool) -> None:
        self.runs = self.instances = 0
        self._pool = pool
        self._deaths: Attempt | None = None
        self._lengths: dict[Task, dict[str, int]] = {}  # Of the tasks under way, by run id.

    def running(self) -> list[str]:
        return [task.current.run_ids[0] for task in self._lengths if task.current]

    def work(self, queue: deque[Task]) -> Iterator[None]:
        """Empty `queue`, pausing after each message or tick. An `OSError` is the store's."""
        for task, message in self._pool.run(cast(deque[Job], queue)):
            if isinstance(task, Task):
                self._hear(task, message)
                if isinstance(message, Died | Finished):
                    del self._lengths[task]
                    self.instances -= sum(task.positions.values())
                    if (rest := task.rest()).blocks:
                        queue.appendleft(rest)
                    task.saved.clear()
            yield

    def _hear(self, task: Task, message: object) -> None:
        if task not in self._lengths:
            self._lengths[task] = {i: b.stream.instances for b in task.blocks for i in b.run_ids()}
        settled: list[str] = []
        match message:
            case Working(run_ids, position):
                task.current = message
                if run_ids[0] not in task.saved:
                    self.instances += position - task.positions.get(run_ids[0], 0)
                    task.positions[run_ids[0]] = position
            case Saved(run_ids):
                settled = run_ids
            case Died(cause):
                self._deaths = self._deaths or Attempt(task.folder, log=task.conditions.log)
                for run_id in task.blamed():
                    self._deaths.add_failure(run_id, cause)
                settled = self._deaths.publish()
            case Finished(OSError() as error):
                raise OSError(f"cannot save results in {task.folder}: {error.strerror or error}")
        task.saved.update(settled)
        self.runs += len(settled)
        self.instances += sum(self._lengths[task][i] - task.positions.pop(i, 0) for i in settled)
