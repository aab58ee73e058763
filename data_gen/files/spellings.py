"""The ways to write a number, a date or a missing value."""

import re
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

MISSING = ["", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", r"\N"]
# Among words these may be levels.
_MISSING_NUMBER = r"(?i)^(|[-–—.]|--|none|n\.?/?a\.?|na[nt]|null|missing|#[A-Z/0]+[!?])$"
_UNIT = r"[$€£¥%]"
_SPACES = r" '\x{2019}\x{a0}\x{202f}\x{2009}"
_DATE_LIKE = re.compile(r"\d+[-/.]\d+[-/.]\d|\d{4}-\d\d$|\d.*[A-Za-z]{3}.*\d|[A-Za-z]{3}.* \d{4}")
_MARK_OF_NO_GROUP = re.compile(r"[.,](?!\d{3}\b)")
_FEW = 20
_LONGEST_DATE = 40
_SERIAL_OF_1970 = 25_569
_LAST_SERIAL = 2_958_465
_DAY_MILLISECONDS = 86_400_000
ISO = "ISO8601"
_TWITTER = "%a %b %d %H:%M:%S %z %Y"


def matches(words: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return np.asarray(pc.match_substring_regex(words, pattern).fill_null(False))


def without_missing(words: pa.Array, marks: Sequence[str] | None) -> pa.Array:
    """`words` without space around them, and null where empty or in `marks` (None: the usual)."""
    missing = pa.array(MISSING if marks is None else ["", *marks])
    words = pc.utf8_trim_whitespace(words)
    return pc.if_else(pc.is_in(words, missing), pa.scalar(None, words.type), words)


def surely_decimal(number: str) -> str:
    """A format's own number, spelt so that its point cannot be taken to group thousands."""
    return f"{number}0" if number[-4:-3] == "." and number[-3:].isdigit() else number


class Parsed(NamedTuple):
    values: NDArray[np.float64]
    unfit: NDArray[np.bool_]
    """Neither missing nor readable."""


class Numbers(NamedTuple):
    """Numbers with this decimal mark. Digits may be grouped, and a currency or % is ignored."""

    decimal: str

    def parse(self, words: pa.Array) -> Parsed:
        if (values := self.plain(words)) is None:
            return _by_distinct_value(self, words)
        return Parsed(values, np.zeros(len(words), bool))

    def plain(self, words: pa.Array) -> NDArray[np.float64] | None:
        """The values, unless any is more than digits with a sign, this mark and an exponent."""
        if self.decimal == ",":
            if pc.match_substring(words, ".").true_count:
                return None
            words = pc.replace_substring(words, ",", ".")
        try:
            return _floats(words)
        except pa.ArrowInvalid:
            return None

    def convert(self, words: pa.Array) -> NDArray[np.float64]:
        if not matches(words, r"(?i)\d|inf").any():
            return np.full(len(words), np.nan)
        grouping = {".": ",", ",": "."}[self.decimal] + _SPACES
        mark = f"[{self.decimal}]"
        whole = rf"([1-9]\d{{0,2}}([{grouping}]\d{{3}})+|\d+)"
        digits = rf"(({whole}({mark}\d*)?|{mark}\d+)(e[+-]?\d+)?|inf|infinity)"
        unit = rf"({_UNIT}[{_SPACES}]?)?"
        signed = rf"([+-]?{unit}|{unit}[+-]){digits}([{_SPACES}]?{_UNIT})?"
        words = pc.replace_substring(words, "−", "-")
        words = pc.replace_substring_regex(words, r"^\((.*\d.*)\)$", r"-\1")  # As accountants do.
        words = pc.if_else(matches(words, f"(?i)^{signed}$"), words, pa.scalar(None, words.type))
        words = pc.replace_substring_regex(words, f"[{grouping}]|{_UNIT}", "")
        return _floats(pc.replace_substring(words, self.decimal, "."))


class Dates(NamedTuple):
    """Dates in this format of `strptime`, as milliseconds since 1970."""

    format: str

    def parse(self, words: pa.Array) -> Parsed:
        return _by_distinct_value(self, words)

    def convert(self, words: pa.Array) -> NDArray[np.float64]:
        dates = pc.replace_substring(words, " UTC", "Z") if self.format == ISO else words
        dates = dates.to_pylist()
        values = milliseconds(dates, self.format)
        # Spreadsheets leave out the time at midnight.
        day, timed, _ = self.format.partition(" %H")
        if timed and np.isnan(values).any():
            return np.where(np.isnan(values), milliseconds(dates, day), values)
        return values


class Serials(NamedTuple):
    """Dates as a spreadsheet counts them, in days with a fraction."""

    days: Numbers
    format: str = "spreadsheet serials"

    def parse(self, words: pa.Array) -> Parsed:
        days, unfit = self.days.parse(words)
        unfit = unfit | (days < 0) | (days > _LAST_SERIAL)
        return Parsed(np.round((days - _SERIAL_OF_1970) * _DAY_MILLISECONDS), unfit)


Spelling = Numbers | Dates | Serials


def number_spellings(sample: pa.Array, decimal: str | None) -> list[Spelling]:
    """Both decimal marks, unless `decimal` names one or `sample` plainly shows it."""
    offered = [Numbers(mark) for mark in decimal or ".,"]
    if _MARK_OF_NO_GROUP.search(" ".join(sample[:_FEW].to_pylist())):
        offered = [one for one in offered if one.plain(sample) is not None] or offered
    return [*offered]


def date_spellings(examples: pa.Array) -> Iterator[Dates]:
    """The formats that pandas sees in `examples`, with the day first and with the month first."""
    for example in examples.to_pylist():
        if len(example) > _LONGEST_DATE or not _DATE_LIKE.match(example):
            continue
        if re.match(r"\d{4}-\d\d", example):
            yield Dates(ISO)
            continue
        if re.match(r"\w{3} \w{3} \d", example):
            yield Dates(_TWITTER)
        from pandas.tseries.api import guess_datetime_format

        # pandas guesses no format with a short year.
        long = re.sub(r"^(\d\d?([-/. ])(?:\d\d?|[A-Za-z]{3})\2)(\d\d)\b", r"\g<1>20\3", example)
        for day_first in (False, True):
            with warnings.catch_warnings(action="ignore"):
                found = guess_datetime_format(long, dayfirst=day_first) or ""
            if "%Y" in found and not re.match("%Y.%d", found):
                found = found if long == example else found.replace("%Y", "%y")
                # May is both a whole name and a short one.
                yield from map(Dates, (found, found.replace("%B", "%b")))


def milliseconds(dates: list[str], form: str = ISO) -> NDArray[np.float64]:
    """Time since 1970, in UTC unless a date names its zone. NaN for one that does not fit."""
    import pandas as pd

    # pandas would take these two for the present, whatever the format.
    fixed = [None if date in ("now", "today") else date for date in dates]
    try:
        parsed = pd.to_datetime(fixed, format=form, utc=True, errors="coerce")
    except (ValueError, re.error):  # A format that is not one fits no date.
        return np.full(len(dates), np.nan)
    since_1970 = parsed.tz_localize(None).to_numpy("datetime64[ms]") - np.datetime64(0, "ms")
    return np.asarray(since_1970 / np.timedelta64(1, "ms"))


def _by_distinct_value(spelling: Numbers | Dates, words: pa.Array) -> Parsed:
    coded = words.fill_null("").dictionary_encode()
    values = spelling.convert(coded.dictionary)
    unfit = np.isnan(values)
    unfit[unfit] = ~matches(coded.dictionary.filter(unfit), _MISSING_NUMBER)
    indices = coded.indices.to_numpy()
    return Parsed(values[indices], unfit[indices])


def _floats(words: pa.Array) -> NDArray[np.float64]:
    return np.asarray(words.cast(pa.float64()).to_numpy(zero_copy_only=False))
