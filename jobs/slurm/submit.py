"""Queueing an order: all of it, within the site's limits, or none of it."""

import bisect
import re
import shutil

from rhosweep.analysis.wording import counted, listed
from rhosweep.errors import InputError
from rhosweep.jobs.slurm.client import SlurmError, is_submit_limit
from rhosweep.jobs.slurm.directives import array_directives
from rhosweep.jobs.slurm.executor import ArrayExecutor
from rhosweep.jobs.slurm.in_job import run_element
from rhosweep.jobs.slurm.order import Order
from rhosweep.jobs.slurm.packing import largest_array
from rhosweep.jobs.slurm.scripts import Array, Scripts
from rhosweep.jobs.slurm.submission import REDUCER
from rhosweep.sweep.manifest import MANIFEST, write_manifest
from rhosweep.sweep.publish import publishing


class _NoRoom(Exception):
    """The site takes only `room` more of our jobs."""

    def __init__(self, room: int) -> None:
        self.room = room


def queue_order(order: Order) -> tuple[list[str], int]:
    """The ids of the new jobs, and how many tasks they have."""
    order.queue.require_answer()
    if order.pilot_failed:
        raise ChildProcessError(
            "those runs would fail, so nothing was queued. To queue them all the same: --no-pilot"
        )
    if order.backlog.queued and order.queue.live:
        order.say("Queued runs keep their Slurm settings. To change them, `rhosweep cancel` first.")
    has_reducer = any(one.role == REDUCER for one in order.queue.live)
    if not order.backlog.blocks and (has_reducer or not order.queue.live):
        write_manifest(order.folder, order.plan)
        return [], 0
    room = order.settings.cluster.free_job_slots()
    while True:
        if room is not None:
            if room < 1 + bool(order.backlog.blocks):
                raise SlurmError(
                    "the site's limit on queued jobs leaves no room for a task and the reducer, "
                    "so nothing was queued: submit again when other jobs have ended"
                )
            order = order.within(room)
        try:
            return _Queueing(order).queue_all()
        except _NoRoom as full:
            room = full.room
            order.say(f"The site takes only {counted(room, 'more job')}: packing tasks further.")


class _Queueing:
    def __init__(self, order: Order) -> None:
        self._order = order
        self._submission = order.submission()
        self._scripts = Scripts(order, self._submission)
        self._arrays = self._scripts.arrays()
        self._tasks = len(self._submission.terms.tasks)
        self._cluster = self._submission.cluster
        self._jobs: list[str] = []
        self._elements = 0

    def queue_all(self) -> tuple[list[str], int]:
        order, submission = self._order, self._submission
        if self._tasks:
            wanted = min(self._tasks + 1, largest_array(order.settings))
            self._check(self._scripts.array(), wanted)
        self._check(self._scripts.reducer())
        manifest = order.folder / MANIFEST
        earlier = manifest.read_bytes() if manifest.exists() else None
        write_manifest(order.folder, order.plan)
        submission.write()
        # A limit above one array's size shows only part of the way, so several wait until all fit.
        held = len(self._arrays) > 1 and not order.settings.directives.get("hold")
        try:
            for array in self._arrays:
                self._queue_array(array, held)
            self._queue_reducer()
            for job_id in self._jobs[:-1] if held else ():
                self._cluster.call("scontrol", "release", job_id)
        except BaseException:
            self._withdraw()
            if earlier:
                with publishing(manifest) as file:
                    file.write(earlier)
            raise
        self._announce()
        return self._jobs, self._tasks

    def _queue_array(self, array: Array, held: bool) -> None:
        options = [f"--job-name={array.name}", f"--array={array.range}", *["--hold"] * held]
        if self._jobs:
            self._check(self._scripts.array(), array.size)
            if self._scripts.one_array_at_a_time:
                options.append(f"--dependency=afterany:{self._jobs[-1]}")
        path = self._submission.path
        executor = ArrayExecutor(path, self._scripts.array, options)
        tasks = range(array.first, array.first + array.size)
        try:
            job_id = executor.queue(run_element, [path] * array.size, tasks)
        except SlurmError as error:
            raise self._refused(str(error), room=array.size // 2) from None
        self._note(job_id, array.first, array.size)

    def _queue_reducer(self) -> None:
        # Not afterok, which would wait for ever if one task failed.
        earlier = self._order.queue.live_ids(self._cluster)
        after = f"--dependency=afterany:{':'.join([*earlier, *self._jobs])}"
        script, name = self._scripts.reducer(), f"--job-name={self._scripts.reducer_name}"
        self._check(script)
        try:
            answer = self._cluster.call("sbatch", name, after, script=script)
        except SlurmError as error:
            raise self._refused(str(error), room=0) from None
        if not (found := re.search(r"job (\d+)", answer)):
            raise SlurmError(f"sbatch gave no job id: {answer.strip()}")
        self._note(found[1], REDUCER, 1)

    def _note(self, job_id: str, role: int | str, size: int) -> None:
        self._jobs.append(job_id)
        self._elements += size
        self._submission.note_job(job_id, role, size)

    def _check(self, script: str, elements: int | None = None) -> None:
        """Raise unless Slurm would take this job, or an array of so many."""
        if not self._order.settings.has_options_of("14.03"):
            return

        def refusal(size: int | None) -> str | None:
            return self._cluster.refusal(script, *([f"--array=0-{size - 1}"] if size else []))

        if message := refusal(elements):
            sizes = range(1, (elements or 1) if is_submit_limit(message) else 1)
            room = bisect.bisect(sizes, False, key=lambda size: bool(refusal(size)))
            raise self._refused(message, room, script)

    def _refused(self, message: str, room: int, script: str = "") -> Exception:
        if is_submit_limit(message):
            return _NoRoom(self._elements + room)
        asked = re.findall(r"^#SBATCH (--(?!output|open-mode|job-name).*)", script, re.MULTILINE)
        request = f". The request was {' '.join(asked)}" if asked else ""
        return InputError(f"Slurm refuses the job, so nothing was queued: {message}{request}")

    def _withdraw(self) -> None:
        """By name, since an interrupted sbatch may have queued a job whose id we never saw."""
        names = {self._scripts.reducer_name, *(array.name for array in self._arrays)}
        jobs = self._cluster.user_jobs(self._submission.path.stat().st_uid)
        self._cluster.cancel(job.job_id for job in jobs if job.name in names)
        shutil.rmtree(self._submission.path, ignore_errors=True)

    def _announce(self) -> None:
        *arrays, reducer = self._jobs
        if arrays:
            asked = array_directives(self._order, self._submission)
            each = " ".join(f"--{key}={asked[key]}" for key in ("time", "mem") if key in asked)
            where = f"{counted(len(arrays), 'array')} ({listed(arrays)})"
            self._order.say(f"Queued {counted(self._tasks, 'task')} in {where}. {each}".strip())
        self._order.say(f"Job {reducer} will write the report in {self._order.folder}.")
