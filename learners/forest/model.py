"""A forest as Python sees it: it owns the memory that the kernels work on, and calls them."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from rhosweep.learners.forest import layout
from rhosweep.learners.forest.admission import ALL_ADMITTED, admit
from rhosweep.learners.forest.buffers import Buffers
from rhosweep.learners.forest.ensemble import OUT_OF_MEMORY, run_members
from rhosweep.learners.forest.members import Members
from rhosweep.learners.forest.randomness import ALWAYS_ONE, poisson_tables
from rhosweep.learners.forest.settings import ForestSettings
from rhosweep.learners.learner import EVENT

_LEAF_PREDICTIONS = {
    "adaptive": layout.ADAPTIVE,
    "naive-bayes": layout.NAIVE_BAYES,
    "majority": layout.MAJORITY,
}
_MOST_ROWS = 2**16
_MOST_CELLS = 2**21
"""Of features or of votes, in one call of the kernel."""


def column_for(levels: int | None) -> int:
    """How to keep a feature with so many levels. None is numeric, and 0 is not known in advance."""
    if levels is None:
        return layout.NUMERIC
    return levels if 0 < levels <= layout.MOST_DENSE_LEVELS else layout.HASHED


class Forest:
    """An Adaptive Random Forest over arrays. Nominal features and labels are codes from 0."""

    def __init__(
        self,
        settings: ForestSettings,
        columns: Sequence[int],
        classes: int,
        seed: int,
        threads: int = 1,
        resample: bool = True,
    ) -> None:
        """Without `resample`, an instance has only the weight that it is given."""
        self.settings, self.classes, self._resample = settings, classes, resample
        self.threads = min(threads, settings.trees)
        self.members = Members(settings.trees, seed)
        self.position = 0
        self._columns = np.array(columns, np.int32)
        self._scales = np.zeros(2 * len(columns))
        self._events = [np.empty(0, EVENT)]
        self._attach()

    def restart(self, seed: int) -> None:
        """Forget all that was learnt, and keep the buffers."""
        self.members, self.position = Members(self.settings.trees, seed), 0
        self._scales[:], self._events = 0, self._events[:1]

    def widen(self, more_columns: Sequence[int], classes: int) -> None:
        """Add features or classes. Leaves that have drawn their subspace keep it."""
        self._columns = np.append(self._columns, more_columns).astype(np.int32)
        self._scales = np.append(self._scales, np.zeros(2 * len(more_columns)))
        self.classes = classes
        self._attach()

    @property
    def rows_per_call(self) -> int:
        """How many rows `votes` hands to the kernel at once."""
        return max(1, min(_MOST_ROWS, _MOST_CELLS // max(self.classes, len(self._columns))))

    def votes(
        self,
        features: NDArray[Any],
        labels: NDArray[Any] | None = None,
        weights: NDArray[Any] | None = None,
    ) -> NDArray[np.int32]:
        """Each instance's votes per class. Given labels, each is learnt right after its vote."""
        if features.shape[1:] != self._columns.shape:
            raise ValueError(f"expected {len(self._columns)} features a row, not {features.shape}")
        if (
            labels is not None
            and len(labels)
            and not 0 <= labels.min() <= labels.max() < self.classes
        ):
            raise ValueError(f"labels must be class indices below {self.classes}")
        step = self.rows_per_call
        if min(step, len(features)) > len(self.buffers.features):
            self._allocate(min(step, 2 * len(features)))
        votes, buffers = np.empty((len(features), self.classes), np.int32), self.buffers
        for start in range(0, len(features), step):
            part, rows = slice(start, start + step), min(step, len(features) - start)
            buffers.features[:rows] = features[part]
            if labels is not None:
                buffers.labels[:rows] = labels[part]
                buffers.weights[:rows] = 1 if weights is None else weights[part]
            self.run(rows, labels is not None)
            votes[part] = buffers.votes[:rows]
        return votes

    def run(self, rows: int, learning: bool) -> None:
        """Vote on the first `rows` in `buffers`, and perhaps learn them. This spoils features."""
        buffers, rules, trees = self.buffers, self.rules_address, self.settings.trees
        fault = self._admit(rules, buffers.chunk, rows, self.position, learning)
        if fault != ALL_ADMITTED:
            row, feature = divmod(fault, len(self._columns))
            raise ValueError(f"feature {feature} has no level {buffers.features[row, feature]:g}")
        # Waking a thread takes as long as a few hundred updates.
        if self.threads > 1 and rows * trees > 5000:
            outcome = self._run_in_threads(rows)
        else:
            members, workspace = self.members.address, buffers.workspaces[0]
            outcome = self._kernel(rules, buffers.chunk, members, workspace, 0, trees)
        if outcome == OUT_OF_MEMORY:
            raise MemoryError("the system has no memory left for the forest's trees")
        if outcome:
            self._events.append(buffers.events_of(self.members.table["event_count"]))
        self.position += rows * learning

    def events(self) -> NDArray[np.void]:
        return np.sort(np.concatenate(self._events))

    def _run_in_threads(self, rows: int) -> int:
        ends = np.linspace(0, self.settings.trees, self.threads + 1).astype(int).tolist()
        run = partial(self._kernel, self.rules_address, self.buffers.chunk, self.members.address)
        with ThreadPoolExecutor(self.threads) as pool:
            outcomes = list(pool.map(run, self.buffers.workspaces, ends, ends[1:]))
        self.buffers.sum_votes(rows)
        return OUT_OF_MEMORY if OUT_OF_MEMORY in outcomes else sum(outcomes)

    def _allocate(self, rows: int) -> None:
        trees, thresholds = self.settings.trees, self.settings.thresholds
        self.buffers = Buffers(
            rows, len(self._columns), self.classes, trees, thresholds, self.threads
        )

    def _attach(self) -> None:
        """Set up all that holds an address, and so cannot be saved."""
        settings = self.settings
        # They take only integers, and checking those types would be half the cost of a call.
        self._admit, self._kernel = (
            each.get_overload(each.signatures[0]) for each in cast(Any, (admit(), run_members()))
        )
        self._poisson = poisson_tables(settings.lambda_value) if self._resample else ALWAYS_ONE
        lowest, bounds, guide = self._poisson
        rules = settings.model_dump() | {
            "features": len(self._columns),
            "classes": self.classes,
            "columns": self._columns.ctypes.data,
            "scales": self._scales.ctypes.data,
            "subspace": settings.subspace_size(len(self._columns)),
            "split_log": -math.log(settings.split_delta),
            "binary_splits": settings.nominal_splits == "binary",
            "detours": settings.missing_at_split == "busiest",
            "leaf_prediction": _LEAF_PREDICTIONS[settings.leaf_prediction],
            "max_depth": 2**31 if settings.max_depth is None else settings.max_depth,
            "tree_bytes": int(settings.tree_memory_mib * 2**20),
            # All trees at 100% accuracy must fit in an int32.
            "vote_unit": 2**31 / (101 * settings.trees),
            "poisson_bounds": bounds.ctypes.data,
            "poisson_guide": guide.ctypes.data,
            "poisson_lowest": lowest,
        }
        self._rules = layout.filled_struct(layout.RULES, rules)
        self.rules_address = self._rules.ctypes.data
        self._allocate(1)

    def __getstate__(self) -> dict[str, Any]:
        attached = {"buffers", "_admit", "_kernel", "_poisson", "_rules", "rules_address"}
        return {name: value for name, value in vars(self).items() if name not in attached}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._scales = self._scales.copy()  # Kernels write to it, so it cannot be shared.
        self._attach()
