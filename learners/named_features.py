"""Features that have names and come and go, as the rows of numbers and codes that learners read."""

import math
import operator
import re
import struct
import zlib
from collections.abc import Hashable, Iterable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Feature
from rhosweep.errors import InputError
from rhosweep.learners.learner import Row

MOST_FEATURES = 200_000
_NUMBERS = (Real, Decimal, np.bool_)
_SPARSEST = 16
_DECIMAL_TEXT = re.compile(r"\s*[-+]?\d*\.\d+([eE][-+]?\d+)?\s*")

Arrivals = dict[int, dict[Hashable, bool]]
"""By the row of their first value, the new features and whether each is nominal."""


def is_missing(value: Any) -> bool:
    return value is None or value is pd.NA or value != value


def as_frame(table: Any) -> pd.DataFrame:
    if hasattr(table, "toarray"):  # One of scipy's sparse matrices.
        table = table.toarray()
    try:
        frame = pd.DataFrame(table.to_pandas() if hasattr(table, "to_pandas") else table)
    except (TypeError, ValueError) as error:
        raise InputError(f"X should be a table with a row per instance: {error}") from None
    if frame.columns.has_duplicates:
        raise InputError(f"two columns are called {frame.columns[frame.columns.duplicated()][0]!r}")
    return frame


class NamedFeatures:
    """A feature gets the next column when it is first learnt with a value.

    It is nominal if that value is text or if it is listed in `nominal`. Predicting adds nothing.
    """

    def __init__(self, nominal: Iterable[Hashable], absent: float = math.nan) -> None:
        self._listed, self._absent = list(nominal), absent
        self.columns: dict[Hashable, int] = {}
        self.features: list[Feature] = []
        self.levels: dict[int, dict[Any, int]] = {}
        """The codes of each nominal column."""
        self._prepare()

    def known_row(self, x: Mapping[Any, Any]) -> Row | None:
        """The quick way, for a dict with nothing new that has a fair share of the features."""
        # A Counter or defaultdict would make up a value for a feature that it lacks.
        if type(x) is not dict:
            return None
        if len(x) != (width := len(self.columns)) and (
            _SPARSEST * len(x) < width or len(x := self._all_absent | x) != width
        ):
            return None
        try:
            values = self._values_of(x)
            if self.levels:
                values = list(values)
                for column, codes in self.levels.items():
                    level = values[column]
                    values[column] = math.nan if level is None else codes[level]
            return self._pack(*values)
        except (KeyError, TypeError, struct.error):
            return None

    def row(self, x: Mapping[Any, Any], learning: bool) -> Row:
        if (known := self.known_row(x)) is not None:
            return known
        _require_dict(x)
        for name, value in x.items():
            self._check(name, value)
        if learning:
            for name, value in x.items():
                self._refuse_measurements(name, value, [value])
            self.add({name: isinstance(v, str) for name, v in x.items() if not is_missing(v)})
        row = self._blank.copy()
        for name, value in x.items():
            if (column := self.columns.get(name)) is None:
                continue
            if is_missing(value):
                row[column] = math.nan
            else:
                row[column] = (
                    self._code(column, value, learning) if column in self.levels else value
                )
        return row.tobytes()

    def check_frame(self, frame: pd.DataFrame, learning: bool = True) -> Arrivals:
        """Refuse what `row` would."""
        arrivals: Arrivals = {}
        for name, cells in frame.items():
            numeric = pd.api.types.is_numeric_dtype(cells)
            known, has_levels = name in self.columns, self.columns.get(name) in self.levels
            if (numeric and known and not has_levels) or not (present := cells.notna()).any():
                continue
            first, categories = int(present.argmax()), cells.dtype == "category"
            nominal = categories or isinstance(cells.iloc[first], str)
            if not known:
                arrivals.setdefault(first, {})[name] = nominal
            values = _distinct(cells[present]) if has_levels or not numeric else []
            for value in values:
                self._check(name, value, nominal)
            if learning and not categories:
                self._refuse_measurements(name, cells.iloc[first], values)
        return arrivals

    def rows(self, frame: pd.DataFrame, learning: bool) -> NDArray[np.float64]:
        """`row` for each row of a checked frame, leaving out features that have no column yet."""
        rows = np.tile(self._blank, (len(frame), 1))
        for name, cells in frame.items():
            if (column := self.columns.get(name)) is None:
                continue
            if column in self.levels:
                places, values = pd.factorize(cells)
                codes = [self._code(column, value, learning) for value in values]
                rows[:, column] = np.array([*codes, math.nan])[places]
            else:
                rows[:, column] = cells.to_numpy(np.float64, na_value=math.nan)
        return rows

    def add(self, is_text: Mapping[Hashable, bool]) -> None:
        """Give columns to those that are new, in an order that does not depend on the caller's."""
        new = sorted((name for name in is_text if name not in self.columns), key=str)
        if len(self.columns) + len(new) > MOST_FEATURES:
            raise InputError(f"a model takes at most {MOST_FEATURES:,} features")
        for name in new:
            if nominal := is_text[name] or name in self._listed:
                self.levels[len(self.columns)] = {}
            self.features.append(Feature(str(name), () if nominal else None))
            self.columns[name] = len(self.columns)
        if new:
            self._prepare()

    def keep(self, count: int) -> None:
        """Forget all but the first `count` features."""
        if len(self.columns) > count:
            del self.features[count:]
            self.columns = {name: at for name, at in self.columns.items() if at < count}
            self.levels = {at: codes for at, codes in self.levels.items() if at < count}
            self._prepare()

    def _code(self, column: int, level: Any, learning: bool) -> int:
        codes = self.levels[column]
        return codes.setdefault(level, len(codes)) if learning else codes.get(level, len(codes))

    def _check(self, name: Hashable, value: Any, nominal_if_new: bool | None = None) -> None:
        if isinstance(value, _NUMBERS) or value is None or value is pd.NA:
            return
        if name in self.columns:
            nominal = self.columns[name] in self.levels
        else:
            nominal = isinstance(value, str) if nominal_if_new is None else nominal_if_new
        if not ((nominal or name in self._listed) and pd.api.types.is_hashable(value)):
            raise _refusal(name, f"has the value {value!r}, which is not a number")

    def _refuse_measurements(self, name: Hashable, first: Any, values: Iterable[Any]) -> None:
        """As levels, each would be seen once, and the feature would be silently useless."""
        known = name in self.columns
        if known:
            first = next(iter(self.levels.get(self.columns[name], ())), None)
        if not isinstance(first, str) or name in self._listed:
            return
        if not known and _DECIMAL_TEXT.fullmatch(first):
            raise _refusal(name, f"has the value {first!r}, which is a number written as text")
        for value in values:
            if isinstance(value, float | np.floating) and math.isfinite(value) and value % 1:
                raise _refusal(
                    name, f"began with the text {first!r} and now has the number {value}"
                )

    def _prepare(self) -> None:
        names = list(self.columns)
        self._blank = np.full(len(names), self._absent)
        self._blank[list(self.levels)] = math.nan
        self._pack = struct.Struct(f"{len(names)}d").pack
        self._all_absent: dict[Any, Any] = dict.fromkeys(names, self._absent)
        self._all_absent.update((names[column], None) for column in self.levels)
        # With a single name, itemgetter gives no tuple.
        self._values_of: Any = (
            operator.itemgetter(*names) if len(names) > 1 else lambda x: [x[n] for n in names]
        )

    def __getstate__(self) -> dict[str, Any]:
        kept = "_listed", "_absent", "columns", "features", "levels"
        return {name: vars(self)[name] for name in kept}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._prepare()


