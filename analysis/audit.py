"""Reasons to distrust a sweep's timings."""

import pandas as pd

from rhosweep.analysis.basis import Basis
from rhosweep.analysis.means import BLOCK
from rhosweep.analysis.wording import counted

SHORTEST_SECONDS = 0.1
MOST_WALL_PER_CPU = 1.5

CHECKS = {
    "cpu_model": "crossed CPU models",
    "engine": "crossed versions of the learner's code",
    "busy": f"had a run whose wall time was over {MOST_WALL_PER_CPU} times its CPU time",
    "short": f"had a run too short to time, under {SHORTEST_SECONDS} s",
}
ADVICE = {
    "cpu_model": "Their times compare machines too. Rerun them on one model, or use --cost work.",
    "engine": "Their times compare versions too. Rerun them with one version.",
    "busy": "The machine was busy, which can raise CPU time too.",
    "short": "Use more instances, or --cost work.",
}


def timing_audit(runs: pd.DataFrame, along: str = "lambda") -> pd.DataFrame:
    """A row per flagged block and failed `check`, with a `detail`. It is empty if all is well.

    A block is the runs that ρ compares: one learner's, on one stream with one seed.
    """
    found = [pd.DataFrame(columns=[*BLOCK, "check", "detail"])]
    if runs.empty:
        return found[0]
    table = runs.reset_index(drop=True).reindex(columns=["cpu_model", "engine", "wall_seconds"])
    timed = Basis(metric="cpu_seconds", along=along).select(runs)
    cpu, wall = timed["cost"], table["wall_seconds"]
    blocks = [timed[key] for key in BLOCK]

    def flag(check: str, details: pd.Series) -> None:
        found.append(details.rename("detail").reset_index().assign(check=check))

    for check in ("cpu_model", "engine"):
        crossed = table[check].groupby(blocks).transform("nunique") > 1
        names = timed[BLOCK].assign(name=table[check])[crossed].dropna().drop_duplicates()
        flag(check, names.groupby(BLOCK, sort=False)["name"].agg(", ".join))
    # One pause of the scheduler can double the wall time of a short run.
    busy = (wall > MOST_WALL_PER_CPU * cpu) & (wall - cpu > SHORTEST_SECONDS)
    ratios = (wall / cpu).where(busy).groupby(blocks, sort=False).max().dropna()
    flag("busy", ratios.map("{:.1f} times".format))
    shortest = cpu.groupby(blocks, sort=False).min()
    flag("short", shortest[shortest < SHORTEST_SECONDS].map("{:.2g} s".format))
    flagged = [one for one in found if len(one)] or found[:1]
    return pd.concat(flagged, ignore_index=True)[found[0].columns]


def audit_notes(audit: pd.DataFrame) -> list[str]:
    counts = audit.groupby("check", sort=False).size()
    return [
        f"Timing: {counted(count, 'block')} {CHECKS[check]}. {ADVICE[check]}"
        for check, count in counts.items()
    ]
