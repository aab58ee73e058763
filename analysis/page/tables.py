"""The report's tables."""

import json
import math
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from rhosweep.analysis.basis import Basis
from rhosweep.analysis.page.content import Cell, Table, plain_table
from rhosweep.analysis.stats.audit import CHECKS
from rhosweep.analysis.stats.verdict import Verdict
from rhosweep.analysis.tables import AVERAGE, stream_headings
from rhosweep.analysis.wording import capitalised, lambda_text, listed, p_text, share_text

MOST_ROWS = 100
_WIDEST = 10
_MOST_FLAGS = 10
NOTHING = "–"


def capped(table: Table) -> Table:
    if len(table.rows) <= MOST_ROWS:
        return table
    caption = f"{table.caption} The first {MOST_ROWS} of {len(table.rows):,} rows."
    return Table(caption, table.headings, table.rows[:MOST_ROWS], table.text_columns)


def means_table(
    caption: str, corner: str, means: pd.DataFrame, average: pd.Series, lowest_wins: bool = False
) -> Table:
    """A row per contender and a column per stream, or the other way round if that is narrower."""
    streams = [*stream_headings(means.columns[:MOST_ROWS]), *[AVERAGE] * (means.shape[1] > 1)]
    values = np.column_stack([means.to_numpy()[:, :MOST_ROWS], average])[:, : len(streams)]
    signed = np.nan_to_num(-values if lowest_wins else values, nan=-np.inf)
    best = np.isclose(signed, signed.max(axis=0), rtol=1e-9, atol=0) & np.isfinite(signed)
    form = _cost_format(values) if lowest_wins else ".2f"
    cells = [
        [
            Cell(number(value, form), bool(won) and len(values) > 1)
            for value, won in zip(*row, strict=True)
        ]
        for row in zip(values[:MOST_ROWS], best, strict=False)
    ]
    if max(means.shape) > MOST_ROWS:
        caption += f" Cut to {MOST_ROWS} rows and streams; the CSV file is whole."
    names = [str(name) for name in means.index[:MOST_ROWS]]
    if len(streams) > max(_WIDEST, len(names)):
        rows = [[Cell(s), *row] for s, row in zip(streams, zip(*cells, strict=True), strict=True)]
        return Table(caption, [f"Stream / {corner}", *names], rows)
    return Table(
        caption, [corner, *streams], [[Cell(n), *r] for n, r in zip(names, cells, strict=True)]
    )


def _cost_format(values: np.ndarray) -> str:
    """Three digits of the smallest."""
    positive = values[values > 0]
    magnitude = math.floor(math.log10(positive.min())) if len(positive) else 0
    return f",.{int(np.clip(2 - magnitude, 0, 6))}f"


def number(value: float, form: str = ".2f") -> str:
    return format(value, form).replace("-", "−") if np.isfinite(value) else NOTHING


def _span(low: float, high: float, form: str = ".2f") -> str:
    return f"{number(low, form)} to {number(high, form)}" if np.isfinite(high) else NOTHING


def certainty(verdict: Verdict, of: str) -> Table:
    basis = verdict.trials.basis
    rows = [
        [
            Cell(lambda_text(value)),
            Cell(number(row.rho), value == verdict.best),
            Cell(_span(row.low, row.high, ".1f")),
            Cell(share_text(row.p_best)),
            Cell("yes" if row.contends else "no"),
        ]
        for value, row in zip(verdict.trials.values, verdict.intervals.itertuples(), strict=True)
    ]
    caption = (
        f"How sure mean ρ{of} is, from resampling whole seeds. On a stream whose differences are "
        "near noise, the interval allows for any order of them."
    )
    headings = [basis.symbol, "Mean ρ", "95% interval", "Probability best", "May be best"]
    return capped(Table(caption, headings, rows))


def grids(verdict: Verdict, of: str) -> Table:
    """Grouped by winner, as most grids agree."""
    basis = verdict.trials.basis
    winners = verdict.grids["best"].map(lambda best: listed(map(lambda_text, best)))
    rows = [[best, "; ".join(same.index)] for best, same in winners.groupby(winners, sort=False)]
    caption = f"The winner{of} on smaller grids that still hold {basis.at(verdict.best)}."
    return plain_table(caption, [f"Best {basis.symbol}", "Grids"], rows, 2)


