"""Asking DuckDB about a sample of delimited text."""

import csv
import glob
import io
from typing import Any, NamedTuple

import duckdb

from rhosweep.data_gen.files.duck import database

# Where several fit alike, the first is least likely to be part of a value: think of 1,5;2,5.
SEPARATORS = "\t;,|"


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
    for offered, ragged in ((SEPARATORS, False), (SEPARATORS, True), (" ", True)):
        present = [mark for mark in separator or offered if mark in sample]
        if ragged:  # Padding would let a mark that one line has pass for the separator.
            present = [m for m in present if 5 * sum(m in line for line in lines) >= len(lines)]
        answers = _sniff(sample, [{"delim": mark, "null_padding": ragged} for mark in present])
        fitting = [a for a in answers if a.width > 1 and a.skipped <= len(lines) * 0.7]
        if fitting:
            return min(fitting, key=lambda answer: answer.skipped).dialect
    return Dialect(separator or ",")


def sniff_header(rows: list[list[str]]) -> bool:
    """Whether DuckDB takes the first of `rows` for a header."""
    sample = io.StringIO()
    csv.writer(sample, lineterminator="\n").writerows(rows)
    asked = {"delim": ",", "quote": '"', "escape": '"', "skip": 0}
    return all(answer.header for answer in _sniff(sample.getvalue(), [asked]))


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
