"""The forest's kernels as a member: one tree, or a whole forest."""

import functools
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.stream import Chunk
from rhosweep.learners.forest.model import Forest, column_for
from rhosweep.learners.forest.settings import ForestSettings
from rhosweep.learners.late_features import observe_late_features
from rhosweep.learners.learner import Features, Labels, Member, Row, Shares, Weights, as_shares
from rhosweep.learners.members.grove import Grove, run_trees
from rhosweep.learners.members.settings import HoeffdingTreeSettings


def columns_of(schema: Schema, first: int = 0) -> list[int]:
    return [
        column_for(None if f.levels is None else len(f.levels)) for f in schema.features[first:]
    ]


class ForestMember(Member):
    _viewed: Any = None

    def __init__(self, forest: Forest) -> None:
        self.forest = forest

    def predict_proba(self, features: Features) -> Shares:
        return as_shares(self.forest.votes(features))

    def vote_then_learn(self, features: Features, labels: Labels, weights: Weights) -> Shares:
        return as_shares(self.forest.votes(features, labels, weights))

    def learn(self, features: Features, labels: Labels, weights: Weights = None) -> None:
        self.forest.votes(features, labels, weights)

    def vote_on_row(self, row: Row) -> NDArray[Any]:
        if self._viewed is not self.forest.buffers:
            self._view()
        self._row[:] = row
        self.forest.run(1, False)
        return self._votes

    def learn_row(self, row: Row, label: int, weight: float) -> None:
        if self._viewed is not self.forest.buffers:
            self._view()
        self._row[:], self._label[0], self._weight[0] = row, label, weight
        self.forest.run(1, True)

    def _view(self) -> None:
        """The first row of the forest's buffers, which move when they grow."""
        buffers = self._viewed = self.forest.buffers
        self._row: Any = buffers.features[0].view(np.uint8).data
        self._weight: Any = buffers.weights.data
        self._label, self._votes = buffers.labels.data, buffers.votes[0]

    def widen(self, schema: Schema) -> None:
        forest, width = self.forest, len(schema.features)
        more = columns_of(schema, forest.buffers.features.shape[1])
        forest.widen(more, len(schema.classes))
        if more and forest.settings.subspace_size(width) == width:
            places = forest._rules_address, forest.buffers.workspaces[0], forest.members.address
            observe_late_features()(*places, forest.settings.trees)

    def events(self) -> NDArray[np.void]:
        return self.forest.events()

    def counters(self) -> dict[str, int]:
        return self.forest.members.counters()

    def __getstate__(self) -> dict[str, Any]:
        return {"forest": self.forest}


class HoeffdingTree(ForestMember):
    def __init__(self, settings: HoeffdingTreeSettings, schema: Schema) -> None:
        rules, classes = _forest_of_one(settings), len(schema.classes)
        super().__init__(Forest(rules, columns_of(schema), classes, 0, resample=False))
        run_trees()

    def forget(self) -> None:
        """Become a new tree, in a fraction of the time that building one takes."""
        self.forest.restart(0)
        vars(self).pop("_addresses", None)

    def widen(self, schema: Schema) -> None:
        super().widen(schema)
        self.__dict__ = self.__getstate__()

    def test_then_train(self, staged: Chunk) -> Labels:
        return self._grove.run(self._addresses, *staged).ravel()

    @functools.cached_property
    def _grove(self) -> Grove:
        return Grove(self.forest)

    @functools.cached_property
    def _addresses(self) -> bytes:
        return struct.pack("2q", self.forest._rules_address, self.forest.members.address)

    @staticmethod
    def choices_of(members: Sequence[Any], features: Features, labels: Labels | None) -> Labels:
        return _run(members, features, labels)

    @staticmethod
    def shares_of(members: Sequence[Any], features: Features) -> NDArray[np.float64]:
        shares = np.empty((len(members), len(features), members[0].forest.classes))
        _run(members, features, None, shares=shares)
        return shares

    @staticmethod
    def teach_and_check(
        members: Sequence[Any], features: Features, labels: Labels, weights: NDArray[np.float64]
    ) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        shares = np.empty((*weights.shape, members[0].forest.classes))
        wrong, weights = np.empty(weights.shape, bool), np.ascontiguousarray(weights)
        _run(members, features, labels, weights=weights, shares=shares, wrong=wrong)
        return shares, wrong


def _run(
    trees: Sequence[HoeffdingTree], features: Features, labels: Labels | None, **lines: Any
) -> Labels:
    addresses = b"".join([tree._addresses for tree in trees])
    return trees[0]._grove.run(addresses, features, labels, **lines)


@functools.cache
def _forest_of_one(settings: HoeffdingTreeSettings) -> ForestSettings:
    alone = {"trees": 1, "subspace": 1.0, "weighted_vote": False, "drift_detection": False}
    return ForestSettings.parse(settings.model_dump(exclude={"kind"}) | alone)
