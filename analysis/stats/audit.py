"""Reasons to distrust a sweep's timings."""

import pandas as pd

from rhosweep.analysis.basis import Basis, require_table
from rhosweep.analysis.means import BLOCK
from rhosweep.analysis.wording import counted
from rhosweep.sweep.comparability import SPLITS, split_notes, split_of_runs

SHORTEST_SECONDS = 0.1
MOST_WALL_PER_CPU = 1.5

CHECKS = {
    **{column: f"had runs timed {how}" for column, how in SPLITS.items()},
    "busy": f"had a run whose wall time was over {MOST_WALL_PER_CPU} times its CPU time",
    "short": f"had a run too short to time, under {SHORTEST_SECONDS} s",
}
_ADVICE = {
    "busy": "The machine was busy, which can raise CPU time too.",
    "short": "Use more instances, or report with --cost work.",
}


def timing_audit(runs: pd.DataFrame, along: str = "lambda") -> pd.DataFrame:
    """A row per flagged block and failed `check`, with a `detail`. It is empty if all is well.

    A block is the runs that ρ compares: one learner's, on one stream with one seed.
    """
    require_table(runs)
    columns = [*BLOCK, "check", "detail"]
    if runs.empty:
        return pd.DataFrame(columns=columns)
    timed = Basis(metric="cpu_seconds", along=along).select(runs)
    runs = runs.reset_index(drop=True)
    cpu, wall = timed["cost"], runs.get("wall_seconds", timed["cost"])
    blocks = timed.groupby(BLOCK, sort=False, dropna=False).ngroup()
    details = _splits(runs, blocks)
    # One pause of the scheduler can double the wall time of a short run.
    busy = (wall > MOST_WALL_PER_CPU * cpu) & (wall - cpu > SHORTEST_SECONDS)
    details["busy"] = (wall / cpu)[busy].groupby(blocks).max().map("{:.1f} times".format)
    details["short"] = cpu[cpu < SHORTEST_SECONDS].groupby(blocks).min().map("{:.2g} s".format)
    names = timed.loc[~blocks.duplicated(), BLOCK].to_numpy().tolist()
    rows = [(*names[at], check, text) for check, of in details.items() for at, text in of.items()]
    return pd.DataFrame(rows, columns=columns)


def _splits(runs: pd.DataFrame, blocks: pd.Series) -> dict[str, pd.Series]:
    """For each way in which a block's runs can differ, the values in each block where they do."""
    blocks = blocks.sort_values(kind="stable")
    where = runs.loc[blocks.index, [name for name in SPLITS if name in runs]].astype(str)
    splits = pd.Series(split_of_runs(where, blocks.value_counts(sort=False)), blocks.index)
    return {
        name: where.loc[splits == name, name].groupby(blocks).agg(lambda v: ", ".join(v.unique()))
        for name in where
    }


def audit_notes(audit: pd.DataFrame, basis: Basis) -> list[str]:
    checks, notes = audit["check"], []
    # Only along λ are these the blocks that --retime runs again.
    if basis.along == "lambda":
        notes, checks = split_notes(checks[checks.isin(SPLITS)]), checks[~checks.isin(SPLITS)]
    return notes + [
        f"{counted(count, 'block')} {CHECKS[check]}. {_ADVICE.get(check, 'That can sway ρ.')}"
        for check, count in checks.value_counts(sort=False).items()
    ]
