"""The forest as a learner in a sweep."""

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.stream import Chunk
from rhosweep.learners.forest.model import Forest, column_for
from rhosweep.learners.forest.settings import ForestSettings
from rhosweep.learners.learner import Learner


class ForestLearner(Learner):
    def __init__(self, settings: ForestSettings, schema: Schema, seed: int) -> None:
        levels = [None if f.levels is None else len(f.levels) for f in schema.features]
        self.forest = Forest(settings, [column_for(n) for n in levels], len(schema.classes), seed)

    def test_then_train(self, staged: Chunk) -> NDArray[np.int32]:
        return self.forest.votes(staged.features, staged.labels).argmax(axis=1).astype(np.int32)

    def events(self) -> NDArray[np.void]:
        return self.forest.events()

    def counters(self) -> dict[str, int]:
        return self.forest.members.counters()
