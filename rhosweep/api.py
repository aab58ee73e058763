"""The commands as functions. Each imports what it needs, so that importing this costs nothing."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from rhosweep.errors import InputError
from rhosweep.paths import PathLike, user_path
from rhosweep.preview import Preview

if TYPE_CHECKING:
    import pandas as pd

    from rhosweep.analysis.findings import Report
    from rhosweep.analysis.rho import RhoTable
    from rhosweep.data_gen.files.inspection import Inspection
    from rhosweep.jobs.status import Status
    from rhosweep.sweep.plan import Plan

Sweep = PathLike | Mapping[str, Any]
"""A sweep file, the name of a built-in one, a file's content as a dict, or a sweep's folder."""


class Outcome(NamedTuple):
    """What `run` left in its folder."""

    status: Status
    report: Report

    def __repr__(self) -> str:
        counts = (f"{count:,} {state}" for state, count in self.status.counts.items() if count)
        return f"<Outcome: {', '.join(counts)}; report in {self.report.out}>"


def plan(sweep: Sweep, *, pilot: bool = True, **overrides: Any) -> Preview:
    """Check a sweep, count its runs and estimate their cost. `overrides` are those of `run`."""
    from rhosweep.jobs.pilot import run_pilot
    from rhosweep.jobs.pool import usable_cores
    from rhosweep.jobs.slurm.packing import array_sizes, packed
    from rhosweep.jobs.slurm.settings import slurm_settings
    from rhosweep.jobs.tasks import local_tasks
    from rhosweep.sweep.planner import make_plan

    planned, settings = make_plan(sweep, **overrides), slurm_settings(sweep)
    blocks = list(planned.blocks())
    estimate, problems = run_pilot(planned) if pilot else (None, [])
    arrays = array_sizes(len(packed(blocks, estimate, settings)), settings)
    return Preview(planned, len(local_tasks(blocks, usable_cores())), estimate, problems, arrays)


def run(
    sweep: Sweep,
    out: PathLike | None = None,
    *,
    workers: int | None = None,
    threads: int = 1,
    retime: bool = False,
    progress: bool = True,
    **overrides: Any,
) -> Outcome:
    """Do the runs that `out` lacks, on `workers` processes (one per core), and then `report`.

    `retime` also does again the blocks whose λs were not timed side by side.
    `overrides` are `lambdas`, `seeds`, `instances`, `trees`, `streams`, `learners`, and the
    options of data files, such as `target`.
    A run that fails raises nothing here: it is listed in the outcome's `status.failures`.
    """
    from rhosweep.jobs.local import run_locally
    from rhosweep.jobs.pool import checked_count, worker_count
    from rhosweep.sweep.manifest import write_manifest
    from rhosweep.sweep.planner import make_plan

    folder = out_folder(sweep, out)
    workers = worker_count(workers, checked_count("threads", threads))
    planned = make_plan(sweep, folder, **overrides)
    write_manifest(folder, planned)
    run_locally(folder, planned, workers, progress, threads=threads, retime=retime)
    return outcome_of(folder, planned)


def out_folder(sweep: Sweep, out: PathLike | None) -> Path:
    """A sweep that is given as its folder goes on there."""
    from rhosweep.sweep.sweep_file import is_folder, read_sweep

    if out is not None:
        return user_path(out)
    if isinstance(sweep, Mapping) or not is_folder(sweep):
        read_sweep(sweep)  # It may be a mistyped folder.
        raise InputError("give a folder for the results, as --out DIR")
    return user_path(sweep)


def outcome_of(folder: Path, planned: Plan) -> Outcome:
    """The report comes first, or the status would say that it is out of date."""
    from rhosweep.jobs.status import sweep_status

    written = report(folder)
    return Outcome(sweep_status(folder, planned), written)


def status(folder: PathLike) -> Status:
    """Count the runs of a sweep's folder by state, and say why any failed."""
    from rhosweep.jobs.status import sweep_status
    from rhosweep.sweep.manifest import read_plan

    return sweep_status(user_path(folder), read_plan(user_path(folder)))


def report(
    folder: PathLike,
    *others: PathLike,
    out: PathLike | None = None,
    figures: bool = True,
    **options: Any,
) -> Report:
    """Write `results.h5`, and the page, figures and tables of the runs that have finished.

    `options` are `metric`, `cost` and `along`, and `learners`, `streams`, `lambdas` and `seeds` to
    choose runs. Several folders get one report, in `out`.
    """
    from rhosweep.analysis.report import report as write_report

    sweeps = map(user_path, (folder, *others))
    return write_report(
        *sweeps, out=None if out is None else user_path(out), figures=figures, **options
    )


def merge(folder: PathLike, *others: PathLike, out: PathLike | None = None) -> Report:
    """Pool the seeds, streams, learners and λs of parts of one sweep in `out`, and `report`.

    `out` is the first folder unless given. One folder alone gets its earlier plans back.
    """
    from rhosweep.sweep.merge import merge_folders

    pooled = user_path(folder if out is None else out)
    merge_folders([*map(user_path, (folder, *others))], pooled)
    return report(pooled)


def load(folder: PathLike, *others: PathLike, parts: Sequence[str] = ()) -> pd.DataFrame:
    """A row per finished run of sweeps' folders, or of their `results.h5`.

    Of several, each learner is named `folder/learner`. `parts` adds columns of arrays: `curves`,
    `events` and `correct`.
    """
    from rhosweep.analysis.combine import load_sweeps

    return load_sweeps([*map(user_path, (folder, *others))], parts)


def rho(table: PathLike | pd.DataFrame, encoding: str | None = None, **basis: str) -> RhoTable:
    """ρ from a file or DataFrame of `stream`, `lambda`, `accuracy` and `seconds` or `cpu_seconds`.

    `seed` and `learner` are optional. `basis` takes `metric`, `cost` and `along`.
    """
    from rhosweep.analysis.rho import rho_table
    from rhosweep.analysis.timing_table import rho_of_table

    if isinstance(table, str | os.PathLike):
        return rho_of_table(user_path(table), encoding, **basis)
    return rho_table(table, **basis)


def inspect(file: PathLike | pd.DataFrame, **options: Any) -> Inspection:
    """How a data file is read with these options, which are those of its table in `streams`."""
    from rhosweep.data_gen.files.inspection import inspect_file
    from rhosweep.data_gen.files.overrides import FileOverrides
    from rhosweep.data_gen.files.settings import FileSettings
    from rhosweep.sweep.frames import with_frame_saved

    given = FileOverrides.parse(options).for_files()
    path = user_path(with_frame_saved({"path": file})["path"])
    return inspect_file(FileSettings.parse({"path": path, **given}))


def generate(
    stream: PathLike | Mapping[str, Any],
    out: PathLike,
    *,
    instances: int | str | None = None,
    seed: int = 1,
) -> int:
    """Write what a run with this seed would see, in the format of the suffix. Return the rows.

    `stream` is a name, a data file or a table, as in a sweep's `streams`.
    """
    from rhosweep.data_gen.export import write_stream
    from rhosweep.sweep.planner import lone_stream

    path, lone = user_path(out), lone_stream(stream, instances, seed)
    source = getattr(lone.settings, "path", None)
    if source and os.path.exists(path) and path.samefile(source):  # noqa: PTH110
        raise InputError(f"{path} is the stream's own file: choose another to write")
    return write_stream(lone.settings.open(seed, lone.checked_length()), path)
