"""CSV, TSV and their kin."""

import csv
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rhosweep.data_gen.files.grid import RowFault, Rows, read_grid
from rhosweep.data_gen.files.options import NO_SEPARATOR, ReadOptions
from rhosweep.data_gen.files.sniffing import SEPARATORS, Dialect, sniff_dialect
from rhosweep.data_gen.files.spool import Untyped, refuse_too_wide
from rhosweep.data_gen.files.text import LONGEST_LINE, Lines, read_lines

_SAMPLE_LINES = 1_000
_SAMPLE_CHARACTERS = 200_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')
_SEPARATOR_NAMES = {"\t": "tabs", " ": "spaces", "\0": "nothing"}


def read_delimited(path: Path, options: ReadOptions) -> Untyped:
    """Read every row, with quotes as CSV has them or else as plain characters."""
    start = next(read_lines(path, options.encoding), Lines("", 1)).text
    hint = _EXCEL_HINT.match(start)
    separator = options.separator or (hint[1] if hint else None)
    one_cell = separator == NO_SEPARATOR
    dialect = Dialect("\0") if one_cell else sniff_dialect(_sample(path, start), separator)
    # Tab-separated files seldom quote, and two stray quotes would swallow the rows between them.
    plain_first = dialect.separator == "\t" or dialect.quote == "'"
    plain_first |= one_cell and ".txt" in map(str.lower, path.suffixes)
    faults = []
    for split in (_split_plainly, _split_quoted)[:: 1 if plain_first else -1]:
        blocks = read_lines(path, options.encoding)
        if hint:
            blocks = itertools.chain([Lines(next(blocks).text[hint.end() :], 2)], blocks)
        try:
            names, spool, layout = read_grid(path, split(path, blocks, dialect), options)
        except RowFault as error:
            faults.append(error)
            continue
        separator = _SEPARATOR_NAMES.get(dialect.separator, repr(dialect.separator))
        decimal = None if dialect.separator == ";" else "."
        return Untyped(names, spool, (f"separated by {separator}", *layout), decimal)
    raise max(faults, key=lambda error: error.line)


def _sample(path: Path, text: str) -> list[str]:
    lines = text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    lines = [line for line in lines if line.strip(" \t;,|-=+") and not line.startswith("# ")]
    ends = np.cumsum([len(line) for line in lines])
    lines = lines[: max(3, int(np.searchsorted(ends, _SAMPLE_CHARACTERS)))]
    # DuckDB would take gigabytes to look at millions of columns.
    refuse_too_wide(path, min((max(map(line.count, SEPARATORS)) for line in lines), default=0))
    # A sample that ended inside a quoted cell would fit no dialect.
    closed = np.flatnonzero(np.cumsum([line.count('"') for line in lines]) % 2 == 0)
    return lines[: closed[-1] + 1] if len(closed) and closed[-1] >= len(lines) // 2 else lines


def _split_plainly(path: Path, blocks: Iterator[Lines], dialect: Dialect) -> Iterator[Rows]:
    """A row a line, split at every separator. Only quotes around a whole cell are taken off."""
    mark = dialect.quote
    for block in blocks:
        rows = _split(block, dialect.separator)
        if mark in block.text:
            words = pc.utf8_trim_whitespace(rows.cells.flatten())
            whole = pc.match_substring_regex(words, f"^{mark}([^{mark}]|{mark}{mark})*{mark}$")
            inside = pc.replace_substring(pc.utf8_slice_codeunits(words, 1, -1), 2 * mark, mark)
            cells = pa.ListArray.from_arrays(rows.cells.offsets, pc.if_else(whole, inside, words))
            rows = Rows(cells, rows.lines)
        yield rows


def _split_quoted(path: Path, blocks: Iterator[Lines], dialect: Dialect) -> Iterator[Rows]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    unfinished = Lines("", 1)
    for block in blocks:
        if unfinished.text:
            # A quote that stays open is parsed again only once its text has doubled.
            more = itertools.islice(blocks, len(unfinished.text) // len(block.text))
            text = "".join(part.text for part in (unfinished, block, *more))
            block = Lines(text, unfinished.first)
        elif dialect.quote not in block.text:
            yield _split(block, dialect.separator)
            continue
        rows, unfinished = _parse(path, block, dialect)
        yield rows
    if unfinished.text:
        raise RowFault(path, "a quote is never closed", unfinished.first)


def _parse(path: Path, block: Lines, dialect: Dialect) -> tuple[Rows, Lines]:
    """The whole rows of `block`, and what is left if it ends inside quotes."""
    text = block.text
    if dialect.separator not in " \t" and f"{dialect.quote} " in text:
        # Space after a closing quote is an error to `csv`. Inside a cell, quotes come in pairs.
        mark, ending = dialect.quote, f"[{re.escape(dialect.separator)}\n]"
        text = re.sub(f"{mark}(?<![{mark}\\\\]{mark}) +(?={ending})", mark, text)
    lines = [line + "\n" for line in text.removesuffix("\n").split("\n")]
    reader = csv.reader(
        lines,
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
        skipinitialspace=True,
        strict=True,
    )
    # One flat list, since a list for each row would keep the garbage collector busy.
    cells: list[str] = []
    offsets, starts = [0], [0]
    try:
        for row in reader:
            cells += row
            offsets.append(len(cells))
            starts.append(reader.line_num)
    except csv.Error as error:
        if "end of data" not in str(error):
            cause = f"a quote is out of place or never closed ({error})"
            raise RowFault(path, cause, block.first + starts[-1]) from None
    rows = pa.ListArray.from_arrays(offsets, pa.array(cells, pa.string()))
    done = Rows(rows, np.array(starts[:-1], int) + block.first)
    return done, Lines("".join(lines[starts[-1] :]), block.first + starts[-1])


def _split(block: Lines, separator: str) -> Rows:
    lines = pc.split_pattern(pa.array([block.text.removesuffix("\n")]), "\n").flatten()
    if separator == " ":
        cells = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    else:
        cells = pc.split_pattern(lines, separator)
    return Rows(cells, np.arange(len(lines)) + block.first)
