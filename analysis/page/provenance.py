"""The page's last sections: whether the timings can be trusted, and where the runs came from."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime

from rhosweep.analysis.findings import Report
from rhosweep.analysis.means import BLOCK
from rhosweep.analysis.page.content import Section
from rhosweep.analysis.stats.audit import CHECKS, audit_notes
from rhosweep.analysis.tables.table import MOST_ROWS, Table
from rhosweep.analysis.wording import capitalised, counted, listed

_MOST_FLAGS = 10
_MEANING = "A block is the runs that ρ compares: one learner's, on one stream with one seed."


def audit_section(report: Report) -> Section:
    flags, basis = report.audit, report.means.basis
    if flags.empty:
        blocks = counted(len(basis.select(report.runs).drop_duplicates(BLOCK)), "block")
        passed = (
            f"Nothing is flagged in {blocks}: each was timed side by side on one CPU model, no "
            "wall time was far above its CPU time, and no run was too short to time."
        )
        return Section("Timing audit", [_MEANING, passed])
    shown = flags.groupby("check", sort=False).head(_MOST_FLAGS)
    rows = [
        [f"{r.learner} on {r.stream}, seed {r.seed}", capitalised(CHECKS[r.check]), r.detail]
        for r in shown.itertuples()
    ]
    cut = f" The first {_MOST_FLAGS} of each kind." if len(shown) < len(flags) else ""
    table = Table(f"Flagged blocks.{cut}", ["Block", "Finding", "Detail"], rows, text_columns=3)
    return Section("Timing audit", [_MEANING, *audit_notes(flags, basis), table])


def provenance_section(report: Report) -> Section:
    runs = report.runs

    def distinct(column: str) -> list:
        return list(runs[column].dropna().unique()) if column in runs else []

    versions = (_settings(text, " ") for text in distinct("versions"))
    times = [runs["finished"].min(), runs["finished"].max()]
    first, last = (datetime.fromtimestamp(t, UTC).strftime("%Y-%m-%d %H:%M") for t in times)
    rows = [
        ["Sweep", listed(sweep.resolve().name for sweep in report.sweeps)],
        ["Runs", f"{len(runs):,}, in {runs['cpu_seconds'].sum():,.1f} CPU seconds"],
        ["Finished", f"{first} UTC" if first == last else f"{first} to {last} UTC"],
        ["Seeds", listed(distinct("seed"))],
        ["Hosts", listed(distinct("host"))],
        ["CPU models", listed(distinct("cpu_model"), "; ")],
        ["Learners' code", listed(distinct("engine"), "; ")],
        ["Versions", listed(versions, "; ")],
    ]
    for run in runs.drop_duplicates("learner")[:MOST_ROWS].itertuples():
        rows.append([f"Learner {run.learner}", _settings(run.parameters, "=", ["lambda"])])
    for run in runs.drop_duplicates("stream")[:MOST_ROWS].itertuples():
        settings = _settings(run.stream_parameters, "=")
        rows.append([f"Stream {run.stream}", f"{run.instances:,} instances; {settings}"])
    return Section("Provenance", [Table("", [], rows, text_columns=2)])


def _settings(document: str, joint: str, without: Iterable[str] = ()) -> str:
    return ", ".join(
        f"{key}{joint}{value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in json.loads(document).items()
        if key not in without
    )
