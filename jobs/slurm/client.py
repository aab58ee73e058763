"""Slurm's own commands. Apart from `refusal`, only what Slurm 2.6 has is relied on."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rhosweep.errors import InputError

JOB_VARIABLES = ("SLURM_", "SLURMD_", "SRUN_", "SUBMITIT_", "PMI_", "PMIX_")
"""Prefixes of what a job must not pass on to one that it submits."""
CLUSTER_VARIABLES = ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT")
"""The exceptions, which say where the cluster is."""
ENDED = frozenset(
    {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED"}
    | {"NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}
)

_ANSWER_SECONDS = 120
# A user's defaults for these commands could hide jobs, or ask questions.
_FILTER_VARIABLES = ("SQUEUE_", "SCANCEL_", "SINFO_", "SACCT_")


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
    max_time: str | None
    node_memory: int | None
    node_cores: int | None


def require_slurm() -> None:
    if not all(map(shutil.which, ("sbatch", "squeue", "scontrol", "srun"))):
        raise InputError(
            "there is no Slurm here (sbatch, squeue, scontrol and srun must be on PATH), so "
            "nothing was run. Use `rhosweep run`, or `rhosweep local-slurm` to try Slurm out"
        )
    try:
        call("scontrol", "show", "config")
    except SlurmError as error:
        raise InputError(f"Slurm does not answer here, so nothing was run: {error}") from None


def inherited_variables() -> list[str]:
    """Those of the job that we are in, which would break another: `SLURM_MEM_PER_CPU` and such."""
    if "SLURM_JOB_ID" not in os.environ:
        return []
    return [n for n in os.environ if n.startswith(JOB_VARIABLES) and n not in CLUSTER_VARIABLES]


def call(*command: str, script: str = "", without: Sequence[str] = ()) -> str:
    """What a command prints. It gets `script` as its input, and the variables but for `without`."""
    hidden = {*inherited_variables(), *without}
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in hidden and not name.startswith(_FILTER_VARIABLES)
    }
    try:
        done = subprocess.run(
            command,
            input=script,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=environment,
            timeout=_ANSWER_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise SlurmError(f"{command[0]} gave no answer in {_ANSWER_SECONDS} s") from None
    except OSError as error:
        raise SlurmError(f"cannot run {command[0]}: {error.strerror}") from None
    if done.returncode:
        raise SlurmError(" ".join(done.stderr.split()) or f"{command[0]} failed")
    return done.stdout


def refusal(script: str, options: Sequence[str], without: Sequence[str]) -> str | None:
    """Why Slurm would refuse this job, or keep it pending for ever. Nothing is queued."""
    try:
        call("sbatch", "--test-only", *options, script=script, without=without)
    except SlurmError as error:
        return str(error)
    return None


def is_submit_limit(message: str) -> bool:
    pattern = r"(Max|Grp)Submit|job submit limit|temporarily un(available|able)|queue full"
    return bool(re.search(pattern, message, re.IGNORECASE))


def user_jobs(uid: int) -> list[QueuedJob]:
    """A user's jobs, with those that ended in the last few minutes."""
    listing = call("squeue", "-h", "-a", "-r", "-t", "all", "-u", str(uid), "-o", "%i|%T|%r|%j")
    return list(_parsed(listing))


def accounted_jobs(job_ids: Iterable[str]) -> list[QueuedJob]:
    """What accounting remembers, if the site has it."""
    fields = "JobID,State,ExitCode,JobName"
    try:
        return list(_parsed(call("sacct", "-n", "-P", "-X", "-o", fields, "-j", ",".join(job_ids))))
    except SlurmError:
        return []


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


def site_limits(partition: str | None) -> Limits:
    """Of this partition, or the default one. Of nodes that differ, the largest counts."""
    rows = [line.split("|") for line in call("sinfo", "-h", "-e", "-o", "%P|%l|%m|%c").splitlines()]
    names = partition.split(",") if partition else []
    ours = [r for r in rows if (r[0].rstrip("*") in names if names else r[0].endswith("*"))]
    memory, cores = (max((int(r[at].strip("+ ")) for r in ours), default=0) for at in (2, 3))
    return Limits(
        max_array_size=_configured("MaxArraySize"),
        max_time=next((row[1] for row in ours if row[1][0].isdigit()), None),
        node_memory=memory if memory >= 100 else None,  # A site that ignores memory says 1.
        node_cores=cores or None,
    )


def free_job_slots() -> int | None:
    """Under `MaxJobCount`, which also counts jobs that have just ended. At it, sbatch blocks."""
    most = _configured("MaxJobCount")
    listing = call("squeue", "-h", "-a", "-r", "-t", "all", "-o", "%i|%T||")
    return None if most is None else most - len(list(_parsed(listing)))


def _configured(key: str) -> int | None:
    found = re.search(rf"^{key}\s*=\s*(\d+)", call("scontrol", "show", "config"), re.MULTILINE)
    return int(found[1]) if found else None


def own_job() -> str:
    """Not `SLURM_JOB_ID`, which in one element of an array stands for the whole array."""
    array, index = (os.environ.get(f"SLURM_ARRAY_{part}_ID") for part in ("JOB", "TASK"))
    return f"{array}_{index}" if array else os.environ["SLURM_JOB_ID"]


def still_runs_us() -> bool:
    """False once Slurm is ending our job, or has started it anew elsewhere."""
    shown = call("scontrol", "show", "job", own_job())
    restarts = os.environ.get("SLURM_RESTART_COUNT", "0")
    return "JobState=RUNNING" in shown and f"Restarts={restarts} " in shown
