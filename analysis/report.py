"""From a sweep's folder to its tables."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from rhosweep.analysis.csv_text import csv_text
from rhosweep.analysis.means import RUN, seed_means
from rhosweep.analysis.reducer import Reduced, reduce
from rhosweep.analysis.rho import RhoTable, rho_of_means
from rhosweep.analysis.tables import paper_table
from rhosweep.analysis.wording import lambda_text, listed
from rhosweep.errors import InputError
from rhosweep.sweep.manifest import MANIFEST, REPORT
from rhosweep.sweep.publish import publishing
from rhosweep.sweep.result_file import DOCUMENTS


@dataclass(frozen=True)
class Report:
    """What `report` found and wrote."""

    folder: Path
    runs: pd.DataFrame
    """A row per finished run, as `load` gives them."""
    missing: pd.DataFrame
    """`learner`, `stream`, `lambda` and `seed` of the planned runs that have no result."""
    accuracy: pd.DataFrame
    """Means over complete seeds: a row per `(learner, lambda)` and a column per stream."""
    seconds: pd.DataFrame
    """Likewise, of CPU seconds."""
    rho: RhoTable | None
    """None if no learner has a seed that is complete for two or more λs."""
    notes: tuple[str, ...]
    """What is missing or was left out, and why."""


def report(folder: Path | str) -> Report:
    """Write `results.h5` and the tables under `report/` from the runs that have finished."""
    folder = Path(folder)
    try:
        found = _analyse(folder, reduce(folder))
        _write_tables(found)
    except OSError as error:
        raise InputError(f"cannot write the report in {folder}: {error.strerror}") from None
    return found


def _analyse(folder: Path, reduced: Reduced) -> Report:
    runs = reduced.runs
    planned = runs if reduced.planned is None else reduced.planned
    # Runs without a result stay in the table, so that ρ never ranks a smaller grid of λ.
    measures = runs.drop_duplicates("id").set_index("id")[["accuracy", "cpu_seconds"]]
    expected = pd.concat(
        [planned[RUN], measures.reindex(planned["id"]).set_axis(planned.index)], axis="columns"
    )
    missing = planned.loc[expected["cpu_seconds"].isna(), RUN].reset_index(drop=True)
    means = seed_means(expected)
    rho = rho_of_means(means)
    notes = _gaps(reduced, missing)
    if len(runs):
        notes += [*means.notes, *rho.notes]
    return Report(
        folder=folder,
        runs=runs,
        missing=missing,
        accuracy=means.accuracy,
        seconds=means.seconds,
        rho=None if rho.rho.empty else rho,
        notes=tuple(notes),
    )


def _gaps(reduced: Reduced, missing: pd.DataFrame) -> list[str]:
    notes = []
    if reduced.damaged:
        notes.append(f"Skipped as damaged: {listed(reduced.damaged)}.")
    if reduced.planned is None:
        notes.append(f"Without {MANIFEST} there is no telling whether more runs were planned.")
    elif len(missing):
        names = (
            f"{learner} on {stream} seed {seed}"
            + ("" if pd.isna(lambda_value) else f" λ={lambda_text(lambda_value)}")
            for learner, stream, seed, lambda_value in missing.itertuples(index=False)
        )
        notes.append(
            f"Incomplete: {len(reduced.runs):,} of {len(reduced.planned):,} runs have finished. "
            f"Missing: {listed(names, '; ')}."
        )
    return notes


def _write_tables(found: Report) -> None:
    def write(name: str, table: pd.DataFrame, float_format: str | None = "%.10g") -> None:
        with publishing(found.folder / REPORT / name) as file:
            file.write(csv_text(table, float_format).encode())

    if found.rho:
        write("rho.csv", paper_table(found.rho.rho, found.rho.average))
    else:
        (found.folder / REPORT / "rho.csv").unlink(missing_ok=True)
    write("runs.csv", found.runs.drop(columns=list(DOCUMENTS), errors="ignore"), None)
    for name, means in (("accuracy.csv", found.accuracy), ("time.csv", found.seconds)):
        # Readers compare Avg between learners, so it is over the same streams or not at all.
        average = means.dropna(axis="columns", how="all").mean(axis="columns", skipna=False)
        write(name, paper_table(means, average))
