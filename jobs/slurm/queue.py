"""What is at work on a sweep now: its jobs as Slurm sees them, and any `run`."""

import contextlib
import json
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Set
from pathlib import Path
from typing import NamedTuple

from rhosweep.jobs.activity import live_activities
from rhosweep.jobs.slurm.client import ENDED, Cluster, QueuedJob, SlurmError
from rhosweep.jobs.slurm.submission import MPI, Submission, read_submissions, token_and_role
from rhosweep.sweep.attempt import Failure
from rhosweep.sweep.plan import Plan
from rhosweep.sweep.publish import publish_json

_ENDINGS = "endings.json"
_SETTLING_SECONDS = 60


class SweepJob(NamedTuple):
    submission: Submission
    role: str
    job: QueuedJob

    @property
    def task(self) -> int | str | None:
        """Its number, or `MPI`. None for the reducer."""
        if not self.role.isdigit():
            return MPI if self.role == MPI else None
        number = int(self.role) + (self.job.element or 0)
        return number if number < len(self.submission.terms.tasks) else None


class Queue:
    """One look at `squeue`. Take it before reading results, or a task just ended looks lost."""

    def __init__(self, folder: Path) -> None:
        self.submissions = read_submissions(folder)
        self.error: SlurmError | None = None
        """Why Slurm could not be asked."""
        ours = {one.terms.token: one for one in self.submissions if not one.is_copy}
        activities = live_activities(folder)
        owners = {(one.cluster, one.path.stat().st_uid) for one in ours.values()}
        owners |= {(Cluster(), one.uid) for one in activities if one.job and one.is_remote}
        shown: list[QueuedJob] = []
        try:
            for cluster, uid in owners:
                cluster.ping()
                shown += cluster.user_jobs(uid)
        except SlurmError as error:
            self.error = error
        named = ((token_and_role(job.name), job) for job in dict.fromkeys(shown))
        self.jobs = [
            SweepJob(ours[token], role, job) for (token, role), job in named if token in ours
        ]
        # One that was killed on another host leaves a fresh beat, so only Slurm can tell.
        stopped = {job.label for job in shown if job.state != "RUNNING"}
        self.activities = [one for one in activities if one.job not in stopped]

    def require_answer(self) -> None:
        if self.error:
            raise SlurmError(f"cannot tell which jobs are queued: {self.error}")

    @property
    def live(self) -> list[SweepJob]:
        return [one for one in self.jobs if one.job.state not in ENDED]

    def live_ids(self, cluster: Cluster) -> list[str]:
        there = (one.job.job_id for one in self.live if one.submission.cluster == cluster)
        return list(dict.fromkeys(there))

    @property
    def busy(self) -> bool:
        return bool(self.live or self.activities)

    def warnings(self) -> list[str]:
        """Of jobs that ask for more than any one job may have."""
        reasons = sorted({one.job.reason for one in self.live})
        return [
            f"Jobs that wait for {reason} will never start: cancel them, and ask for less."
            for reason in reasons
            if re.search(r"Max\w+Per(Job|Node)|Partition(Time|Node)Limit|PartitionConfig", reason)
        ]

    def pending_runs(
        self, plan: Plan, undone: Set[str], failures: dict[str, Failure]
    ) -> dict[str, str]:
        """Those of `undone` that a live job or `run` has yet to try, as "running" or "queued"."""

        def untried(run_ids: Iterable[str], since: float) -> list[str]:
            left = (run_id for run_id in run_ids if run_id in undone)
            return [i for i in left if i not in failures or failures[i].time < since]

        queued: list[str] = []
        running: list[str] = []
        for one in self.live:
            if one.task is not None:
                left = untried(one.submission.run_ids(one.task), one.submission.terms.created)
                queued += left
                if one.job.state == "RUNNING" and one.task != MPI:  # That has an activity.
                    running += left[:1]
        for activity in self.activities:
            running += untried(activity.running, activity.started)
            if activity.plan_id == plan.id:
                queued += untried(undone, activity.started)
        return dict.fromkeys(queued, "queued") | dict.fromkeys(running, "running")

    def endings(self, submission: Submission) -> dict[str, str]:
        """The last state of each ended job, by its label: those remembered, and those shown."""
        endings: dict[str, str] = {}
        with contextlib.suppress(OSError, ValueError, TypeError):
            endings.update(json.loads((submission.path / _ENDINGS).read_bytes()))
        shown = (one.job for one in self.jobs if one.submission is submission)
        return endings | {job.label: job.state for job in shown if job.state in ENDED}

    def remember_endings(self, live_as: str | None = None) -> None:
        """Without accounting, Slurm forgets how a job ended after five minutes."""
        live: dict[Path, dict[str, str]] = defaultdict(dict)
        for one in self.live if live_as else ():
            live[one.submission.path][one.job.label] = str(live_as)
        for path, submission in {one.submission.path: one.submission for one in self.jobs}.items():
            with contextlib.suppress(OSError):
                publish_json(path / _ENDINGS, self.endings(submission) | live[path])


def settled_queue(folder: Path) -> Queue:
    """Once no job is completing, since such a one may be about to end or to be requeued.

    One that stays so, on a node that is lost, counts as ended.
    """
    deadline = time.monotonic() + _SETTLING_SECONDS
    while True:
        queue = Queue(folder)
        others = [one for one in queue.jobs if one.job.state != "COMPLETING"]
        if len(others) == len(queue.jobs) or time.monotonic() > deadline:
            queue.jobs = others
            return queue
        time.sleep(1)
