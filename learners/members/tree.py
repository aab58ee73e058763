"""The forest's kernels as a member: one tree, or a whole forest."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Feature
from rhosweep.learners.forest import layout
from rhosweep.learners.forest.model import Forest, column_for
from rhosweep.learners.forest.settings import ForestSettings
from rhosweep.learners.learner import Features, Labels, Member, Shares, Weights, as_shares
from rhosweep.learners.members.settings import HoeffdingTreeSettings


class ForestMember(Member):
    def __init__(self, forest: Forest) -> None:
        self.forest = forest

    def predict_proba(self, features: Features) -> Shares:
        return as_shares(self.forest.votes(features))

    def vote_then_learn(self, features: Features, labels: Labels, weights: Weights) -> Shares:
        return as_shares(self.forest.votes(features, labels, weights))

    def choose(self, features: Features, labels: Labels | None = None) -> NDArray[np.intp]:
        forest, buffers = self.forest, self.forest.buffers
        label = 0 if labels is None or len(features) != 1 else labels.item()
        if features.shape != (1, buffers.features.shape[1]) or not 0 <= label < forest.classes:
            return forest.votes(features, labels).argmax(axis=1)
        # On the one row of `learn_one`, `votes` takes three times as long as its kernels.
        buffers.features[:1], buffers.labels[0], buffers.weights[0] = features, label, 1
        forest.run(1, labels is not None)
        return buffers.votes[:1].argmax(axis=1)

    def learn(self, features: Features, labels: Labels, weights: Weights = None) -> None:
        self.forest.votes(features, labels, weights)

    def counters(self) -> dict[str, int]:
        return self.forest.members.counters()


class HoeffdingTree(ForestMember):
    def __init__(
        self, settings: HoeffdingTreeSettings, features: Sequence[Feature], classes: int
    ) -> None:
        columns = [column_for(None if f.levels is None else len(f.levels)) for f in features]
        super().__init__(Forest(_forest_of_one(settings), columns, classes, 0, resample=False))

    def forget(self) -> None:
        """Become a new tree, in a fraction of the time that building one takes."""
        self.forest.restart(0)

    def vote_learn_and_check(
        self, features: Features, labels: Labels, weights: NDArray[np.float64]
    ) -> tuple[Shares, NDArray[np.bool_]]:
        # The kernel checks as it learns, but keeps the answers of its latest batch only.
        step, votes, wrong = min(layout.BATCH, self.forest.rows_per_call), [], []
        for start in range(0, len(labels), step):
            part = slice(start, start + step)
            votes.append(self.forest.votes(features[part], labels[part], weights[part]))
            wrong.append(self.forest.buffers.wrong_after[: len(votes[-1])] > 0)
        shares = as_shares(np.concatenate(votes))
        return shares, np.where(weights > 0, np.concatenate(wrong), shares.argmax(1) != labels)


@functools.cache
def _forest_of_one(settings: HoeffdingTreeSettings) -> ForestSettings:
    alone = {"trees": 1, "subspace": 1.0, "weighted_vote": False, "drift_detection": False}
    return ForestSettings.parse(settings.model_dump(exclude={"kind"}) | alone)
