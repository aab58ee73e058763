"""Any kind of learner as a river classifier."""

import copy
import itertools
import pickle
import secrets
from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, StrictInt
from river import base

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.stream import chunk_rows
from rhosweep.errors import InputError
from rhosweep.learners.learner import EVENT, Labels, Member, Predictor, Row, Weights, as_shares
from rhosweep.learners.named_features import Arrivals, HashedWords, NamedFeatures, as_frame
from rhosweep.learners.named_labels import NamedLabels, as_series
from rhosweep.learners.nested import as_predictor
from rhosweep.learners.registry import parse_learner
from rhosweep.settings import Settings

_MOST_WEIGHT = 1_000_000
_MOST_EXACT_CLASSES = 16


class Options(Settings):
    seed: int | None = None
    nominal_attributes: list[Hashable] | None = None
    word_columns: StrictInt | None = Field(None, ge=1, le=2**16)

    def drawn_seed(self) -> int:
        return secrets.randbits(63) if self.seed is None else self.seed


class Nestable(base.Base):
    """One of our classes in river's style, which can also be another's `base` or `detector`."""

    kind: ClassVar[str]
    settings: dict[str, Any]

    def _table(self) -> dict[str, Any]:
        return {**plain(self.settings), "kind": self.kind}


class RiverStyle(Nestable, base.Classifier):
    """A subclass names a `kind`, and takes that kind's keys as further arguments.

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

    _reader: ClassVar[type[NamedFeatures]] = NamedFeatures
    _most_arrivals: ClassVar[float] = 200
    """Of instances that bring new features."""

    def __init__(
        self,
        seed: int | None = None,
        nominal_attributes: list[Hashable] | None = None,
        word_columns: int | None = None,
        **settings: Any,
    ) -> None:
        self.seed, self.nominal_attributes = seed, nominal_attributes
        self.word_columns, self.settings = word_columns, settings
        # river's clone looks for a nested model among the attributes.
        vars(self).update({k: v for k, v in settings.items() if isinstance(v, base.Base)})
        options = Options.parse({name: plain(getattr(self, name)) for name in Options.model_fields})
        self._seed, self._settings = options.drawn_seed(), parse_learner(self._table())
        self._features = self._reader(options.nominal_attributes or ())
        if options.word_columns:
            self._features = HashedWords(options.word_columns)
        self._labels, self._arrivals = NamedLabels(), 0
        self._learner: Any = None
        """Built for the first instance, and widened for each new feature or label."""
        self._shape = 0, 0
        """How many features and labels the learner has been given."""

    def learn_one(self, x: Mapping[Any, Any], y: Any, w: float = 1.0) -> None:
        """Learn one instance, with the weight `w`."""
        row = self._features.known_row(x)
        try:
            label = self._labels.indices.get(y)
        except TypeError:
            label = None
        if w != 1:
            self._check_weights(w, w)
        if row is None or label is None:
            row, label = self._admit(x, y)
        self._learner.learn_row(row, label, w)

    def predict_one(self, x: Mapping[Any, Any], **_: Any) -> Any:
        """The label with most votes, or None before anything is learnt."""
        row, labels = self._features.row(x, False), self._labels.labels
        if len(labels) < 2:
            return labels[0] if labels else None
        return labels[self._learner.choice_on_row(row, len(labels))]

    def predict_proba_one(self, x: Mapping[Any, Any], **_: Any) -> dict[Any, float]:
        """Each label's share of the votes. Where nothing votes, the shares are equal."""
        row, labels = self._features.row(x, learning=False), self._labels.labels
        if len(labels) < 2:
            return dict.fromkeys(labels, 1.0)
        votes = self._learner.vote_on_row(row)[: len(labels)].tolist()
        total = sum(votes)
        return {
            label: count / total if total else 1 / len(votes)
            for label, count in zip(labels, votes, strict=True)
        }

    def learn_many(self, X: Any, y: Iterable[Any], w: Any = 1.0) -> None:
        """`learn_one` on each row of a DataFrame in turn, only faster."""
        frame, labels = as_frame(X), as_series(y)
        weights = pd.to_numeric(np.ravel(w), errors="coerce").astype(np.float64)
        if len(labels) != len(frame) or np.shape(w) not in ((), (len(frame),)):
            raise InputError(f"X has {len(frame):,} rows, so y and w need as many values")
        if weighted := np.any(weights != 1):
            self._check_weights(weights.min(), weights.max())
        arrivals = self._features.check_frame(frame)
        self._check_arrivals(len(arrivals))
        try:
            given = np.broadcast_to(weights, len(frame)) if weighted else None
            self._learn_frame(frame, arrivals, self._labels.index_all(labels), given)
        finally:
            self._forget_unlearnt()

    def predict_many(self, X: Any) -> pd.Series:
        """`predict_one` for each row of a DataFrame."""
        shares, labels = self.predict_proba_many(X), self._labels.labels
        if not labels:
            return pd.Series([None] * len(shares), shares.index, object)
        return pd.Series(labels).take(shares.to_numpy().argmax(axis=1)).set_axis(shares.index)

    def predict_proba_many(self, X: Any) -> pd.DataFrame:
        """`predict_proba_one` for each row of a DataFrame, with a column per label."""
        frame, labels = as_frame(X), pd.Index(self._labels.labels, tupleize_cols=False)
        self._features.check_frame(frame, learning=False)
        rows, shares = self._features.rows(frame, False), np.ones((len(frame), len(labels)))
        for start, stop in itertools.pairwise(self._starts(frame) if len(labels) > 1 else ()):
            own = self._learner.predict_proba(rows[start:stop])
            spare = own.shape[1] > len(labels)
            shares[start:stop] = as_shares(own[:, : len(labels)]) if spare else own
        return pd.DataFrame(shares, frame.index, labels)

    def events(self) -> NDArray[np.void]:
        """Alarms, warnings and replacements so far, as `learner.EVENT` records."""
        return self._learner.events() if self._learner else np.empty(0, EVENT)

    def findings(self) -> dict[str, Any]:
        """What a sweep would store as `findings`."""
        return copy.deepcopy(self._learner.findings()) if self._learner else {}

    def clone(
        self, new_params: dict[str, Any] | None = None, include_attributes: bool = False
    ) -> Self:
        """An untrained copy, or with `include_attributes` a trained one."""
        if include_attributes and new_params:
            raise InputError("a trained model cannot change its parameters")
        return copy.deepcopy(self) if include_attributes else super().clone(new_params)

    def _build(self, schema: Schema) -> Predictor:
        return as_predictor(self._settings.build(schema, self._seed))

    def _admit(self, x: Mapping[Any, Any], y: Any) -> tuple[Row, int]:
        self._labels.check([y])
        width = len(self._features.features)
        if self._arrivals >= self._most_arrivals and hasattr(x, "keys"):
            self._check_arrivals(bool(x.keys() - self._features.columns.keys()))
        try:
            row, label = self._features.row(x, learning=True), self._labels.index(y)
            self._grow(len(self._features.features), len(self._labels.labels))
        finally:
            self._forget_unlearnt()
        self._arrivals += len(self._features.features) > width
        return row, label

    def _learn_frame(
        self, frame: pd.DataFrame, arrivals: Arrivals, labels: Labels, weights: Weights
    ) -> None:
        """The learner meets each feature and label at the row that brings it."""
        widths, width, known = {}, len(self._features.features), self._shape[1]
        for row in sorted(arrivals):
            self._features.add(arrivals[row])
            widths[row] = len(self._features.features)
        rows = self._features.rows(frame, True)
        classes = np.maximum(np.maximum.accumulate(labels) + 1, known)
        firsts = np.flatnonzero(np.diff(classes, prepend=known)).tolist()
        for start, stop in itertools.pairwise(sorted({*self._starts(frame), *widths, *firsts})):
            width, part = widths.get(start, width), slice(start, stop)
            self._grow(width, int(classes[start]))
            self._arrivals += start in widths
            lesson = np.ascontiguousarray(rows[part, :width]), labels[part]
            self._learner.learn(*lesson, None if weights is None else weights[part])

    def _grow(self, width: int, labels: int) -> None:
        if self._learner is None:
            self._learner = self._build(self._schema(width, labels))
        elif width > self._shape[0] or labels > _room_for(self._shape[1]):
            self._learner.widen(self._schema(width, labels))
        self._shape = width, labels

    def _schema(self, width: int, labels: int) -> Schema:
        classes = tuple(map(str, range(_room_for(labels))))
        return Schema(tuple(self._features.features[:width]), classes)

    def _forget_unlearnt(self) -> None:
        """After a refusal or Ctrl-C. Kernels trust that a row and a label fit their learner."""
        self._features.keep(self._shape[0])
        self._labels.keep(self._shape[1])

    def _starts(self, frame: pd.DataFrame) -> list[int]:
        """Of the chunks of a frame, and its end."""
        step = chunk_rows(Schema(tuple(self._features.features), ()))
        return [*range(0, len(frame), step), len(frame)]

    def _check_arrivals(self, more: int) -> None:
        if self._arrivals + more > self._most_arrivals:
            raise InputError(
                f"over {self._most_arrivals} instances bring new features: "
                "if these are words, set word_columns=1024"
            )

    def _check_weights(self, lowest: Any, highest: Any) -> None:
        if not (isinstance(lowest, Real) and 0 <= float(lowest) <= highest <= _MOST_WEIGHT):
            raise InputError(f"a weight must be a number from 0 to {_MOST_WEIGHT:,}")
        if not isinstance(self._learner or self._build(Schema((), ("a", "b"))), Member):
            raise InputError(f"{self} takes no weights")

    @property
    def _multiclass(self) -> bool:
        return True

    @property
    def _raw_memory_usage(self) -> int:
        # river would walk Python's objects, and compiled trees are not among them.
        size = self._learner.counters().get("model_bytes", 0) if self._learner else 0
        return size + len(pickle.dumps((self._features, self._labels)))


