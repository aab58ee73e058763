"""Tables on standard output and notes on standard error."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import pandas as pd
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rhosweep.analysis.basis import Basis, Value
from rhosweep.analysis.csv_text import csv_text
from rhosweep.analysis.rho import RhoTable
from rhosweep.analysis.stats.verdict import Verdicts, verdicts_of
from rhosweep.analysis.tables import AVERAGE, stream_headings
from rhosweep.analysis.wording import capitalised, lambda_text, of_learner, printable

if TYPE_CHECKING:
    from rhosweep.analysis.findings import Report
    from rhosweep.analysis.page import content

_Column = list[Text]
"""A heading, then the cells under it."""

_GAP = 2


def show_report(report: Report) -> None:
    """Print ρ and the verdicts, the scores of learners without a ρ, and then the notes."""
    from rhosweep.analysis import block_tables, dae_tables
    from rhosweep.analysis.case_studies import studies
    from rhosweep.analysis.detector_tables import summary_tables

    with_rho = report.rho.learners if report.rho else []
    found = list(studies(report))
    if report.rho:
        _show_rho_tables(report.rho, report.verdicts)
    others = report.means.score.drop(columns=[study.stream for study in found])
    others = others.drop(index=with_rho, level="learner").dropna(how="all")
    if len(others):
        _show_accuracy(others.dropna(axis="columns", how="all"), report.means.basis)
    papers = [*dae_tables.summary_tables(report), *block_tables.summary_tables(report)]
    for table in [*summary_tables(report), *papers]:
        _show_table(table)
        print()
    for study in found:
        _show_table(study.table)
        print("", *map(printable, study.remarks), "", sep="\n")
    show_notes([*report.notes, f"The report is {report.out / 'index.html'}"])


def show_rho(table: RhoTable) -> None:
    """Print each learner's ρ with the best λ per stream and the verdict, then the notes."""
    _show_rho_tables(table, verdicts_of(table))
    show_notes(table.notes)


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(printable(note), file=sys.stderr)


def rho_csv(table: RhoTable) -> str:
    """`stream,lambda,rho`, and `learner` after them if there are several."""
    by_stream = pd.concat(dict(table.rho.items()), names=["stream"])
    rows = by_stream.dropna().rename("rho").reset_index()
    along = table.means.basis.along
    columns = ["stream", along, "rho"] + ["learner"] * (len(table.learners) > 1)
    return csv_text(rows[columns], "%.4f", along)


def _show_rho_tables(table: RhoTable, verdicts: Verdicts) -> None:
    average, basis = table.average, table.means.basis
    symbol = printable(basis.symbol)
    usual = basis.metric == "accuracy" and basis.cost in ("cpu_seconds", "seconds")
    source = "" if usual else f", from {basis.metric_name} and {basis.cost_name}"
    for learner in table.learners:
        values = table.rho.xs(learner).dropna(axis="columns", how="all")
        best = {stream: table.best(learner, stream) for stream in values}
        overall = table.best(learner)
        columns = [
            _rho_column(heading, values[stream], best[stream])
            for heading, stream in zip(stream_headings(values.columns), values, strict=True)
        ]
        columns.append(_rho_column(AVERAGE, average.xs(learner), overall))
        labels = (symbol, *map(lambda_text, values.index), f"best {symbol}")
        lambdas = [Text(printable(label)) for label in labels]
        _show_columns(f"Resampling effectiveness ρ{of_learner(learner)}{source}", lambdas, columns)
        for stream, tied in best.items():
            if len(tied) > 1:
                print(printable(f"Best {symbol} on {stream}: {_winners(tied)}"))
        mean = f"mean ρ {average.xs(learner).max():.2f}"
        print(printable(f"Best {symbol} overall: {_winners(overall)} ({mean})"), end="\n\n")
        if verdict := verdicts.get(learner):
            _show_wrapped(verdict.headline, "Verdict: ", "bold")
            for reason in verdict.reasons:
                _show_wrapped(reason, "- ")
            print()


def _show_wrapped(text: str, lead: str, style: str = "") -> None:
    """Whole lines in a pipe."""
    console, line = Console(), lead + printable(text)
    if console.is_terminal:
        line = textwrap.fill(line, min(console.width, 100), subsequent_indent="  ")
    console.print(Text(line, style), soft_wrap=True)


def _rho_column(heading: str, values: pd.Series, best: list[Value]) -> _Column:
    cells = [
        Text(f"*{value:.2f}", "bold") if lambda_value in best else Text(f"{value:.2f}")
        for lambda_value, value in values.items()
    ]
    winner = "tie" if best[1:] else lambda_text(best[0])
    return [Text(printable(heading)), *cells, Text(printable(winner))]


def _winners(best: list[Value]) -> str:
    *others, last = map(lambda_text, best)
    return f"a tie between {', '.join(others)} and {last}" if others else last


def _show_accuracy(accuracy: pd.DataFrame, basis: Basis) -> None:
    """`accuracy` has a row per `(learner, lambda)`."""
    from rhosweep.analysis.stats.significance import contender

    learners = accuracy.index.unique("learner")
    names = [contender(learner, value, basis) for learner, value in accuracy.index]
    columns = [
        [Text(printable(stream)), *(Text("–" if pd.isna(v) else f"{v:.2f}") for v in values)]
        for stream, values in accuracy.items()
    ]
    labels = [Text(printable(label)) for label in ("Learner", *names)]
    of = of_learner(learners[0]) if len(learners) == 1 else ""
    _show_columns(f"{capitalised(basis.metric_name)} (%){of}", labels, columns)
    print()


def _show_table(table: content.Table) -> None:
    rows = [[f"*{c.text}" if c.best else c.text for c in row] for row in table.rows]
    cells = zip(table.headings, *rows, strict=True)
    labels, *columns = ([Text(printable(text)) for text in column] for column in cells)
    _show_columns(table.caption, labels, columns)


def _show_columns(title: str, labels: _Column, columns: list[_Column]) -> None:
    """One table in a pipe. On a terminal, as many as its width asks for, each with `labels`."""
    console = Console()
    room = console.width - _width(labels) if console.is_terminal else sys.maxsize
    print(printable(title))
    for group in _groups_that_fit(columns, room):
        shown = [labels, *group]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, _GAP - 1))
        for column in shown:
            table.add_column(column[0], justify="right")
        for row in zip(*(column[1:] for column in shown), strict=True):
            table.add_row(*row)
        # Rich cuts digits off a table that is wider than its console.
        Console(width=sum(map(_width, shown)), height=console.height).print(table)
        if group[-1] is not columns[-1]:
            print()


def _groups_that_fit(columns: list[_Column], room: int) -> Iterator[list[_Column]]:
    group: list[_Column] = []
    used = 0
    for column in columns:
        if group and used + _width(column) > room:
            yield group
            group, used = [], 0
        group.append(column)
        used += _width(column)
    yield group


def _width(column: _Column) -> int:
    return _GAP + max(cell_len(cell.plain) for cell in column)
