"""What runs inside a job: one task, all of them over MPI, or the reducer."""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable
from pathlib import Path

from rhosweep.jobs.checkpoints import Checkpoints
from rhosweep.jobs.pool import Pool
from rhosweep.jobs.provenance import versions
from rhosweep.jobs.signals import StopSignals
from rhosweep.jobs.slurm.causes import TIME_OUT
from rhosweep.jobs.slurm.client import Cluster, SlurmError
from rhosweep.jobs.slurm.environment import own_job
from rhosweep.jobs.slurm.queue import Queue
from rhosweep.jobs.slurm.submission import MPI, Submission, TaskRecord
from rhosweep.jobs.supervisor import Conditions, Supervisor, Task
from rhosweep.sweep.attempt import host_name
from rhosweep.sweep.plan import Block
from rhosweep.sweep.store import finished_ids

_MOST_FRUITLESS_STARTS = 3

Work = Callable[[list[Block], Conditions], None]


def run_element(path: Path, task: int) -> None:
    """Run one task, and exit with 1 unless all its runs have a result."""
    with StopSignals() as signals:
        submission = _joined(path)

        def work(blocks: list[Block], conditions: Conditions) -> None:
            queue = deque([Task(submission.folder, blocks, conditions)])
            module_folder = submission.plan.module_folder
            with Pool(1, module_folder, threads=conditions.threads, batch=True) as pool:
                for _ in Supervisor(pool).work(queue):
                    if signals.received:
                        break

        start = _Start(submission, task, signals)
        start.carry_out(work)
        start.end()


def run_all_ranks(path: Path) -> None:
    from rhosweep.jobs.backlog import Backlog
    from rhosweep.jobs.mpi import finalize, leading

    submission = _joined(path)
    with StopSignals() as signals:
        with leading(signals) as leader:
            if leader:

                def work(blocks: list[Block], conditions: Conditions) -> None:
                    backlog = Backlog(blocks, done=0, queued=0, others=0)
                    leader.work_off(submission.folder, submission.plan, backlog, conditions, True)

                start = _Start(submission, MPI, signals)
                start.carry_out(work)
                if not start.cut_short:
                    reduce(path)
        # Killed before this, MPICH leaves shared memory that the requeued job would trip over.
        finalize()
        if leader:
            start.end()


def reduce(path: Path) -> None:
    from rhosweep.analysis.report import report
    from rhosweep.analysis.terminal import show_report

    folder = _joined(path).folder
    Queue(folder).remember_endings()
    show_report(report(folder))


def _joined(path: Path) -> Submission:
    """The submission, with the user's modules found where they were when it was made."""
    submission = Submission.read(path)
    sys.path += [entry for entry in submission.terms.module_path if entry not in sys.path]
    return submission


class _Start:
    """One start of a job. A requeued job has several, each going on where the last one stopped."""

    def __init__(self, submission: Submission, task: int | str, signals: StopSignals) -> None:
        self._submission, self._task, self._signals = submission, task, signals
        self._prefix = f"{submission.terms.token}-{task}-"
        self.cut_short = self._complete = self._fruitful = False
        earlier = submission.read_record(task)
        log = Path(os.environ.get("RHOSWEEP_LOG", ""))
        self._record = TaskRecord(own_job() or "", None)
        if log.is_file():
            folder = submission.folder
            name = str(log.relative_to(folder) if log.is_relative_to(folder) else log)
            self._record = self._record._replace(log=name, log_start=log.stat().st_size)
        if earlier and earlier.job == self._record.job:
            self._record = self._record._replace(fruitless=earlier.fruitless)

    def carry_out(self, work: Work) -> None:
        terms = self._submission.terms
        self._note()
        for name, found in versions().items():
            if found != (planned := terms.versions.get(name)):
                return self._give_up(f"{name} was {planned} at submission and is {found} now")
        blocks = self._blocks_left()
        run_ids = {run_id for block in blocks for run_id in block.run_ids()}
        checkpoints = self._checkpoints(run_ids)
        _log(f"Job {self._record.job} on {host_name()} has {len(run_ids):,} runs to do.")
        conditions = Conditions(
            terms.threads, terms.checkpoint_seconds, self._prefix, self._record.log
        )
        try:
            if blocks:
                work(blocks, conditions)
        except OSError as error:
            return self._give_up(str(error))
        left = sum(len(block.variants) for block in self._blocks_left())
        _log(f"{len(run_ids) - left:,} of {len(run_ids):,} runs have finished.")
        self._complete = not left
        self.cut_short = bool(left and self._signals.received)
        self._fruitful = left < len(run_ids) or self._checkpoints(run_ids) != checkpoints
        self._note(finished=not self.cut_short)

    def end(self) -> None:
        if self.cut_short:
            self._requeue()
        if not self._complete:
            sys.exit(1)

    def _blocks_left(self) -> list[Block]:
        """A task reads its own files alone: a thousand reading all would swamp the file system."""
        prefix, terms = self._prefix, self._submission.terms
        if self._task == MPI:
            prefix = terms.token if terms.retime else ""
        done = finished_ids(self._submission.folder, prefix)[0]
        left = (block.without(done) for block in self._submission.blocks(self._task))
        return [block for block in left if block.variants]

    def _checkpoints(self, run_ids: set[str]) -> set[tuple[str, int]]:
        return Checkpoints(self._submission.folder).stamps(run_ids)

    def _requeue(self) -> None:
        """After a warning. If Slurm is ending the job, it decides itself whether to requeue."""
        warning = "pre-empted" if self._signals.received == signal.SIGTERM else TIME_OUT
        try:
            if not Cluster().still_runs(self._record.job):
                return
            self._note(fruitless=0 if self._fruitful else self._record.fruitless + 1)
            if self._record.fruitless >= _MOST_FRUITLESS_STARTS:
                tries = f"{_MOST_FRUITLESS_STARTS} times with nothing to save"
                self._give_up(f"{warning}, {tries}: it needs more --time in one piece")
            else:
                saved = "Its work is saved" if self._fruitful else "It had nothing to save"
                _log(f"Requeueing ({warning.partition(':')[0]}). {saved}.")
                Cluster().call("scontrol", "requeue", self._record.job)
        except SlurmError as error:
            self._give_up(f"{warning}, and could not be requeued ({error})")

    def _give_up(self, cause: str) -> None:
        self._note(cause=cause)
        _log(f"rhosweep: {cause}")

    def _note(self, **changes: object) -> None:
        self._record = self._record._replace(**changes)  # type: ignore[arg-type]
        self._submission.write_record(self._task, self._record)


def _log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
