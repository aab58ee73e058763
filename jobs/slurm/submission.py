"""What one `submit` or `sbatch` asked for. It has a folder of its own, with its jobs' logs.

Its jobs are known by their name, which holds its random token. Ids would not do: a script that is
submitted by hand records none, and another cluster uses the same ones for other jobs.
"""

import contextlib
import json
import os
import re
import secrets
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from rhosweep.jobs.provenance import versions
from rhosweep.jobs.slurm.client import Cluster
from rhosweep.sweep.manifest import SUBMISSIONS, read_plan
from rhosweep.sweep.plan import Block, Plan
from rhosweep.sweep.publish import publish_json

REDUCER = "reduce"
MPI = "mpi"
"""With the number of an array's first task, these are the roles that end a job's name."""

_FILE = "submission.json"


class TaskRecord(NamedTuple):
    """What a task, or the MPI job, notes of its latest start."""

    job: str
    log: str | None
    log_start: int = 0
    """A requeued job appends to its log."""
    fruitless: int = 0
    """How many starts in a row were cut short with nothing saved."""
    finished: bool = False
    cause: str | None = None
    """Why it gave up, if it could tell."""


@dataclass(frozen=True)
class Terms:
    """All that the jobs need to know, whatever becomes of the sweep file."""

    token: str
    created: float
    origin: str
    """The sweep's folder, as the jobs know it."""
    plan_id: str
    versions: dict[str, str]
    module_path: list[str]
    threads: int
    checkpoint_seconds: float
    retime: bool
    tasks: list[list[Any]]
    """For each, the arguments of `Plan.block` for its blocks."""
    cluster: str | None = None


@dataclass(frozen=True)
class Submission:
    path: Path
    terms: Terms

    @classmethod
    def new(cls, folder: Path, plan: Plan, tasks: Sequence[Sequence[Block]], **how: Any) -> Self:
        """Nothing is written yet."""
        learners = {learner.label: at for at, learner in enumerate(plan.learners)}
        streams = {stream.name: at for at, stream in enumerate(plan.streams)}

        def positions(block: Block) -> list[Any]:
            every = block.learner.variants
            some = None if block.variants == every else [every.index(v) for v in block.variants]
            return [learners[block.learner.label], streams[block.stream.name], block.seed, some]

        terms = Terms(
            token=secrets.token_hex(4),
            created=time.time(),
            origin=str(folder.resolve()),
            plan_id=plan.id,
            versions=versions(),
            module_path=[str(Path(entry).absolute()) for entry in sys.path],
            tasks=[[positions(block) for block in task] for task in tasks],
            **how,
        )
        name = f"{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}-{terms.token}"
        submission = cls(Path(terms.origin, SUBMISSIONS, name), terms)
        vars(submission)["plan"] = plan  # It is not on disk yet.
        return submission

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(path, Terms(**json.loads((path / _FILE).read_bytes())))

    def write(self) -> None:
        self.path.mkdir(parents=True)  # Without it a job fails, and leaves no log.
        publish_json(self.path / _FILE, vars(self.terms))

    @property
    def folder(self) -> Path:
        return self.path.parents[1]

    @property
    def cluster(self) -> Cluster:
        return Cluster(self.terms.cluster)

    @property
    def is_copy(self) -> bool:
        """Its jobs, if any, work for the folder that this one was copied from."""
        origin = self.terms.origin
        return os.path.exists(origin) and not self.folder.samefile(origin)  # noqa: PTH110

    @cached_property
    def plan(self) -> Plan:
        return read_plan(self.folder, self.terms.plan_id)

    def blocks(self, task: int | str) -> list[Block]:
        """Of a task by its number. The `MPI` job has those of all."""
        tasks = [self.terms.tasks[task]] if isinstance(task, int) else self.terms.tasks
        return [self.plan.block(*positions) for one in tasks for positions in one]

    def run_ids(self, task: int | str) -> list[str]:
        return [run_id for block in self.blocks(task) for run_id in block.run_ids()]

    def job_name(self, prefix: object, role: int | str) -> str:
        return f"{prefix}-{self.terms.token}-{role}"

    @property
    def job_list(self) -> Path:
        """A line of id, role and number of elements for each job known to have been queued."""
        return self.path / "jobs.txt"

    def note_job(self, job_id: str, role: int | str, size: int) -> None:
        with self.job_list.open("a") as file:
            file.write(f"{job_id} {role} {size}\n")

    def noted_tasks(self) -> dict[int | str, str]:
        """The latest job of each task in `job_list`."""
        text = self.job_list.read_text() if self.job_list.exists() else ""
        return {
            int(first) + index: f"{job_id}_{index}"
            for job_id, first, size in re.findall(r"^(\d+) (\d+) (\d+)$", text, re.MULTILINE)
            for index in range(int(size))
        }

    def started_tasks(self) -> set[int | str]:
        """Those that have a record."""
        names = (path.stem.removeprefix("task-") for path in self.path.glob("task-*.json"))
        return {int(name) if name.isdigit() else MPI for name in names}

    def write_record(self, task: int | str, record: TaskRecord) -> None:
        with contextlib.suppress(OSError):  # It only explains failures, and must not cause one.
            publish_json(self.path / f"task-{task}.json", record._asdict())

    def read_record(self, task: int | str) -> TaskRecord | None:
        try:
            return TaskRecord(**json.loads((self.path / f"task-{task}.json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return None


def token_and_role(job_name: str) -> tuple[str, str]:
    """Both are empty for a job that is not a sweep's."""
    found = re.search(rf"-([0-9a-f]{{8}})-(\d+|{REDUCER}|{MPI})$", job_name)
    return (found[1], found[2]) if found else ("", "")


def read_submissions(folder: Path) -> list[Submission]:
    """Newest first."""
    found = []
    for path in (folder / SUBMISSIONS).glob(f"*/{_FILE}"):
        with contextlib.suppress(OSError, ValueError, TypeError):  # Its runs count as missing.
            found.append(Submission.read(path.parent))
    return sorted(found, key=lambda submission: -submission.terms.created)
