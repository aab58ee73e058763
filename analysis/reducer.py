"""A sweep's runs as one table."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from rhosweep.errors import InputError
from rhosweep.sweep import result_file, store
from rhosweep.sweep.manifest import ATTEMPTS, MANIFEST, RESULTS
from rhosweep.sweep.plan import Plan, fingerprint
from rhosweep.sweep.publish import publishing

_FIRST_COLUMNS = [
    *("learner", "stream", "lambda", "seed", "instances"),
    *("accuracy", "cpu_seconds", "wall_seconds", "host"),
]
_SPANS = [f"{part}_{end}" for part in result_file.PARTS for end in ("start", "stop")]


@dataclass(frozen=True)
class Reduced:
    """What a sweep's folder holds."""

    runs: pd.DataFrame
    """A row per finished run, in the plan's order."""
    planned: pd.DataFrame | None
    """`learner`, `stream`, `lambda`, `seed` and `id` of all runs. None without a manifest."""
    damaged: list[Path]
    """Attempt files that could not be read."""


def load(folder: Path | str) -> pd.DataFrame:
    """A row per finished run of the folder's current plan, with the columns of `store.Runs`.

    Nothing is written. A folder that holds only `results.h5` will do, and so will that file.
    """
    folder = Path(folder)
    if folder.is_file():
        return _tidy(_read_results(folder))
    if _only_results(folder):
        return load(folder / RESULTS)
    stored = store.read_runs(folder)
    runs = pd.DataFrame(stored.columns)
    if len(stored) < stored.plan.run_count and _merged_ids(folder) - _ids(stored):
        # Attempt files may not have been copied along.
        either = pd.concat([runs, _read_results(folder / RESULTS)]).drop_duplicates("id")
        planned = _planned(stored.plan)
        runs = planned.merge(either.drop(columns=planned.columns.drop("id")), on="id")
    return _tidy(runs)


def reduce(folder: Path) -> Reduced:
    """Merge the finished runs of the current plan into `results.h5`."""
    if folder.is_file() or _only_results(folder):
        return Reduced(load(folder), None, [])
    stored = store.read_runs(folder)
    if (others := _merged_ids(folder) - _ids(stored)) and others - store.finished_ids(folder)[0]:
        _keep_as_attempt(folder, others)
        stored = store.read_runs(folder)
    if len(stored):
        store.write_results(folder, stored)
    return Reduced(_tidy(pd.DataFrame(stored.columns)), _planned(stored.plan), stored.damaged)


def _keep_as_attempt(folder: Path, ids: set[str]) -> None:
    """`results.h5` is about to be replaced, and is the last copy of some runs."""
    name = f"restored-{fingerprint(sorted(ids))}.h5"
    with (folder / RESULTS).open("rb") as merged, publishing(folder / ATTEMPTS / name) as copy:
        shutil.copyfileobj(merged, copy)


def _only_results(folder: Path) -> bool:
    return not (folder / MANIFEST).exists() and (folder / RESULTS).is_file()


def _ids(stored: store.Runs) -> set[str]:
    return set(stored.columns.get("id", ()))


def _merged_ids(folder: Path) -> set[str]:
    """The runs in `results.h5`: none if it is absent or damaged, since it is made anew."""
    try:
        with result_file.opened(folder / RESULTS) as file:
            return {run_id.decode() for run_id in file["runs"].fields("id")[:].tolist()}
    except result_file.DAMAGE:
        return set()


def _read_results(path: Path) -> pd.DataFrame:
    try:
        with result_file.opened(path) as file:
            return pd.DataFrame(result_file.read_columns(file)).drop(columns=_SPANS)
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
