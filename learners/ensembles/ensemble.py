"""What the ensembles of incremental members share.

A member learns the same whatever the vote says. So each runs through a slice of instances in one
call, and only a member that joins within the slice needs another.
"""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.seeds import part_seed
from rhosweep.data_gen.stream import Chunk
from rhosweep.learners.ensembles.settings import EnsembleSettings, Pruning
from rhosweep.learners.learner import EVENT, EventKind, Features, Labels, Member, Predictor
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
    def advance(self, features: Features, labels: Labels) -> Labels:
        """Test and train on the first few of these instances. Return their predictions."""

    def test_then_train(self, staged: Chunk) -> Labels:
        predictions, done = np.empty(len(staged.labels), np.int32), 0
        step = min(_MOST_ROWS, _MOST_VOTES // self.classes)
        while done < len(predictions):
            part = slice(done, done + step)
            made = self.advance(staged.features[part], staged.labels[part])
            predictions[done : done + len(made)] = made
            done, self.seen = done + len(made), self.seen + len(made)
        return predictions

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


def label_votes(
    choices: Sequence[NDArray[np.intp]], weights: Sequence[float], classes: int
) -> NDArray[np.float64]:
    """Instances × classes: the weight of the experts that chose each.

    >>> label_votes([np.array([0, 1]), np.array([1, 1])], [0.75, 0.25], 2).tolist()
    [[0.75, 0.25], [0.0, 1.0]]
    """
    rows = len(choices[0])
    if rows == 1:
        return np.bincount(np.concatenate(choices), weights, classes)[None].astype(np.float64)
    cells = np.array(choices) + classes * np.arange(rows)
    votes = np.bincount(cells.ravel(), np.repeat(weights, rows), rows * classes)
    return votes.reshape(rows, classes).astype(np.float64, copy=False)


def expert_to_prune(weights: list[float], rule: Pruning) -> int:
    """Of experts that are listed oldest first, without the newcomer. Ties go to the oldest."""
    return weights.index(min(weights)) if rule == "weakest" else 0


def normalised(weights: list[float]) -> list[float]:
    total = sum(weights)
    return [weight / total for weight in weights]