def other_bases(winners: dict[str, dict[str, str]], basis: Basis, of: str) -> Table:
    costs = list(next(iter(winners.values())))
    rows = [[capitalised(metric), *found.values()] for metric, found in winners.items()]
    caption = f"The {basis.symbol} with the highest mean ρ{of} under each score and cost."
    return plain_table(caption, ["Score", *map(capitalised, costs)], rows)


def gains(table: pd.DataFrame, caption: str, basis: Basis) -> Table:
    saving = "Speed-up" if basis.is_timed else "Saving"
    headings = ["Stream", saving, "95% interval", "Change (points)", "95% interval"]
    rows = [
        [
            str(row.Index),
            number(row.speed_up),
            _span(row.speed_up_low, row.speed_up_high),
            number(row.change, "+.2f"),
            _span(row.change_low, row.change_high, "+.2f"),
        ]
        for row in table.itertuples()
    ]
    if table["change_low"].isna().all():
        headings, *rows = ([row[at] for at in (0, 1, 3)] for row in (headings, *rows))
    return plain_table(caption, headings, rows)


def wilcoxon(tests: pd.DataFrame, caption: str) -> Table:
    rows = [
        [row.Index[1], number(-row.difference, "+.2f"), *(_p(p) for p in (row.p, row.p_holm))]
        for row in tests.itertuples()
    ]
    return plain_table(caption, ["Contender", "Difference (points)", "p", "Holm's p"], rows)


def _p(p: float) -> str:
    return p_text(p).removeprefix("p").removeprefix("=")


def recovery(dips: pd.DataFrame, of: str) -> list[Table]:
    """Two tables with a row per drift and a column per `contender`."""
    contenders = list(dips["contender"].unique())
    depths, times = [], []
    for (stream, drift), rows in dips.groupby(["stream", "drift"], sort=False):
        name, found = f"{stream} at {drift:,}", {row.contender: row for row in rows.itertuples()}
        texts = [_dip_texts(found.get(one)) for one in contenders]
        depths.append([name, *(depth for depth, _ in texts)])
        times.append([name, *(time for _, time in texts)])
    depth = (
        f"Depth of the dip in accuracy{of} at each known drift, in points. "
        "A dip in brackets is no deeper than chance."
    )
    time = (
        f"Instances from the drift until accuracy{of} has made up 90% of the way to its old level, "
        "or to its new one if that is lower. A dash means no clear dip, and "
        "“no rise” that it stays down."
    )
    headings = ["Drift", *contenders]
    return [
        capped(plain_table(depth, headings, depths)),
        capped(plain_table(time, headings, times)),
    ]


def _dip_texts(dip: Any) -> tuple[str, str]:
    if dip is None or np.isnan(dip.depth):
        return NOTHING, NOTHING
    if not dip.clear:
        return f"({number(dip.depth, '.1f')})", NOTHING
    wait = "no rise" if np.isinf(dip.recovery) else number(round(dip.recovery, -1), ",.0f")
    return number(dip.depth, ".1f"), wait


def audit(flags: pd.DataFrame) -> Table:
    shown = flags.groupby("check", sort=False).head(_MOST_FLAGS)
    rows = [
        [f"{r.learner} on {r.stream}, seed {r.seed}", capitalised(CHECKS[r.check]), r.detail]
        for r in shown.itertuples()
    ]
    cut = f" The first {_MOST_FLAGS} of each kind." if len(shown) < len(flags) else ""
    return plain_table(f"Flagged blocks.{cut}", ["Block", "Finding", "Detail"], rows, 3)


def provenance(runs: pd.DataFrame, sweeps: Sequence[object]) -> Table:
    def distinct(column: str) -> list:
        return list(runs[column].dropna().unique()) if column in runs else []

    versions = (_settings(text, " ") for text in distinct("versions"))
    times = [runs["finished"].min(), runs["finished"].max()]
    first, last = (datetime.fromtimestamp(t, UTC).strftime("%Y-%m-%d %H:%M") for t in times)
    rows = [
        ["Sweep", listed(sweeps)],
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
    return plain_table("", [], rows, 2)


def _settings(document: str, joint: str, without: Iterable[str] = ()) -> str:
    return ", ".join(
        f"{key}{joint}{value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in json.loads(document).items()
        if key not in without
    )
