"""Slurm's own commands. Apart from `refusal`, only what Slurm 2.6 has is relied on."""

import contextlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rhosweep.errors import InputError
from rhosweep.jobs.slurm import environment
from rhosweep.jobs.slurm.units import minutes

ENDED = frozenset(
    {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED"}
    | {"NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}
)

_ANSWER_SECONDS = 120
_ALL_JOBS = ("squeue", "-h", "-a", "-r", "-t", "all")


class SlurmError(OSError):
    """A command of Slurm's is missing, failed or did not answer."""


class QueuedJob(NamedTuple):
    """A plain job, or one element of an array."""

    job_id: str
    element: int | None
    state: str
    reason: str
    name: str

    @property
    def label(self) -> str:
        return self.job_id if self.element is None else f"{self.job_id}_{self.element}"


class Limits(NamedTuple):
    """The site's limits, by the names of `SlurmSettings`. None is unknown, or no limit."""

    max_array_size: int | None
    max_time: int | None
    node_memory: int | None
    node_cores: int | None


@dataclass(frozen=True)
class Cluster:
    """The one of this `name` at a site of several, or else the one that Slurm's commands reach."""

    name: str | None = None

    def call(self, program: str, *arguments: str, script: str = "") -> str:
        """What a command prints. It gets `script` as its input."""
        done = self._run(program, *arguments, script=script)
        if done.returncode:
            raise SlurmError(" ".join(done.stderr.split()) or f"{program} failed")
        return done.stdout

    def ping(self) -> None:
        """Raise at once if no controller is up, where other commands keep trying for 10 s."""
        done = self._run("scontrol", "ping")
        if "DOWN" in done.stdout and not re.search(r"\bUP\b", done.stdout):
            raise SlurmError("its controller is down")
        if done.returncode and not done.stdout:
            raise SlurmError(done.stderr.strip().rpartition("\n")[2] or "scontrol failed")

    def require(self) -> None:
        try:
            if not all(map(shutil.which, ("sbatch", "squeue", "scontrol", "srun"))):
                raise SlurmError("sbatch, squeue, scontrol and srun must be on PATH")
            self.ping()
        except SlurmError as error:
            raise InputError(
                f"there is no Slurm here ({error}), so nothing was run. Use `rhosweep run`, or "
                "`rhosweep local-slurm` to try Slurm out"
            ) from None

    def refusal(self, script: str, *options: str) -> str | None:
        """Why Slurm would refuse this job, or keep it pending for ever. Nothing is queued."""
        try:
            self.call("sbatch", "--test-only", *options, script=script)
        except SlurmError as error:
            return str(error)
        return None

    def user_jobs(self, uid: int) -> list[QueuedJob]:
        """A user's jobs, with those that ended in the last few minutes."""
        return list(_parsed(self.call(*_ALL_JOBS, "-u", str(uid), "-o", "%i|%T|%r|%j")))

    def accounted_jobs(self, job_ids: Iterable[str]) -> list[QueuedJob]:
        """What accounting remembers, if the site has it."""
        asked = ("-o", "JobID,State,ExitCode,JobName", "-j", ",".join(job_ids))
        try:
            return list(_parsed(self.call("sacct", "-n", "-P", "-X", *asked)))
        except SlurmError:
            return []

    def cancel(self, job_ids: Iterable[str]) -> None:
        """Latest first, or the end of one would start the job that waits for it."""
        if ordered := sorted(set(job_ids), key=int, reverse=True):
            self.call("scancel", *ordered)

    def limits(self, partition: str | None, qos: str | None) -> Limits:
        """Of this partition or the default one, and this QOS. The largest node counts."""
        self.ping()
        listing = self.call("sinfo", "-h", "-a", "-e", "-o", "%P|%l|%m|%c")
        rows = [line.split("|") for line in listing.splitlines()]
        names = partition.split(",") if partition else []
        ours = [r for r in rows if (r[0].rstrip("*") in names if names else r[0].endswith("*"))]
        memory, cores = (max((int(r[at].strip("+ ")) for r in ours), default=0) for at in (2, 3))
        times = [row[1] for row in ours]
        if qos:  # `--test-only` passes a job that is over this, which then waits for ever.
            with contextlib.suppress(SlurmError):
                asked = ("show", "qos", f"name={qos}", "format=MaxWall")
                times += Cluster().call("sacctmgr", "-n", "-P", *asked).split()
        return Limits(
            max_array_size=self._least_configured("MaxArraySize", "max_array_tasks"),
            max_time=min(
                (minutes(time) for time in times if re.match(r"[0:-]*[1-9]", time)), default=None
            ),
            node_memory=memory if memory >= 100 else None,  # A site that ignores memory says 1.
            node_cores=cores or None,
        )

    def free_job_slots(self) -> int | None:
        """Below `MaxJobCount`, which also counts jobs that just ended. At it, sbatch blocks."""
        most = self._least_configured("MaxJobCount")
        listing = self.call(*_ALL_JOBS, "-o", "%i|%T||")
        return None if most is None else most - 1 - len(list(_parsed(listing)))

    def still_runs(self, job: str) -> bool:
        """False once Slurm is ending the job that we are in, or has started it anew elsewhere."""
        shown = self.call("scontrol", "show", "job", job)
        restarts = os.environ.get("SLURM_RESTART_COUNT", "0")
        return "JobState=RUNNING" in shown and f"Restarts={restarts} " in shown

    def _least_configured(self, *keys: str) -> int | None:
        config = self.call("scontrol", "show", "config")
        found = re.findall(rf"\b(?:{'|'.join(keys)}) *= *(\d+)", config, re.IGNORECASE)
        return min(map(int, found), default=None)

    def _run(
        self, program: str, *arguments: str, script: str = ""
    ) -> subprocess.CompletedProcess[str]:
        hidden = environment.unwanted(script)
        try:
            return subprocess.run(
                [program, *([f"--clusters={self.name}"] if self.name else []), *arguments],
                input=script,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                env={name: value for name, value in os.environ.items() if name not in hidden},
                timeout=_ANSWER_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise SlurmError(f"{program} gave no answer in {_ANSWER_SECONDS} s") from None
        except OSError as error:
            raise SlurmError(f"cannot run {program}: {error.strerror}") from None


def is_submit_limit(message: str) -> bool:
    """Slurm says "job submit limit" of every policy, and newer releases add the one broken."""
    if policy := re.search(r"\b(?:QOS|Assoc|Max)[A-Z]\w+", message):
        return "Submit" in policy[0]
    return bool(re.search(r"job submit limit|temporarily un|queue full", message, re.IGNORECASE))


def _parsed(listing: str) -> Iterator[QueuedJob]:
    r"""Lines of id, state, reason and name. Elements that never started may share one.

    >>> [(job.label, job.state) for job in _parsed("7_[1-2,5%2]|CANCELLED by 0|None|a|b\n")]
    [('7_1', 'CANCELLED'), ('7_2', 'CANCELLED'), ('7_5', 'CANCELLED')]
    """
    line = r"^(\d+)(?:_\[?([\d,-]+)[^|]*)?\|(\w+)[^|]*\|([^|]*)\|(.*)$"
    for job_id, indices, state, reason, name in re.findall(line, listing, re.MULTILINE):
        if not indices:
            yield QueuedJob(job_id, None, state, reason, name)
        for first, last in re.findall(r"(\d+)(?:-(\d+))?", indices):
            for index in range(int(first), int(last or first) + 1):
                yield QueuedJob(job_id, index, state, reason, name)
