"""Types for columns that declare none.

A column's first values propose its type, and all the others must fit it. So one odd cell is an
error with a line, and never turns a column of numbers into levels.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rhosweep.data_gen.files.options import ReadOptions
from rhosweep.data_gen.files.spellings import (
    Dates,
    Numbers,
    Serials,
    Spelling,
    date_spellings,
    matches,
    number_spellings,
)
from rhosweep.data_gen.files.spool import Spool, Untyped
from rhosweep.data_gen.files.table import Batch, Column, Kind, Table, fault, find_column, quoted

_SAMPLE = 1_000
_LEAST_SHARE_THAT_FITS = 0.8
_LEAST_WORDS_IN_TEXT = 3
_ID_NAME = re.compile(r"(?i:(.*[\W_])?id|index|unnamed: 0|)|.*[a-z]I[dD]")
_DATE_NAME = re.compile(r"(?i:(^|[\W_])(date(time)?|timestamp)($|[\W_])|_at$)|[a-z]Date")
_USUAL_SERIALS = (29_221, 54_789)
"""From 1980 to 2050, which leaves out years, and days since 1960 or 1970."""
# A float has no room for the second kind.
_CODE = r"^(0\d+|\d{17,})$"

_Cell = tuple[int, str]
"""A line and a value."""


@dataclass
class _Guess:
    column: Column
    spellings: list[Spelling] = field(default_factory=list)
    """Those that every value so far fits."""
    may_be_codes: bool = False
    unfit: _Cell | None = None
    ambiguous: _Cell | None = None
    """The first value on which the spellings disagree."""

    def check(self, words: pa.Array, lines: NDArray[np.int64]) -> None:
        def cell(row: int) -> _Cell:
            return lines[row], words[row].as_py()

        if self.may_be_codes and (codes := matches(words, _CODE)).any():
            remark = f"codes such as {quoted(cell(int(codes.argmax()))[1])}"
            self.column, self.spellings = self.column._replace(kind="nominal", remark=remark), []
            return
        spellings = _telling(self.spellings, words)
        parsed = {spelling: spelling.parse(words) for spelling in spellings}
        fitting = [spelling for spelling in spellings if not parsed[spelling].unfit.any()]
        if not fitting:
            best = min(parsed.values(), key=lambda one: (one.unfit.sum(), -one.unfit.argmax()))
            self.unfit = cell(int(best.unfit.argmax()))
        if not fitting or spellings is self.spellings:
            self.spellings = fitting
        for other in fitting[1:]:
            differs = np.nan_to_num(parsed[other].values) != np.nan_to_num(
                parsed[fitting[0]].values
            )
            if differs.any() and not self.ambiguous:
                self.ambiguous = cell(int(differs.argmax()))


def typed_table(path: Path, source: Untyped, options: ReadOptions) -> Table:
    """Give each column of `source` a type."""
    keys = [key for key, name in source.names.items() if name or key in source.spool.filled]
    if not keys:
        raise fault(path, "the file is empty")
    names = _distinct([source.names[key] or f"column{i + 1}" for i, key in enumerate(keys)])
    chosen = options.kinds(path, names)
    ordering = options.order_by
    order = None if ordering is None else find_column(path, names, ordering, "`order_by` column")
    samples = _samples(source.spool)
    guesses = {}
    for place, key in enumerate(keys):
        column = Column(names[place], "numeric", place=place, guessed=place not in chosen)
        sample = samples.get(key, pa.array([], pa.string()))
        as_number = chosen.get(place) == "numeric" or place == order
        if chosen.get(place, "numeric") != "numeric":
            guesses[key] = _Guess(column._replace(kind=chosen[place]))
        elif not as_number and _are_ids(source.names[key], sample):
            remark = "ids, by its name" if source.names[key] else "ids with no name"
            guesses[key] = _Guess(column._replace(kind="nominal", remark=remark))
        else:
            guesses[key] = _propose(column, sample, as_number, source, options)
    for columns, lines in source.spool:
        for key, values in columns.items():
            if key in guesses and guesses[key].spellings:
                guesses[key].check(_strings(values), lines)
    _settle(path, list(guesses.values()), source, options.remedy)

    def read(columns: Sequence[Column]) -> Iterator[Batch]:
        for spooled, lines in source.spool.parts(len(columns)):
            batch = Batch(np.full((len(lines), len(columns)), np.nan), {}, lines)
            for index, column in enumerate(columns):
                key = keys[column.place]
                values = spooled[key] if key in spooled else pa.nulls(len(lines), pa.string())
                if column.is_spelt:
                    batch.words[index] = _strings(values)
                elif guesses[key].spellings:
                    batch.cells[:, index] = guesses[key].spellings[0].parse(_strings(values)).values
                else:
                    batch.cells[:, index] = _as_floats(values)
            yield batch

    typed = tuple(guess.column for guess in guesses.values())
    return Table(path, typed, read, source.layout, source.decimal)


def _propose(
    column: Column, sample: pa.Array, as_number: bool, source: Untyped, options: ReadOptions
) -> _Guess:
    if pa.types.is_timestamp(sample.type):
        return _Guess(column._replace(kind="date"))
    if pa.types.is_integer(sample.type) or pa.types.is_floating(sample.type):
        return _Guess(column)
    if pa.types.is_dictionary(sample.type) and not as_number:
        return _Guess(column._replace(kind="nominal"))
    sample = _strings(sample)
    numbers = number_spellings(sample, options.decimal)
    if not column.guessed or not len(sample):
        return _Guess(column, numbers)
    if options.date_format and _share(Dates(options.date_format), sample) > 0.5:
        return _Guess(column._replace(kind="date"), [Dates(options.date_format)])
    if not source.strings_are_declared and (serials := _serials(column.name, sample)):
        return _Guess(column._replace(kind="date"), [serials])
    share = max(_share(spelling, sample) for spelling in _telling(numbers, sample))
    if share >= _LEAST_SHARE_THAT_FITS and (as_number or not source.strings_are_declared):
        return _Guess(column, numbers, may_be_codes=not as_number)
    dates: list[Spelling] = [*dict.fromkeys(date_spellings(sample[:: len(sample) // 8 + 1]))]
    if any(_share(spelling, sample) >= _LEAST_SHARE_THAT_FITS for spelling in dates):
        return _Guess(column._replace(kind="date"), dates)
    words = pc.mean(pc.count_substring_regex(sample, r"\S+")).as_py()
    is_text = words >= _LEAST_WORDS_IN_TEXT and 2 * len(sample.unique()) > len(sample)
    kind: Kind = "text" if is_text else "nominal"
    remark = "numbers mixed with words" if 1 - _LEAST_SHARE_THAT_FITS <= share < 1 else ""
    return _Guess(column._replace(kind=kind, remark=remark))


def _settle(path: Path, guesses: list[_Guess], source: Untyped, remedy: str) -> None:
    """Where a column can be read in two ways, follow the columns that cannot, or refuse."""
    certain = {guess.spellings[0] for guess in guesses if len(guess.spellings) == 1}
    if source.decimal and not certain & {Numbers("."), Numbers(",")}:
        certain.add(Numbers(source.decimal))
    for guess in guesses:
        column, place = guess.column, (guess.column.place, guess.column.name)
        if guess.ambiguous and len(followed := [s for s in guess.spellings if s in certain]) == 1:
            guess.spellings = followed
        if guess.unfit:
            line, value = guess.unfit
            kind = "a date in the form of" if column.kind == "date" else "a number like"
            cause = f"{quoted(value)} is not {kind} the column's other values; {remedy}"
            guess.column = column._replace(problem=fault(path, cause, line, place))
        elif guess.ambiguous and len(guess.spellings) > 1:
            line, value = guess.ambiguous
            option = "date_format" if column.kind == "date" else "decimal"
            choices = " or ".join(repr(spelling[0]) for spelling in guess.spellings)
            cause = f"{quoted(value)} can be read in two ways; set `{option}` to {choices}"
            guess.column = column._replace(problem=fault(path, cause, line, place))
        elif guess.spellings and isinstance(spelling := guess.spellings[0], Dates | Serials):
            guess.column = column._replace(date_format=spelling.format)
        elif guess.spellings[:1] == [Numbers(",")]:
            guess.column = column._replace(remark="decimal comma")


def _samples(spool: Spool) -> dict[int, pa.Array]:
    """The first values of each column that has any."""
    samples: dict[int, pa.Array] = {}
    short = set(spool.filled)
    for columns, _ in spool:
        for key in short & columns.keys():
            earlier = [samples[key]] if key in samples else []
            samples[key] = pa.concat_arrays([*earlier, columns[key].drop_null()[:_SAMPLE]])[
                :_SAMPLE
            ]
            if len(samples[key]) == _SAMPLE:
                short.remove(key)
        if not short:
            break
    return samples


def _are_ids(name: str, sample: pa.Array) -> bool:
    """Whole numbers under a name like `user_id`. A file with no header has no empty names."""
    if not _ID_NAME.fullmatch(name) or not len(sample):
        return False
    return bool(matches(_strings(sample), r"^\d+(\.0+)?$").all())


def _serials(name: str, sample: pa.Array) -> Serials | None:
    """What a spreadsheet writes for dates that lost their format, under a name like `date`."""
    for numbers in map(Numbers, ".,") if _DATE_NAME.search(name) else ():
        days = numbers.plain(sample)
        if days is not None and _USUAL_SERIALS[0] <= days.min() <= days.max() <= _USUAL_SERIALS[1]:
            return Serials(numbers)
    return None


def _distinct(names: list[str]) -> list[str]:
    seen: set[str] = set()
    for place, name in enumerate(names):
        while name in seen:
            name = f"{name} ({place + 1})"
        seen.add(name)
        names[place] = name
    return names


def _share(spelling: Spelling, sample: pa.Array) -> float:
    values, unfit = spelling.parse(sample)
    read = np.count_nonzero(~np.isnan(values))
    return float(read / max(1, read + unfit.sum()))


def _telling(spellings: list[Spelling], words: pa.Array) -> list[Spelling]:
    """Those worth trying: both decimal marks read `words` alike if they hold neither."""
    both_marks = spellings == [Numbers("."), Numbers(",")]
    return spellings[:1] if both_marks and not matches(words, "[.,]").any() else spellings


def _strings(values: pa.Array) -> pa.Array:
    return values.cast(pa.string())


def _as_floats(values: pa.Array) -> NDArray[np.float64]:
    if pa.types.is_timestamp(values.type):
        values = values.cast(pa.timestamp("ms"), safe=False).cast(pa.int64())
    return np.asarray(values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
