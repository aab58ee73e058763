"""Job scripts, from the templates in `slurm_templates/` or the user's own."""

import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from rhosweep.errors import InputError
from rhosweep.jobs.slurm import directives, environment
from rhosweep.jobs.slurm.order import Order
from rhosweep.jobs.slurm.packing import array_sizes
from rhosweep.jobs.slurm.settings import TEMPLATES, Directives
from rhosweep.jobs.slurm.submission import MPI, REDUCER, Submission
from rhosweep.sweep.manifest import write_manifest

_NAMES = ("submit.sh", "array.sbatch", "reduce.sbatch", "mpi.sbatch")


class Array(NamedTuple):
    first: int
    """The task of its element 0."""
    size: int
    range: str
    name: str


@dataclass(frozen=True)
class Scripts:
    """Those of one submission, as text."""

    order: Order
    submission: Submission

    def arrays(self) -> list[Array]:
        settings, submission = self.order.settings, self.submission
        arrays: list[Array] = []
        for size in array_sizes(len(submission.terms.tasks), settings):
            first = arrays[-1].first + arrays[-1].size if arrays else 0
            name = directives.job_name(settings, submission, first)
            arrays.append(Array(first, size, directives.array_range(size, settings), name))
        return arrays

    @property
    def reducer_name(self) -> str:
        return directives.job_name(self.order.settings, self.submission, REDUCER)

    @property
    def one_array_at_a_time(self) -> bool:
        """Slurm's throttle holds within an array only."""
        return any("%" in array.range for array in self.arrays())

    def array(self, command: str | None = None) -> str:
        """Its element runs `command`, or else the task that its index and `$1` add up to."""
        command = command or f'{self._entry("task")} "$((${{1:-0}} + SLURM_ARRAY_TASK_ID))"'
        asked = directives.array_directives(self.order, self.submission)
        return self._job("array.sbatch", asked, command, self.order.settings.launcher)

    def reducer(self) -> str:
        asked = directives.reducer_directives(self.order, self.submission)
        return self._job("reduce.sbatch", asked, self._entry(REDUCER), "")

    def mpi(self) -> str:
        asked = directives.mpi_directives(self.order, self.submission)
        launcher = directives.mpi_launcher(self.order.settings)
        return self._job("mpi.sbatch", asked, self._entry(MPI), launcher)

    def submit_all(self) -> str:
        return self._render(
            "submit.sh",
            arrays=self.arrays(),
            chained=self.one_array_at_a_time,
            reducer_name=self.reducer_name,
            job_list=self.submission.job_list.name,
            can_test=self.order.settings.has_options_of("14.03"),
            job_variables=environment.JOB_VARIABLES,
            cluster_variables=environment.CLUSTER_VARIABLES,
            overruling=environment.overruling(self.array() + self.reducer()),
        )

    def _entry(self, role: str) -> str:
        # -P, since a researcher's working folder may have a `jobs` or a `random.py` of its own.
        module = [sys.executable, "-P", "-m", "rhosweep.jobs.slurm"]
        return shlex.join([*module, role, str(self.submission.path)])

    def _job(self, name: str, asked: Directives, command: str, launcher: str) -> str:
        return self._render(
            name,
            directives=directives.directive_lines(asked),
            request=asked,
            setup=self.order.settings.setup,
            launcher=launcher,
            command=command,
        )

    def _render(self, name: str, **values: Any) -> str:
        own = self.order.settings.templates
        if own and not any(Path(own, f"{known}.j2").is_file() for known in _NAMES):
            raise InputError(f"templates: {own} has none of {'.j2, '.join(_NAMES)}.j2")
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader([own or TEMPLATES, TEMPLATES], encoding="utf-8-sig"),
            undefined=jinja2.StrictUndefined,
            comment_start_string="{##",  # Shell scripts have ${#list[@]}.
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        environment.filters["quote"] = lambda value: shlex.quote(str(value))
        try:
            template = environment.get_template(f"{name}.j2")
            return template.render(values, here=self.submission.path)
        except Exception as error:  # A template's expressions can raise anything.
            raise InputError(f"the template {name}.j2 is faulty: {error}") from None


def write_scripts(order: Order) -> list[Path]:
    """Each call writes to a new folder, so that no edit is lost. `DIR/submit.sh` links to it."""
    if not order.backlog.blocks:
        write_manifest(order.folder, order.plan)
        return []
    submission = order.submission()
    scripts = Scripts(order, submission)
    texts = (scripts.submit_all(), scripts.array(), scripts.reducer(), scripts.mpi())
    write_manifest(order.folder, order.plan)
    submission.write()
    here = submission.path.relative_to(submission.folder)
    paths = [order.folder / here / name for name in _NAMES]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, "utf-8")
    paths[0].chmod(paths[0].stat().st_mode | 0o100)
    link = order.folder / _NAMES[0]
    if link.exists() and not link.is_symlink():
        kept = link.rename(link.with_name(f"submit-before-{submission.terms.token}.sh"))
        order.say(f"The earlier submit.sh is now {kept}.")
    link.unlink(missing_ok=True)
    link.symlink_to(here / _NAMES[0])
    return [link, *paths[1:]]
