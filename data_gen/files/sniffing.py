"""Asking DuckDB about a sample of delimited text."""

import csv
import glob
import io
import itertools
from typing import Any, NamedTuple

import duckdb

from rhosweep.data_gen.files.duck import database
from rhosweep.data_gen.files.spellings import MISSING

# Where several fit alike, the first is least likely to be part of a value: think of 1,5;2,5.
_SEPARATORS = "\t;,|"
_MOST_COLUMNS_ASKED = 60
_LEAST_ROWS_TO_JUDGE = 10
_NUMBER = "1"


class Dialect(NamedTuple):
    separator: str
    quote: str = '"'
    escape: str | None = None


class _Sniffed(NamedTuple):
    dialect: Dialect
    skipped: int
    header: bool
    width: int


def sniff_dialect(lines: list[str], separator: str | None) -> Dialect:
    """The dialect that splits the most of `lines` evenly."""
    sample = "\n".join(lines) + "\n"
    for offered, ragged in ((_SEPARATORS, False), (_SEPARATORS, True), (" ", True)):
        present = [mark for mark in separator or offered if mark in sample]
        if ragged:  # Padding would let a mark that one line has pass for the separator.
            present = [m for m in present if 5 * sum(m in line for line in lines) >= len(lines)]
        answers = _sniff(sample, [{"delim": mark, "null_padding": ragged} for mark in present])
        fitting = [a for a in answers if a.width > 1 and a.skipped <= len(lines) * 0.7]
        if fitting:
            return min(fitting, key=lambda answer: answer.skipped).dialect
    return Dialect(separator or ",")


def has_header(rows: list[list[str]]) -> bool:
    """Whether the first of `rows` names the columns."""
    if len(rows[0]) > 2 and rows[0] == [str(number) for number in range(len(rows[0]))]:
        return True  # What pandas writes for columns with no names.
    if len(rows[0]) > _MOST_COLUMNS_ASKED:
        rows = [row[: _MOST_COLUMNS_ASKED - 1] + row[-1:] for row in rows]
    first, *rest = map(_plain, [rows[0], *(row for row in rows if row != rows[0])])
    evidence = [_is_name(cell, [row[i] for row in rest]) for i, cell in enumerate(first)]
    if _are_years_or_the_like(rows[0], evidence) and len(rest) >= _LEAST_ROWS_TO_JUDGE:
        return True
    sample = io.StringIO()
    csv.writer(sample, lineterminator="\n").writerows([first, *rest])
    asked = {"delim": ",", "quote": '"', "escape": '"', "skip": 0}
    if not all(answer.header for answer in _sniff(sample.getvalue(), [asked])):
        return False
    # DuckDB sees a header in any table of words, and in one odd cell, which would lose that row.
    return evidence.count(True) >= evidence.count(False)


def _is_name(cell: str, below: list[str]) -> bool | None:
    if not cell:
        return None
    if cell in below or (len(cell.split()) > 4 and _NUMBER not in below):
        return False
    repetitive = 2 * len(set(below)) <= len(below)
    prose = sum(len(value.split()) for value in below) > 3 * len(below)
    return True if repetitive or _NUMBER in below or (prose and " " not in cell) else None


def _are_years_or_the_like(first: list[str], evidence: list[bool | None]) -> bool:
    """Evenly rising numbers beside names, as in `2019, 2020, 2021, class`."""
    others = [cell for cell, named in zip(first, evidence, strict=True) if named is False]
    if True not in evidence or not all(cell.isdecimal() and len(cell) < 10 for cell in others):
        return False
    steps = {int(later) - int(earlier) for earlier, later in itertools.pairwise(others)}
    return len(steps) == 1 and steps.pop() > 0


def _plain(row: list[str]) -> list[str]:
    """So that missing values and decimal commas do not hide a column of numbers."""
    marks = str.maketrans("", "", ",.$€£¥% ")
    bare = (cell.translate(marks).lstrip("+-−") for cell in row)
    return [
        "" if c in MISSING else _NUMBER if b.isdigit() else c
        for c, b in zip(row, bare, strict=True)
    ]


def _sniff(sample: str, questions: list[dict[str, Any]]) -> list[_Sniffed]:
    answers = []
    with database() as (connection, folder):
        file = folder / "sample.csv"
        size = file.write_bytes(sample.encode())
        for question in questions:
            given = {**question, "comment": "", "max_line_size": max(size, 2**16)}
            query = (
                "SELECT Delimiter, Quote, Escape, SkipRows, HasHeader, Columns "
                f"FROM sniff_csv(?, {', '.join(f'{name} = ?' for name in given)})"
            )
            try:
                result = connection.execute(query, [glob.escape(str(file)), *given.values()])
                ((separator, quote, escape, skipped, header, columns),) = result.fetchall()
            except duckdb.Error:
                continue
            # A sample with no quotes says nothing about the rest of the file.
            dialect = Dialect(separator, "'" if quote == "'" else '"', {"\\": "\\"}.get(escape))
            answers.append(_Sniffed(dialect, skipped, header, len(columns)))
    return answers
