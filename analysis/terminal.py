"""Findings on standard output and notes on standard error."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

import pandas as pd
from rich.console import Console
from rich.text import Text

from rhosweep.analysis.basis import Value
from rhosweep.analysis.rho import RhoTable
from rhosweep.analysis.stats.trials import highest
from rhosweep.analysis.tables.by_stream import AVERAGE, stream_headings
from rhosweep.analysis.tables.csv import csv_text
from rhosweep.analysis.tables.table import Table, marked
from rhosweep.analysis.tables.text import show_table
from rhosweep.analysis.wording import joined, lambda_text, of_learner, printable

if TYPE_CHECKING:
    from rhosweep.analysis.findings import Report
    from rhosweep.analysis.stats.verdict import Verdicts


def show_report(report: Report) -> None:
    """Print ρ and the verdicts, the page's summary, and then the notes."""
    if report.rho:
        _show_rho_tables(report.rho, report.verdicts)
    for item in report.summary:
        if isinstance(item, Table):
            show_table(item)
        else:
            print(printable(item))
        print()
    show_notes(report.notes)
    if len(report.runs):
        show_notes([f"The report is {report.out / 'index.html'}"])


def show_rho(table: RhoTable) -> None:
    """Print each learner's ρ with the best λ per stream and the verdict, then the notes."""
    from rhosweep.analysis.stats.verdict import verdicts_of

    _show_rho_tables(table, verdicts_of(table))
    show_notes(table.notes)


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(printable(note), file=sys.stderr)


def rho_csv(table: RhoTable) -> str:
    """`stream,lambda,rho`, and `learner` after them if there are several."""
    headings = ["stream", table.means.basis.along, "rho"] + ["learner"] * (len(table.learners) > 1)
    rows = [
        [stream, lambda_text(value), rho, learner][: len(headings)]
        for stream, column in table.rho.items()
        for (learner, value), rho in column.dropna().items()
    ]
    return csv_text(Table("", headings, rows), ".4f")


def _show_rho_tables(table: RhoTable, verdicts: Verdicts) -> None:
    basis = table.means.basis
    usual = basis.metric == "accuracy" and basis.cost in ("cpu_seconds", "seconds")
    source = "" if usual else f", from {basis.metric_name} and {basis.cost_name}"
    for learner in table.learners:
        values = table.rho.xs(learner).dropna(axis="columns", how="all")
        caption = f"Resampling effectiveness ρ{of_learner(learner)}{source}"
        _show_rho(caption, basis.symbol, values)
        if verdict := verdicts.get(learner):
            _show_wrapped(verdict.headline, "Verdict: ", "bold")
            for reason in verdict.reasons:
                _show_wrapped(reason, "- ")
            print()


def _show_rho(caption: str, symbol: str, by_stream: pd.DataFrame) -> None:
    grid, average = by_stream.index, by_stream.mean(axis="columns")
    values = pd.concat([by_stream, average], axis="columns").to_numpy()
    won = highest(values.T)
    rows = [
        [lambda_text(value), *map(marked, row, wins)]
        for value, row, wins in zip(grid, values.tolist(), won.T.tolist(), strict=True)
    ]
    best = [grid[wins].tolist() for wins in won]
    rows.append([f"best {symbol}", *("tie" if one[1:] else lambda_text(one[0]) for one in best)])
    show_table(Table(caption, [symbol, *stream_headings(by_stream), AVERAGE], rows))
    for stream, tied in zip(by_stream, best, strict=False):
        if tied[1:]:
            print(printable(f"Best {symbol} on {stream}: {_winners(tied)}"))
    overall = f"Best {symbol} overall: {_winners(best[-1])} (mean ρ {average.max():.2f})"
    print(printable(overall), end="\n\n")


def _winners(best: list[Value]) -> str:
    return "a tie between " * bool(best[1:]) + joined(map(lambda_text, best))


def _show_wrapped(text: str, lead: str, style: str = "") -> None:
    """Whole lines in a pipe."""
    console, line = Console(), lead + printable(text)
    if console.is_terminal:
        line = textwrap.fill(line, min(console.width, 100), subsequent_indent="  ")
    console.print(Text(line, style), soft_wrap=True)
