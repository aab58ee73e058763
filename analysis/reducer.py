"""A sweep's runs as one table."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from rhosweep.analysis.wording import listed
from rhosweep.errors import InputError
from rhosweep.sweep import result_file, store
from rhosweep.sweep.manifest import MANIFEST, RESULTS, read_plan
from rhosweep.sweep.plan import Plan

_FIRST_COLUMNS = [
    *("learner", "stream", "lambda", "seed", "instances"),
    *("accuracy", "cpu_seconds", "wall_seconds", "host"),
]


@dataclass(frozen=True)
class Reduced:
    """What a sweep's folder holds."""

    runs: pd.DataFrame
    """A row per finished run, in the plan's order."""
    planned: pd.DataFrame | None
    """`learner`, `stream`, `lambda`, `seed` and `id` of all runs. None without a manifest."""
    damaged: list[Path]
    """Files that could not be read, and may have held runs that are missing."""


def load(folder: Path, quick: bool = False) -> pd.DataFrame:
    """A row per finished run of the folder's current plan. Damaged files are named in a warning.

    Nothing is written. A folder that holds only `results.h5` will do, and so will that file.
    `quick` is for a caller who will read no parts.
    """
    runs, damaged = _as_found(folder, quick)
    if damaged:
        warnings.warn(f"Skipped as damaged: {listed(damaged)}.", stacklevel=2)
    return runs


def _as_found(folder: Path, quick: bool) -> tuple[pd.DataFrame, list[Path]]:
    if folder.is_file() or _only_results(folder):
        return _tidy(_read_results(folder if folder.is_file() else folder / RESULTS, quick)), []
    stored = store.read_runs(folder, quick=quick)
    runs = pd.DataFrame(stored.columns)
    if len(stored) < stored.plan.run_count and _has_other_runs(folder, stored):
        # Attempt files may not have been copied along.
        either = pd.concat([runs, _read_results(folder / RESULTS, True)]).drop_duplicates("id")
        planned = _planned(stored.plan)
        runs = planned.merge(either.drop(columns=planned.columns.drop("id")), on="id")
    return _tidy(runs), stored.damaged


def reduce(folder: Path) -> Reduced:
    """Merge the finished runs of the current plan into `results.h5`."""
    if folder.is_file() or _only_results(folder):
        return Reduced(load(folder), None, [])
    if not os.access(folder, os.W_OK):  # Someone else's, with the report going elsewhere.
        runs, damaged = _as_found(folder, quick=False)
        return Reduced(runs, _planned(read_plan(folder)), damaged)
    stored = store.read_runs(folder)
    if _has_other_runs(folder, stored) and store.keep_last_copies(folder / RESULTS, folder):
        stored = store.read_runs(folder)
    if len(stored):
        store.write_results(folder, stored)
    return Reduced(_tidy(pd.DataFrame(stored.columns)), _planned(stored.plan), stored.damaged)


def _only_results(folder: Path) -> bool:
    return not (folder / MANIFEST).exists() and (folder / RESULTS).is_file()


def _has_other_runs(folder: Path, stored: store.Runs) -> bool:
    """Whether `results.h5` has runs, intact, that `stored` lacks. Notes damage in `stored`."""
    path = folder / RESULTS
    try:
        with result_file.opened(path, tables_only=True) as file:
            others = result_file.read_ids(file).difference(stored.columns.get("id", ()))
        if others:
            with result_file.opened(path):
                return True
    except result_file.DAMAGE:
        # If no run is missing, it is made anew and nothing is lost.
        if path.exists() and len(stored) < stored.plan.run_count:
            stored.damaged.append(path)
    return False


def _read_results(path: Path, quick: bool) -> pd.DataFrame:
    try:
        with result_file.opened(path, tables_only=quick) as file:
            return pd.DataFrame(result_file.read_columns(file)).drop(columns=result_file.SPANS)
    except result_file.DAMAGE:
        raise InputError(f"{path} is damaged, or was not written by rhosweep") from None


def _planned(plan: Plan) -> pd.DataFrame:
    return pd.DataFrame(
        {**block.names(variant), "id": block.run_id(variant)}
        for block in plan.blocks()
        for variant in block.variants
    )


def _tidy(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.reindex(columns=list(dict.fromkeys([*_FIRST_COLUMNS, *runs, "id"])))
