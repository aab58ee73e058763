"""One of the forest's trees as a member."""

import functools
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.learners.forest.learner import ForestLearner
from rhosweep.learners.forest.settings import ForestSettings
from rhosweep.learners.learner import Features, Labels
from rhosweep.learners.members.grove import Grove, run_trees
from rhosweep.learners.members.settings import HoeffdingTreeSettings


class HoeffdingTree(ForestLearner):
    def __init__(self, settings: HoeffdingTreeSettings, schema: Schema) -> None:
        super().__init__(_forest_of_one(settings), schema, 0, resample=False)
        run_trees()

    def forget(self) -> None:
        """Become a new tree, in a fraction of the time that building one takes."""
        self.forest.restart(0)
        vars(self).pop("_addresses", None)

    def widen(self, schema: Schema) -> None:
        super().widen(schema)
        self.__dict__ = self.__getstate__()

    @functools.cached_property
    def _grove(self) -> Grove:
        return Grove(self.forest)

    @functools.cached_property
    def _addresses(self) -> bytes:
        return struct.pack("2q", self.forest.rules_address, self.forest.members.address)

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
