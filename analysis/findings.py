"""All that a report says, before any of it is written."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from rhosweep.analysis.basis import COSTS, METRICS, Basis
from rhosweep.analysis.combine import combined
from rhosweep.analysis.means import RUN, SeedMeans, seed_means
from rhosweep.analysis.reducer import Reduced, reduce
from rhosweep.analysis.rho import RhoTable, rho_of_means
from rhosweep.analysis.selection import Selection
from rhosweep.analysis.stats.audit import audit_notes, timing_audit
from rhosweep.analysis.stats.verdict import Verdicts, verdicts_of
from rhosweep.analysis.tables.table import Table
from rhosweep.analysis.wording import lambda_text, listed
from rhosweep.sweep.manifest import MANIFEST

MOST_VERDICTS = 100


@dataclass(frozen=True, repr=False)
class Report:
    """What `report` found, and where it wrote that. Prints as its verdicts and notes."""

    sweeps: tuple[Path, ...]
    out: Path
    runs: pd.DataFrame
    """A row per finished run, as `load` gives them."""
    missing: pd.DataFrame
    """`learner`, `stream`, `lambda` and `seed` of the planned runs that have no result."""
    expected: pd.DataFrame
    """The scores and costs of all planned runs. NaN for those that are missing."""
    means: SeedMeans
    rho: RhoTable | None
    """None if no learner has a seed that is complete for two or more λs."""
    verdicts: Verdicts
    audit: pd.DataFrame
    """As `timing_audit` gives it."""
    notes: tuple[str, ...]
    """What is missing or was left out, and the audit's findings if ρ rests on time."""
    summary: tuple[str | Table, ...] = ()
    """What the terminal shows of the page, besides ρ and the verdicts."""

    def __repr__(self) -> str:
        parts = [repr(self.verdicts), *self.notes, f"The report is {self.out / 'index.html'}"]
        return "\n".join(filter(None, parts))


def analyse(sweeps: Sequence[Path], out: Path, basis: Basis, only: Selection) -> Report:
    """Merge each sweep's finished runs into its `results.h5`, and judge them together."""
    reduced = [reduce(sweep) for sweep in sweeps]
    finished = [one.runs for one in reduced]
    runs = combined(sweeps, finished, finished)
    expected = combined(sweeps, [_expected(one, basis) for one in reduced], finished)
    emptied: list[str] = []
    if only:
        rows, done = only.rows(expected), expected["cpu_seconds"].notna().to_numpy()
        emptied = only.emptied(expected, rows)
        runs = runs.iloc[(done.cumsum() - 1)[rows[done[rows]]]].reset_index(drop=True)
        expected = expected.iloc[rows].reset_index(drop=True)
    missing = expected.loc[expected["cpu_seconds"].isna(), RUN].reset_index(drop=True)
    if len(runs):
        basis.require_columns(runs)
    means = seed_means(expected, basis)
    rho = rho_of_means(means)
    notes = _gaps(reduced, missing, len(expected))
    if emptied:
        notes.append(f"Left out, with no run of the chosen λs and seeds: {listed(emptied)}.")
    if len(runs):
        # Beside learners that have no λ, one value of it is a setting and not a failed grid.
        of_methods = rho.rho.empty and basis.along == "lambda" and runs["lambda"].isna().any()
        notes += [*means.notes, *(() if of_methods else rho.notes)]
    if len(rho.learners) > MOST_VERDICTS:
        notes.append(f"Only the first {MOST_VERDICTS} learners get a verdict here.")
    audit = timing_audit(runs, basis.along)
    if basis.is_timed:
        notes += [*audit_notes(audit, basis), *_unlike_hardware(runs)]
    return Report(
        sweeps=tuple(sweeps),
        out=out,
        runs=runs,
        missing=missing,
        expected=expected,
        means=means,
        rho=None if rho.rho.empty else rho,
        verdicts=verdicts_of(rho, MOST_VERDICTS),
        audit=audit,
        notes=tuple(notes),
    )


def _expected(reduced: Reduced, basis: Basis) -> pd.DataFrame:
    """Runs without a result stay in the table, so that ρ never ranks a smaller grid of λ."""
    planned = reduced.runs if reduced.planned is None else reduced.planned
    wanted = dict.fromkeys([*METRICS, *COSTS, basis.metric, basis.cost])
    by_id = reduced.runs.drop_duplicates("id").set_index("id")
    measures = by_id.reindex(index=planned["id"], columns=[m for m in wanted if m not in RUN])
    return pd.concat([planned[RUN], measures.set_axis(planned.index)], axis="columns")


def _unlike_hardware(runs: pd.DataFrame) -> list[str]:
    """The audit looks within a learner, whereas the page also sets learners' times side by side."""
    models = runs["cpu_model"].dropna().unique() if "cpu_model" in runs else []
    if len(models) < 2 or runs["learner"].nunique() < 2:
        return []
    return [
        f"The learners ran on different CPU models ({listed(models, '; ')}), "
        "so differences in time between them may be the hardware's."
    ]


def _gaps(reduced: list[Reduced], missing: pd.DataFrame, planned: int) -> list[str]:
    notes = []
    if damaged := [path for one in reduced for path in one.damaged]:
        notes.append(f"Skipped as damaged: {listed(damaged)}.")
    if any(one.planned is None for one in reduced):
        notes.append(f"Without {MANIFEST} there is no telling whether more runs were planned.")
    if len(missing):
        names = (
            f"{learner} on {stream} seed {seed}"
            + ("" if pd.isna(lambda_value) else f" λ={lambda_text(lambda_value)}")
            for learner, stream, seed, lambda_value in missing.itertuples(index=False)
        )
        notes.append(
            f"Incomplete: {planned - len(missing):,} of {planned:,} runs have finished. "
            f"Missing: {listed(names, '; ')}."
        )
    return notes
