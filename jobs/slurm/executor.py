"""Job arrays through submitit, with our script in place of its own.

Its own always has `--signal`, `--nodes` and the `%` throttle, which some sites reject, and it
makes a plain job of an array of one. No parameter changes that, so this overrides the methods that
submitit's plugins do, and `setup.cfg` holds submitit to the release whose methods they are.
"""

import contextlib
import io
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import submitit
from submitit.core.utils import DelayedSubmission, FailedJobError

from rhosweep.jobs.slurm.client import SlurmError
from rhosweep.jobs.slurm.environment import unwanted


class ArrayExecutor(submitit.SlurmExecutor):
    """`script` makes a job script of a command, and `options` are given to sbatch with it."""

    def __init__(self, folder: Path, script: Callable[[str], str], options: Sequence[str]) -> None:
        super().__init__(folder, python=f"{shlex.quote(sys.executable)} -P")
        self._script, self._options = script, options

    def queue(self, function: Callable[..., Any], *arguments: Sequence[Any]) -> str:
        """`map_array`, giving the array's id. Its `Job`s would hang on one that was killed."""
        try:
            with contextlib.redirect_stderr(io.StringIO()):  # The exception repeats it.
                jobs = self.map_array(function, *arguments)
        except FailedJobError as error:
            raise SlurmError(" ".join(str(error).split())) from None
        return jobs[0].job_id.partition("_")[0]

    def _internal_process_submissions(self, calls: list[DelayedSubmission]) -> list[Any]:
        pickles = [self.folder / f".call-{index}.pkl" for index in range(len(calls))]
        for call, path in zip(calls, pickles, strict=True):
            call.dump(path)
        array = self._submit_command(self._submitit_command_str)
        jobs = [self.job_class(self.folder, f"{array.job_id}_{i}") for i in range(len(calls))]
        for job, path in zip(jobs, pickles, strict=True):
            job.paths.move_temporary_file(path, "submitted_pickle")
        for link in self.folder.glob(".submission_file_*"):  # It would dangle in a copy.
            link.unlink()
        return jobs

    def _make_submission_file_text(self, command: str, uid: str) -> str:
        return self._script(f"env SUBMITIT_EXECUTOR=slurm {command}")

    def _make_submission_command(self, submission_file_path: Path) -> list[str]:
        # Not submitit's `clean_env`, which drops SLURM_CONF too.
        unset = [f"--unset={name}" for name in unwanted(submission_file_path.read_text())]
        return ["env", *unset, "sbatch", *self._options, str(submission_file_path)]
