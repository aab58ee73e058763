"""Finding named columns in a small table of text, whatever its separator and title."""

import csv
import itertools
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rhosweep.analysis.wording import listed
from rhosweep.errors import InputError

_SEPARATORS = ",;\t| "
_MOST_TITLE_LINES = 100
_LINE = re.compile(r".*\n|.+")
_UNIT = re.compile(r"[(\[].*[)\]]")
_WORD = re.compile(r"[^\W_]+")
# An empty row, or a rule such as |---|---|.
_NO_CONTENT = re.compile(r"[\s:=+-]*")


class Columns(NamedTuple):
    cells: dict[str, list[str]]
    """The stripped text of each wanted column that the table has."""
    lines: list[int]
    """Each row's line in the file, from 1."""
    separator: str


class _Header(NamedTuple):
    line: int
    separator: str
    headings: list[str]
    positions: dict[str, list[int]]


def read_columns(
    text: str, headings: Mapping[str, Sequence[str]], required: Sequence[str]
) -> Columns:
    """`headings` gives each wanted column's headings in lower case, the preferred one first."""
    lines = _LINE.findall(text)
    header = _find_header(lines, headings, required)
    columns = Columns({name: [] for name in header.positions}, [], header.separator)
    for line, row in _rows(lines, header.line, header.separator):
        if row == header.headings or _NO_CONTENT.fullmatch("".join(row)):
            continue
        if row[0].startswith("#") and not any(row[1:]):
            continue
        if any(row[len(header.headings) :]):
            raise InputError(
                f"line {line}: {len(row)} cells under {len(header.headings)} headings; "
                f"put quotes around a cell that contains {header.separator!r}"
            )
        columns.lines.append(line)
        for name, (position,) in header.positions.items():
            columns.cells[name].append(row[position] if position < len(row) else "")
    if not columns.lines:
        raise InputError(f"there are no rows under the header on line {header.line}")
    return columns


def _rows(lines: list[str], skipped: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    rest = itertools.islice(lines, skipped, None)
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True)
    line = skipped + 1
    try:
        for row in reader:
            yield line, [cell.strip() for cell in row]
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; is a quote left open?") from None


def _find_header(
    lines: list[str], headings: Mapping[str, Sequence[str]], required: Sequence[str]
) -> _Header:
    """The line and separator that give the most wanted columns.

    This settles the separator more surely than `csv.Sniffer`, which decimal commas mislead.
    """
    candidates = [
        _Header(line, separator, row, _positions(row, headings))
        for separator in _SEPARATORS
        for skipped in range(min(len(lines), _MOST_TITLE_LINES))
        for line, row in _rows(lines[: skipped + 1], skipped, separator)
    ]
    header = max(candidates, key=lambda c: len(c.positions.keys() & required), default=None)
    if header is None or not header.positions:
        raise InputError(f"found no header with the columns {listed(required)}")
    if missing := [name for name in required if name not in header.positions]:
        raise InputError(
            f"line {header.line}: the header has no {' and no '.join(missing)} column, "
            f"only {listed(header.headings)}"
        )
    for name, positions in header.positions.items():
        if len(positions) > 1:
            found = listed(header.headings[position] for position in positions)
            raise InputError(f"line {header.line}: several columns could be {name}: {found}")
    return header


def _positions(row: list[str], headings: Mapping[str, Sequence[str]]) -> dict[str, list[int]]:
    plain = [plain_heading(cell) for cell in row]
    positions = {}
    for name, accepted in headings.items():
        if found := next((heading for heading in accepted if heading in plain), None):
            positions[name] = [index for index, heading in enumerate(plain) if heading == found]
    return positions


def plain_heading(cell: str) -> str:
    """`CPU seconds (s)` becomes `cpu_seconds`."""
    folded = unicodedata.normalize("NFKC", cell).casefold()
    return "_".join(_WORD.findall(_UNIT.sub("", folded)))
