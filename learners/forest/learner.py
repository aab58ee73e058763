"""The forest as a learner, alone or in an ensemble."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.stream import Chunk
from rhosweep.learners.forest.late_features import observe_late_features
from rhosweep.learners.forest.model import Forest, column_for
from rhosweep.learners.forest.settings import ForestSettings
from rhosweep.learners.learner import Features, Labels, Member, Row, Shares, Weights, as_shares


def _columns_of(schema: Schema, first: int = 0) -> list[int]:
    return [
        column_for(None if f.levels is None else len(f.levels)) for f in schema.features[first:]
    ]


class ForestLearner(Member):
    _viewed: Any = None

    def __init__(self, settings: ForestSettings, schema: Schema, seed: int, **options: Any) -> None:
        self.forest = Forest(settings, _columns_of(schema), len(schema.classes), seed, **options)

    def test_then_train(self, staged: Chunk) -> Labels:
        return self.forest.votes(*staged).argmax(axis=1).astype(np.int32)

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
        more = _columns_of(schema, forest.buffers.features.shape[1])
        forest.widen(more, len(schema.classes))
        if more and forest.settings.subspace_size(width) == width:
            places = forest.rules_address, forest.buffers.workspaces[0], forest.members.address
            observe_late_features()(*places, forest.settings.trees)

    def events(self) -> NDArray[np.void]:
        return self.forest.events()

    def counters(self) -> dict[str, int]:
        return self.forest.members.counters()

    def __getstate__(self) -> dict[str, Any]:
        return {"forest": self.forest}
