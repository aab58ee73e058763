"""What the ensembles of incremental members share.

A member learns the same whatever the vote says. So each runs through a slice of instances in one
call, and only a member that joins within the slice needs another.
"""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.seeds import part_seed
from rhosweep.data_gen.stream import Chunk
from rhosweep.learners.ensembles.settings import EnsembleSettings, Pruning
from rhosweep.learners.learner import (
    EVENT,
    EventKind,
    Features,
    Labels,
    Member,
    Predictor,
    Row,
    Shares,
    as_shares,
    features_of,
)
from rhosweep.learners.members.tree import HoeffdingTree
from rhosweep.learners.nested import build_member

_MOST_ROWS = 8192
_MOST_VOTES = 2**18
"""Of one member on one slice."""


class Ensemble(Predictor):
    def __init__(self, settings: EnsembleSettings, schema: Schema, seed: int) -> None:
        self._common, self._schema, self._seed = settings, schema, seed
        self.classes = len(schema.classes)
        self.members: list[Member] = []
        self.seen = self._built = 0
        self.random = np.random.default_rng(part_seed(seed, "weights"))
        self._events: list[tuple[int, int, int]] = []

    @abstractmethod
    def votes(self, features: Features) -> NDArray[np.float64]:
        """Instances × classes, on any scale."""

    @abstractmethod
    def advance(self, features: Features, labels: Labels) -> Labels:
        """Test and train on the first few of these instances. Return their predictions."""

    def test_then_train(self, staged: Chunk) -> Labels:
        predictions, done, step = np.empty(len(staged.labels), np.int32), 0, self._step()
        while done < len(predictions):
            part = slice(done, done + step)
            made = self.advance(staged.features[part], staged.labels[part])
            predictions[done : done + len(made)] = made
            done, self.seen = done + len(made), self.seen + len(made)
        return predictions

    def predict_proba(self, features: Features) -> Shares:
        parts = np.array_split(features, len(features) // self._step() + 1)
        return as_shares(np.concatenate([self.votes(part) for part in parts]))

    def vote_on_row(self, row: Row) -> NDArray[Any]:
        return self.votes(features_of(row)).ravel()

    def learn_row(self, row: Row, label: int, weight: float) -> None:
        self.advance(features_of(row), np.array([label], np.int32))
        self.seen += 1

    def _step(self) -> int:
        return min(_MOST_ROWS, _MOST_VOTES // self.classes)

    def widen(self, schema: Schema) -> None:
        for member in self.members:  # First, since they may refuse.
            member.widen(schema)
        self._schema, self.classes = schema, len(schema.classes)

    def new_member(self, retired: Member | None = None) -> Member:
        """An untrained one, which may be made of one that is no longer needed."""
        self._built += 1
        if isinstance(retired, HoeffdingTree):
            retired.forget()
            return retired
        seed = part_seed(self._seed, self._built) % 2**31
        return build_member(self._common.base, self._schema, seed)

    def record(self, row: int, kind: EventKind, member: int = 0) -> None:
        """An event at `row` of the instances that `advance` was given."""
        self._events.append((self.seen + row, kind, member))

    def events(self) -> NDArray[np.void]:
        return np.array(self._events, EVENT)

    def counters(self) -> dict[str, int]:
        sizes = (member.counters().get("model_bytes", 0) for member in self.members)
        return {"model_bytes": sum(sizes), "members": len(self.members)}


def choices_of(members: list[Member], features: Features, labels: Labels | None = None) -> Labels:
    """Members × instances: the predicted class. Given labels, each instance is then learnt."""
    return members[0].choices_of(members, features, labels)


def label_votes(choices: Labels, weights: list[float], classes: int) -> NDArray[Any]:
    """Instances × classes: the weight of the experts that chose each.

    >>> label_votes(np.array([[0, 1], [1, 1]]), [0.75, 0.25], 2).tolist()
    [[0.75, 0.25], [0.0, 1.0]]
    """
    rows = choices.shape[1]
    if rows == 1:
        return np.bincount(choices.ravel(), weights, classes)[None]
    cells = choices + classes * np.arange(rows)
    return np.bincount(cells.ravel(), np.repeat(weights, rows), rows * classes).reshape(-1, classes)


def expert_to_prune(weights: list[float], rule: Pruning) -> int:
    """Of experts that are listed oldest first, without the newcomer. Ties go to the oldest."""
    return weights.index(min(weights)) if rule == "weakest" else 0


def normalised(weights: list[float]) -> list[float]:
    total = sum(weights)
    return [weight / total for weight in weights]
