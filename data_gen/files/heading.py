"""Whether the first row of a table names its columns."""

import itertools
import re

from rhosweep.data_gen.files.sniffing import sniff_header
from rhosweep.data_gen.files.spellings import MISSING
from rhosweep.data_gen.files.table import TARGET_NAMES

_MOST_COLUMNS_ASKED = 60
_LEAST_ROWS_TO_JUDGE = 10
_LEAST_UNEVEN_STEPS = 10
_NUMBER = "1"
_PLAIN_NUMBER = re.compile(r"[0-9]{1,9}(\.[0-9]+)?")


def has_header(rows: list[list[str]]) -> bool | None:
    """Whether the first of `rows` names the columns. None if that cannot be told."""
    numbered = [str(number) for number in range(len(rows[0]))]
    if len(rows[0]) > 2 and rows[0] in (numbered, ["", *numbered[:-1]]):
        return True  # What pandas writes for columns with no names.
    if len(rows[0]) > _MOST_COLUMNS_ASKED:
        rows = [row[: _MOST_COLUMNS_ASKED - 1] + row[-1:] for row in rows]
    first, *rest = map(_plain, [rows[0], *(row for row in rows if row != rows[0])])
    evidence = _evidence(first, rest)
    if any(cell.casefold() in TARGET_NAMES for cell in itertools.compress(first, evidence)):
        return True  # The other names may be any numbers.
    if not rows[0][0] and False not in evidence and (True in evidence or is_above_index(rows)):
        return True  # DuckDB takes the blank above pandas' index for a missing value.
    among_numbers = True in evidence and len(rest) >= _LEAST_ROWS_TO_JUDGE
    others = [cell for cell, named in zip(rows[0], evidence, strict=True) if named is False]
    if among_numbers and _are_years_or_the_like(others):
        return True
    # DuckDB sees a header in any table of words, and in one odd cell, which would lose that row.
    if evidence.count(True) >= evidence.count(False) and sniff_header([first, *rest]):
        return True
    # Beside numbers, a word that never comes again is a name, or else a rare level.
    return None if among_numbers and set(_plain(others)) == {_NUMBER} else False


def is_above_index(rows: list[list[str]]) -> bool:
    """Whether only the first cell is blank, above distinct whole numbers, as pandas writes it."""
    (corner, *names), index = rows[0], [row[0] for row in rows[1:]]
    is_index = all(map(str.isdigit, index)) and 0 < len(set(index)) == len(index)
    return is_index and not corner and all(names)


def is_surely_header(rows: list[list[str]]) -> bool:
    """Whether every cell of the first row differs in kind from those below it."""
    first, *rest = (_plain(row[:_MOST_COLUMNS_ASKED]) for row in rows)
    return len(rest) >= _LEAST_ROWS_TO_JUDGE and all(_evidence(first, rest))


def _evidence(first: list[str], rest: list[list[str]]) -> list[bool | None]:
    return [_is_name(cell, [row[at] for row in rest]) for at, cell in enumerate(first)]


def _is_name(cell: str, below: list[str]) -> bool | None:
    if not cell:
        return None
    if cell in below:
        return False
    if _NUMBER in below or 2 * len(set(below)) <= len(below):
        return True
    if len(cell.split()) > 4:
        return False
    prose = sum(len(value.split()) for value in below) > 3 * len(below)
    return True if prose and " " not in cell else None


def _are_years_or_the_like(numbers: list[str]) -> bool:
    """Evenly rising numbers such as years, or many in order, such as wavelengths."""
    if not all(map(_PLAIN_NUMBER.fullmatch, numbers)):
        return False
    steps = [float(later) - float(earlier) for earlier, later in itertools.pairwise(numbers)]
    if len(steps) >= _LEAST_UNEVEN_STEPS:
        return min(steps) > 0 or max(steps) < 0
    return len(set(steps)) == 1 and steps[0] >= 1 and steps[0].is_integer()


def _plain(row: list[str]) -> list[str]:
    """So that missing values and decimal commas do not hide a column of numbers."""
    marks = str.maketrans("", "", ",.$€£¥% ")
    bare = (cell.translate(marks).lstrip("+-−") for cell in row)
    return [
        "" if c in MISSING else _NUMBER if b.isdigit() else c
        for c, b in zip(row, bare, strict=True)
    ]