def _room_for(labels: int) -> int:
    """Widening copies the model, so room for many labels comes in steps."""
    step = 1 if labels <= _MOST_EXACT_CLASSES else 1 << labels.bit_length() - 2
    return max(2, labels + -labels % step)


def plain(given: Any) -> Any:
    """Parameters as a sweep file has them: a table for a model, and no scalars of numpy's."""
    if isinstance(given, Nestable):
        for name in ("nominal_attributes", "word_columns", "absent"):
            if str(getattr(given, name, None)) not in ("None", "missing"):
                raise InputError(
                    f"a nested model takes no {name}: the outer one reads the features"
                )
        return given._table()
    if isinstance(given, base.Base):
        return {"kind": f"{__name__}:cloned", "model": given}
    if isinstance(given, Mapping):
        return {key: plain(value) for key, value in given.items()}
    return given.item() if isinstance(given, np.generic) else given


def cloned(model: base.Base, seed: int) -> base.Base:
    """Any part of it that has no seed gets this one."""

    def seeded(part: Any) -> Any:
        if type(part) is dict:
            return {k: seed if k == "seed" and v is None else seeded(v) for k, v in part.items()}
        # river lists a nested model as its class and its parameters.
        return tuple(map(seeded, part)) if type(part) is tuple else part

    return model.clone(seeded(model._get_params()))
