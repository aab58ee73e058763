"""Tables on standard output and notes on standard error."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import pandas as pd
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rhosweep.analysis.csv_text import csv_text
from rhosweep.analysis.rho import RhoTable
from rhosweep.analysis.tables import AVERAGE, stream_headings
from rhosweep.analysis.wording import lambda_text, of_learner, printable

if TYPE_CHECKING:
    from rhosweep.analysis.report import Report

_Column = list[Text]
"""A heading, then the cells under it."""

_GAP = 2


def show_report(report: Report) -> None:
    """Print ρ, the accuracy of the learners that have no ρ, the notes and where the files are."""
    with_rho = report.rho.learners if report.rho else []
    if report.rho:
        _show_rho_tables(report.rho)
    for learner, accuracy in report.accuracy.groupby(level="learner", sort=False):
        if learner not in with_rho and accuracy.notna().any(axis=None):
            _show_accuracy(learner, accuracy.xs(learner).dropna(axis="columns", how="all"))
    show_notes([*report.notes, f"The tables are in {report.folder / 'report'}"])


def show_rho(table: RhoTable) -> None:
    """Print each learner's ρ with the best λ per stream and overall, then the notes."""
    _show_rho_tables(table)
    show_notes(table.notes)


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(printable(note), file=sys.stderr)


def rho_csv(table: RhoTable) -> str:
    """`stream,lambda,rho`, and `learner` after them if there are several."""
    by_stream = pd.concat(dict(table.rho.items()), names=["stream"])
    rows = by_stream.dropna().rename("rho").reset_index()
    columns = ["stream", "lambda", "rho"] + ["learner"] * (len(table.learners) > 1)
    return csv_text(rows[columns], float_format="%.4f")


def _show_rho_tables(table: RhoTable) -> None:
    average = table.average
    for learner in table.learners:
        values = table.rho.xs(learner).dropna(axis="columns", how="all")
        best = {stream: table.best(learner, stream) for stream in values}
        overall = table.best(learner)
        columns = [
            _rho_column(heading, values[stream], best[stream])
            for heading, stream in zip(stream_headings(values.columns), values, strict=True)
        ]
        columns.append(_rho_column(AVERAGE, average.xs(learner), overall))
        lambdas = [Text(cell) for cell in ("λ", *map(lambda_text, values.index), "best λ")]
        _show_columns(f"Resampling effectiveness ρ{of_learner(learner)}", lambdas, columns)
        for stream, tied in best.items():
            if len(tied) > 1:
                print(printable(f"Best λ on {stream}: {_winners(tied)}"))
        print(f"Best λ overall: {_winners(overall)} (mean ρ {average.xs(learner).max():.2f})\n")


def _rho_column(heading: str, values: pd.Series, best: list[float]) -> _Column:
    cells = [
        Text(f"*{value:.2f}", "bold") if lambda_value in best else Text(f"{value:.2f}")
        for lambda_value, value in values.items()
    ]
    return [Text(printable(heading)), *cells, Text("tie" if best[1:] else lambda_text(best[0]))]


def _winners(best: list[float]) -> str:
    *others, last = map(lambda_text, best)
    return f"a tie between {', '.join(others)} and {last}" if others else last


def _show_accuracy(learner: str, accuracy: pd.DataFrame) -> None:
    lambdas = ["–" if pd.isna(value) else lambda_text(value) for value in accuracy.index]
    columns = [
        [Text(printable(stream)), *(Text(f"{value:.2f}") for value in values)]
        for stream, values in accuracy.items()
    ]
    _show_columns(f"Accuracy (%){of_learner(learner)}", [*map(Text, ["λ", *lambdas])], columns)
    print()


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
