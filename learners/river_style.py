"""Any kind of learner as a river classifier."""

import copy
import math
import pickle
import secrets
import zlib
from collections import deque
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, StrictInt

from rhosweep.data_gen.schema import Feature, Schema
from rhosweep.data_gen.stream import Chunk, chunk_rows
from rhosweep.errors import InputError
from rhosweep.learners.learner import EVENT, Features, Predictor, Shares
from rhosweep.learners.named_features import NamedFeatures, as_frame, as_series, is_missing
from rhosweep.learners.nested import as_predictor
from rhosweep.learners.registry import parse_learner
from rhosweep.learners.river_classifier import RiverClassifier, distinct_labels, new_labels, plain
from rhosweep.settings import Settings

_MOST_REPLAYED = 10_000
_MOST_REPLAYED_CELLS = 2**22
_MOST_WIDENINGS = 200


class Options(Settings):
    seed: int | None = None
    nominal_attributes: list[Hashable] | None = None
    word_columns: StrictInt | None = Field(None, ge=1, le=2**16)


class RiverStyle(RiverClassifier):
    """A subclass names a `kind`, and takes that kind's keys as further arguments.

    A learner is built for fixed features and classes. When an instance brings a new one, the
    learner is built again, and learns the latest 10,000 instances again.

    Parameters
    ----------
    seed
        Fixes all predictions. None draws one.
    nominal_attributes
        Features whose numbers are categories. Text is always a category.
    word_columns
        Takes each instance as counts of words, such as `river.feature_extraction.BagOfWords`
        gives, and hashes them into this many columns.
    """

    kind: ClassVar[str]

    def __init__(
        self,
        seed: int | None = None,
        nominal_attributes: list[Hashable] | None = None,
        word_columns: int | None = None,
        **settings: Any,
    ) -> None:
        self.seed, self.nominal_attributes = seed, nominal_attributes
        self.word_columns, self.settings = word_columns, settings
        options = Options.parse({name: plain(getattr(self, name)) for name in Options.model_fields})
        # As a table, since the settings of a model that is named by its class do not pickle.
        table = {**plain(settings), "kind": self.kind}
        self._table = parse_learner(table).model_dump(by_alias=True)
        self._seed = secrets.randbits(63) if options.seed is None else options.seed
        self._features = NamedFeatures(options.nominal_attributes or (), math.nan)
        self._classes: dict[Any, int] = {}
        self._latest: deque[tuple[NDArray[np.float64], int]] = deque()
        self._learner: Predictor | None = None
        self._shape: tuple[Any, ...] = ()
        self._seen = self._unlearnt = self._first = self._widenings = 0
        self._earlier_events = np.empty(0, EVENT)

    def learn_one(self, x: Mapping[Any, Any], y: Any) -> None:
        self._take(x, y)
        self._catch_up()

    def learn_many(self, X: Any, y: Iterable[Any]) -> None:
        """`learn_one` on each row of a DataFrame in turn, only faster."""
        frame, labels = as_frame(X), as_series(y)
        rows = _records(frame)
        if len(rows) != len(labels):
            raise InputError(f"X has {len(rows):,} rows, so y needs as many values")
        # A fault in a late row must not leave the earlier ones learnt.
        new_labels(distinct_labels(labels)[1], self._classes)
        if not self.word_columns:
            self._features.check_frame(frame)
        self._features.nominate(frame.columns[frame.dtypes == "category"])
        try:
            for x, label in zip(rows, labels.tolist(), strict=True):
                self._take(x, label)
        finally:
            self._catch_up()

    def predict_proba_one(self, x: Mapping[Any, Any], **_: Any) -> dict[Any, float]:
        return dict(zip(self._classes, self._shares([x])[0].tolist(), strict=True))

    def predict_proba_many(self, X: Any) -> pd.DataFrame:
        """`predict_proba_one` for each row of a DataFrame, with a column per label."""
        frame, labels = as_frame(X), pd.Index(list(self._classes), tupleize_cols=False)
        return pd.DataFrame(self._shares(_records(frame)), frame.index, labels)

    def predict_many(self, X: Any) -> pd.Series:
        """`predict_one` for each row of a DataFrame."""
        shares = self.predict_proba_many(X)
        if not self._classes:
            return pd.Series([None] * len(shares), shares.index, object)
        return shares.idxmax(axis=1)

    def events(self) -> NDArray[np.void]:
        """Alarms, warnings and replacements so far, as `learner.EVENT` records."""
        events = np.array(self._learner.events() if self._learner else [], EVENT)
        events["index"] += self._first
        return np.concatenate([self._earlier_events, events])

    def findings(self) -> dict[str, Any]:
        """What a sweep would store as `findings`, since the learner was last built."""
        return copy.deepcopy(self._learner.findings()) if self._learner else {}

    def _shares(self, instances: list[Mapping[Any, Any]]) -> Shares:
        rows = [self._row(x, learning=False) for x in instances]
        if self._learner is None or len(self._classes) == 1 or not rows:
            return np.ones((len(rows), len(self._classes)))
        return self._learner.predict_proba(np.array(rows))

    def _row(self, x: Mapping[Any, Any], learning: bool) -> NDArray[np.float64]:
        if not hasattr(x, "items"):
            raise InputError(f"an instance is a dict of features, not a {type(x).__name__}")
        if self.word_columns:
            return _hashed(x, self.word_columns)
        row = np.empty(len(self._features.columns))
        return row if self._features.write_known(x, row.data) else self._features.row(x, learning)

    def _take(self, x: Mapping[Any, Any], y: Any) -> None:
        new_labels([y], self._classes)
        if self._widenings >= _MOST_WIDENINGS and x.keys() - self._features.columns.keys():
            raise InputError(
                f"{_MOST_WIDENINGS} instances have brought new features: "
                "if these are words, set word_columns=1024"
            )
        known = len(self._features.columns)
        row = self._row(x, learning=True)
        self._widenings += len(self._features.columns) > known
        label = self._classes.setdefault(y, len(self._classes))
        if self._shape != (shape := self._needed_shape()):
            self._catch_up()
            self._rebuild(shape)
        self._latest.append((row, label))
        self._seen, self._unlearnt = self._seen + 1, self._unlearnt + 1
        if len(self._latest) > min(_MOST_REPLAYED, _MOST_REPLAYED_CELLS // (len(row) + 1)):
            if self._unlearnt == len(self._latest):
                self._catch_up()
            self._latest.popleft()

    def _needed_shape(self) -> tuple[Any, ...]:
        """Room for levels comes in steps, with a spare code for one that is only predicted."""
        rooms = [max(8, 1 << len(codes).bit_length()) for codes in self._features.levels.values()]
        return max(2, len(self._classes)), len(self._features.columns), *rooms

    def _rebuild(self, shape: tuple[Any, ...]) -> None:
        classes, _, *rooms = self._shape = shape
        levels = dict(zip(self._features.levels, map(_numbered, rooms), strict=True))
        features = [Feature(str(n), levels.get(at)) for n, at in self._features.columns.items()]
        features += (Feature(n, counts_words=True) for n in _numbered(self.word_columns or 0))
        self._schema = Schema(tuple(features), _numbered(classes))
        events, self._unlearnt = self.events(), len(self._latest)
        self._first = self._seen - self._unlearnt
        self._earlier_events = events[events["index"] < self._first]
        learner = parse_learner(self._table).build(self._schema, self._seed)
        self._learner = as_predictor(learner, self._schema)

    def _catch_up(self) -> None:
        while self._learner and self._unlearnt:
            count = min(self._unlearnt, chunk_rows(self._schema))
            taken = [self._latest[at - self._unlearnt] for at in range(count)]
            self._unlearnt -= count
            rows = _padded([row for row, _ in taken], len(self._schema.features))
            chunk = Chunk(rows, np.array([label for _, label in taken], np.int32))
            self._learner.test_then_train(self._learner.stage(chunk))

    @property
    def _raw_memory_usage(self) -> int:
        # river would walk Python's objects, and compiled trees are not among them.
        return len(pickle.dumps(self))


def _records(frame: pd.DataFrame) -> list[Mapping[Any, Any]]:
    if frame.columns.has_duplicates:
        raise InputError(f"two columns are called {frame.columns[frame.columns.duplicated()][0]!r}")
    return list(frame.to_dict("records")) if len(frame.columns) else [{}] * len(frame)


def _numbered(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))


def _padded(rows: list[NDArray[np.float64]], width: int) -> Features:
    """Earlier instances lack the features that came later."""
    padded = np.full((len(rows), width), math.nan)
    for place, row in zip(padded, rows, strict=True):
        place[: len(row)] = row
    return padded


def _hashed(counts: Mapping[Any, Any], width: int) -> NDArray[np.float64]:
    row = np.zeros(width)
    for word, count in counts.items():
        if is_missing(count):
            continue
        if not (isinstance(count, int | float | np.number) and 0 <= count < math.inf):
            raise InputError(f"with word_columns, {word!r} needs a count, not {count!r}")
        row[zlib.crc32(str(word).encode(errors="replace")) % width] += count
    return row