class HashedWords(NamedFeatures):
    """Counts of words, each added to one of a fixed number of columns."""

    def __init__(self, width: int) -> None:
        super().__init__(())
        self.features = [Feature(str(column), counts_words=True) for column in range(width)]

    def known_row(self, x: Mapping[Any, Any]) -> Row:
        _require_dict(x)
        row = np.zeros(len(self.features))
        for word, count in x.items():
            if not is_missing(count):
                if not (isinstance(count, _NUMBERS) and 0 <= float(count) < math.inf):
                    raise InputError(f"with word_columns, {word!r} needs a count, not {count!r}")
                row[self._column_of(word)] += float(count)
        return row.tobytes()

    def check_frame(self, frame: pd.DataFrame, learning: bool = True) -> Arrivals:
        for word, counts in frame.items():
            for count in _distinct(counts):
                self.known_row({word: count})
        return {}

    def rows(self, frame: pd.DataFrame, learning: bool) -> NDArray[np.float64]:
        rows = np.zeros((len(frame), len(self.features)))
        for word, counts in frame.items():
            rows[:, self._column_of(word)] += counts.to_numpy(np.float64, na_value=0)
        return rows

    def _column_of(self, word: Hashable) -> int:
        return zlib.crc32(str(word).encode(errors="replace")) % len(self.features)


class NoFeatures(NamedFeatures):
    """For a learner that looks at the labels alone."""

    def known_row(self, x: Mapping[Any, Any]) -> Row:
        return b""

    def check_frame(self, frame: pd.DataFrame, learning: bool = True) -> Arrivals:
        return {}


def _require_dict(x: Any) -> None:
    if not hasattr(x, "items"):
        raise InputError(f"an instance is a dict of features, not a {type(x).__name__}")


def _distinct(cells: pd.Series) -> Iterable[Any]:
    try:
        return cells.unique()
    except TypeError:  # A cell holds a list, say.
        return cells


def _refusal(name: Hashable, fault: str) -> InputError:
    return InputError(
        f"feature {name!r} {fault}: convert it, or list the feature in nominal_attributes"
    )
