"""Dates, whose formats ARFF gives as Java's `SimpleDateFormat` patterns."""

import re

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.files import spellings
from rhosweep.data_gen.files.table import quoted

_PART = re.compile(r"(?P<run>([A-Za-z])\2*)|'(?P<literal>(?:[^']|'')+)'|''")
_BY_RUN = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A", "SSS": "%f"}
_BY_LETTER = {
    "y": "%Y",
    "M": "%m",
    "d": "%d",
    "D": "%j",
    "E": "%a",
    "H": "%H",
    "h": "%I",
    "a": "%p",
    "m": "%M",
    "s": "%S",
    "z": "%Z",
    "Z": "%z",
    "X": "%z",
}


def strptime_format(pattern: str) -> str:
    """Java's `pattern` in Python's terms. Raises `ValueError` where there are none."""
    used: set[str] = set()

    def translate(part: re.Match[str]) -> str:
        if not (run := part["run"]):
            return (part["literal"] or "''").replace("''", "'")
        directive = _BY_RUN.get(run) or _BY_LETTER.get(run[0])
        if not directive or directive in used:
            cause = "is repeated" if directive else "is not supported"
            raise ValueError(f"{quoted(run)} {cause} in the date format {quoted(pattern)}")
        used.add(directive)
        return directive

    translated = _PART.sub(translate, pattern.replace("%", "%%"))
    if not used:
        raise ValueError(f"the date format {quoted(pattern)} has no fields")
    return translated


def milliseconds(dates: list[str], pattern: str | None) -> NDArray[np.float64]:
    """Time since 1970, in UTC unless a date names its zone. NaN for one that does not fit."""
    return spellings.milliseconds(dates, strptime_format(pattern) if pattern else spellings.ISO)
