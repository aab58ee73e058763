"""A model with river's `predict_one` and `learn_one` as a learner in a sweep."""

import contextlib
import gc
import types
from collections import UserDict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from river.tree.hoeffding_tree import HoeffdingTree

from rhosweep.data_gen.named_classes import is_rivers
from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.stream import Chunk
from rhosweep.errors import InputError
from rhosweep.learners.learner import (
    EVENT,
    EventKind,
    Features,
    Labels,
    Member,
    Shares,
    Weights,
    as_shares,
)

Nominal = Literal["names", "codes", "one-hot"]
Examples = list[tuple[dict[str, Any], int]]

_MOST_ONE_HOT_COLUMNS = 10_000


class RiverLearner(Member):
    """Labels are class indices, or False and True for two classes, as river's models expect."""

    def __init__(self, model: Any, schema: Schema, nominal: Nominal) -> None:
        self.model, self._nominal, self.tally = model, nominal, _Tally()
        self.widen(schema)

    def widen(self, schema: Schema) -> None:
        last_step = getattr(self.model, "_last_step", self.model)
        # A class of one's own inherits "two classes only" without meaning it.
        if len(schema.classes) > 2 and is_rivers(type(last_step)) and not last_step._multiclass:
            raise InputError(
                f"{last_step} tells two classes apart, and there are {len(schema.classes)}: "
                "wrap it in river:multiclass.OneVsRestClassifier"
            )
        self._names = [feature.name for feature in schema.features]
        self._levels = {f.name: f.levels for f in schema.features if f.levels is not None}
        self._classes = len(schema.classes)
        # A model that has learnt nothing predicts None. That counts as the first class, as in MOA.
        self._indices: dict[Any, int] = {None: 0} | {index: index for index in range(self._classes)}
        levels = sum(map(len, self._levels.values()))
        if self._nominal == "one-hot" and levels > _MOST_ONE_HOT_COLUMNS:
            raise InputError(
                f"one-hot coding needs over {_MOST_ONE_HOT_COLUMNS:,} columns for this stream: "
                'set nominal = "codes" or "names"'
            )

    def stage(self, chunk: Chunk) -> Examples:
        rows = [dict(zip(self._names, row, strict=True)) for row in chunk.features.tolist()]
        for row, column in np.argwhere(~np.isfinite(chunk.features)).tolist():
            del rows[row][self._names[column]]
        if self._nominal != "codes":
            for x in rows:
                self._recode(x)
        labels = chunk.labels.astype(bool) if self._classes == 2 else chunk.labels
        return list(zip(rows, labels.tolist(), strict=True))

    def _recode(self, x: dict[str, Any]) -> None:
        for name, levels in self._levels.items():
            shown = [] if name not in x else [levels[int(x[name])] if levels else f"{x[name]:.0f}"]
            if self._nominal == "one-hot":
                x.pop(name, None)
                x.update((f"{name}={level}", float(level in shown)) for level in levels or shown)
            elif shown:
                x[name] = shown[0]

    def predict_proba(self, features: Features) -> Shares:
        rows = len(features)
        return self.vote_then_learn(features, np.zeros(rows, np.int32), np.zeros(rows))

    def vote_then_learn(self, features: Features, labels: Labels, weights: Weights) -> Shares:
        """It learns an instance as often as its weight says, since few such models take one."""
        votes = np.zeros((len(labels), self._classes))
        for row, (x, y) in enumerate(self.stage(Chunk(features, labels))):
            for label, share in self._votes_on(x).items():
                votes[row, int(label)] = share
            for _ in range(1 if weights is None else round(weights[row])):
                self.model.learn_one(x, y)
        return as_shares(np.nan_to_num(votes))

    def _votes_on(self, x: dict[str, Any]) -> dict[Any, float]:
        if probabilities := getattr(self.model, "predict_proba_one", None):
            with contextlib.suppress(NotImplementedError):
                return dict(probabilities(x))
        label = self.model.predict_one(x)
        return {} if label is None else {label: 1.0}

    def test_then_train(self, staged: Any) -> NDArray[np.int32]:
        self.tally.earlier += len(self.tally.predictions)
        predictions = self.tally.predictions = []
        predict, learn = self.model.predict_one, self.model.learn_one
        for x, y in staged:
            predictions.append(predict(x))
            learn(x, y)
        try:
            return np.array([self._indices[label] for label in predictions], np.int32)
        except (KeyError, TypeError) as error:
            given = "False or True" if self._classes == 2 else f"0 to {self._classes - 1}"
            raise InputError(
                f"predict_one must return a label as learn_one gets it ({given}) or None: {error}"
            ) from None

    def counters(self) -> dict[str, int]:
        counters = {}
        if size := getattr(self.model, "_raw_memory_usage", None):
            counters["model_bytes"] = size
        in_rust = [getattr(tree, "_native_enabled", False) for tree in _trees_in(self.model)]
        if in_rust:
            counters |= {"rust_trees": sum(in_rust), "python_trees": in_rust.count(False)}
        return counters


class RiverForestLearner(RiverLearner):
    """river only counts its warnings and replacements. Standing in for its counts dates them."""

    def __init__(self, model: Any, schema: Schema) -> None:
        super().__init__(model, schema, "codes")
        self._warnings, self._replacements = _DatedCounts(self.tally), _DatedCounts(self.tally)
        if model._warning_tracker is not None:
            model._warning_tracker = self._warnings
        if model._drift_tracker is not None:
            model._drift_tracker = self._replacements

    def events(self) -> NDArray[np.void]:
        kinds = {EventKind.WARNING: self._warnings, EventKind.REPLACEMENT: self._replacements}
        events = [(index, kind, tree) for kind in kinds for index, tree in kinds[kind].rises]
        return np.sort(np.array(events, EVENT))

    def counters(self) -> dict[str, int]:
        return super().counters() | {"nodes": sum(tree.n_nodes or 0 for tree in self.model)}


@dataclass
class _Tally:
    """The predictions of the chunk in hand, and how many came before it."""

    earlier: int = 0
    predictions: list[Any] = field(default_factory=list)


class _DatedCounts(UserDict[int, int]):
    def __init__(self, tally: _Tally) -> None:
        super().__init__()
        self._tally = tally
        self.rises: list[tuple[int, int]] = []

    def __missing__(self, tree: int) -> int:
        return 0

    def __setitem__(self, tree: int, count: int) -> None:
        self.data[tree] = count
        self.rises.append((self._tally.earlier + len(self._tally.predictions) - 1, tree))


def _trees_in(model: Any) -> Iterator[HoeffdingTree]:
    """river's trees, however the model holds them."""
    pending, seen = [model], set()
    while pending:
        part = pending.pop()
        kind = type(part)  # isinstance would raise on a dead weak proxy.
        if id(part) in seen or issubclass(kind, type | types.ModuleType | types.FunctionType):
            continue
        seen.add(id(part))
        if issubclass(kind, HoeffdingTree):
            yield part
        else:
            pending += gc.get_referents(part)
