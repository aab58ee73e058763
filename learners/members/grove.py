"""Many single trees in one compiled call. On few instances, a call costs more than a tree does."""

import functools
from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from rhosweep.compiled.jit import entry_point, inlined
from rhosweep.compiled.memory import copy_bytes, floats_at, ints_at, primitive
from rhosweep.learners.forest import layout
from rhosweep.learners.forest.admission import ALL_ADMITTED, admit
from rhosweep.learners.forest.buffers import Buffers
from rhosweep.learners.forest.ensemble import OUT_OF_MEMORY, run_members
from rhosweep.learners.forest.model import Forest
from rhosweep.learners.learner import Features, Labels
from rhosweep.learners.members.arrays import LESSON

_DONE, _BAD_LABEL, _BAD_LEVEL, _NO_MEMORY = range(4)
_ROWS, _CLASSES, _ADMIT, _RUN, _CHUNK, _WORKSPACE = range(6)
_FEATURES, _LABELS, _WEIGHTS, _VOTES, _VOTE_STRIDE, _WRONG = range(6, 12)
_NO_LABELS, _NO_WEIGHTS = np.empty(0, np.int32), np.empty((0, 0))
_NO_SHARES, _NO_CHECKS = np.empty((0, 0, 0)), np.empty((0, 0), bool)


class Grove:
    """Buffers for any trees of the shape of `like`: forests of one that never resample or drift."""

    def __init__(self, like: Forest) -> None:
        rows, self._width = min(layout.BATCH, like.rows_per_call), like.buffers.features.shape[1]
        own = self._buffers = Buffers(
            rows, self._width, like.classes, 1, like.settings.thresholds, 1
        )
        arrays = own.features, own.labels, own.weights, own.votes
        self._desk = np.array(
            [
                *(rows, like.classes, *map(_address_of, (admit(), run_members()))),
                *(own.chunk, own.workspaces[0], *(array.ctypes.data for array in arrays)),
                *(own.votes.strides[1], own.wrong_after.ctypes.data),
            ]
        )
        self._kernel = run_trees()

    def run(
        self,
        trees: bytes,
        features: Features,
        labels: Labels | None,
        weights: NDArray[np.float64] = _NO_WEIGHTS,
        shares: NDArray[np.float64] = _NO_SHARES,
        wrong: NDArray[np.bool_] = _NO_CHECKS,
    ) -> Labels:
        """Each tree's choices. `trees` has the addresses of each one's rules and member.

        The last three have a line per tree. `shares` and `wrong`, once learnt, are filled in.
        """
        rows, width = features.shape
        if width != self._width or (labels is not None and len(labels) != rows):
            raise ValueError(f"expected a label and {self._width} features a row")
        labels = _NO_LABELS if labels is None else np.ascontiguousarray(labels, np.int32)
        given = np.frombuffer(trees, np.int64), np.ascontiguousarray(features, np.float64), labels
        choices = np.empty((len(trees) // 16, rows), np.int32)
        if fault := self._kernel(self._desk, *given, weights, choices, shares, wrong):
            if fault == _NO_MEMORY:
                raise MemoryError("the system has no memory left for the trees")
            raise ValueError(
                f"a {'label' if fault == _BAD_LABEL else 'level'} is not in the schema"
            )
        return choices


@functools.cache
def _address_of(compiled: Any) -> int:
    (code,) = compiled.overloads.values()
    return int(code.library.get_pointer_to_function(code.fndesc.llvm_func_name))


def _caller(*parameters: Any) -> Any:
    """Calls an entry point by its address. Linking the forest in would compile it a second time."""

    @primitive(types.int64, types.int64, *parameters)
    def call(context: Any, builder: Any, address: Any, *values: Any) -> Any:
        pointer = context.call_conv.get_function_type(types.int64, parameters).as_pointer()
        callee = builder.inttoptr(address, pointer)
        return context.call_conv.call_function(builder, callee, types.int64, parameters, values)[1]

    return call


_admit, _run_members = _caller(*[types.int64] * 4, types.boolean), _caller(*[types.int64] * 6)


@inlined
def _choice(desk: Any, turn: int) -> int:
    votes, line, best = ints_at(desk[_VOTES] + 4 * turn), desk[_VOTE_STRIDE] // 4, 0
    for label in range(1, desk[_CLASSES]):
        best = label if votes[label * line] > votes[best * line] else best
    return best


@inlined
def _fill_shares(desk: Any, turn: int, shares: Any) -> None:
    votes, line, total = ints_at(desk[_VOTES] + 4 * turn), desk[_VOTE_STRIDE] // 4, 0
    for label in range(len(shares)):
        total += votes[label * line]
    for label in range(len(shares)):
        shares[label] = votes[label * line] / total if total else 1 / len(shares)


@entry_point(
    types.int64[::1],
    types.int64[::1].copy(readonly=True),
    *LESSON[:2],
    LESSON[0],
    types.int32[:, ::1],
    types.float64[:, :, ::1],
    types.boolean[:, ::1],
)
def run_trees(
    desk: NDArray[np.int64],
    trees: NDArray[np.int64],
    features: Features,
    labels: Labels,
    weights: NDArray[np.float64],
    choices: Labels,
    shares: NDArray[np.float64],
    wrong: NDArray[np.bool_],
) -> int:
    for row in range(len(labels)):
        if not 0 <= labels[row] < desk[_CLASSES]:
            return _BAD_LABEL
    (rows, width), learning = features.shape, len(labels) > 0
    for tree in range(len(choices)):
        rules, member = trees[2 * tree], trees[2 * tree + 1]
        for start in range(0, rows, desk[_ROWS]):
            count = min(desk[_ROWS], rows - start)
            # Admission changes the values, by each tree's own scales.
            copy_bytes(
                desk[_FEATURES],
                np.int64(features.ctypes.data) + 8 * start * width,
                8 * count * width,
            )
            for turn in range(count if learning else 0):
                ints_at(desk[_LABELS])[turn] = labels[start + turn]
                floats_at(desk[_WEIGHTS])[turn] = weights[tree, start + turn] if len(weights) else 1
            if _admit(desk[_ADMIT], rules, desk[_CHUNK], count, 0, learning) != ALL_ADMITTED:
                return _BAD_LEVEL
            outcome = _run_members(desk[_RUN], rules, desk[_CHUNK], member, desk[_WORKSPACE], 0, 1)
            if outcome == OUT_OF_MEMORY:
                return _NO_MEMORY
            for turn in range(count):
                row = start + turn
                choices[tree, row] = _choice(desk, turn)
                if len(shares):
                    _fill_shares(desk, turn, shares[tree, row])
                if len(wrong):
                    mistaken = choices[tree, row] != labels[row]
                    wrong[tree, row] = (
                        ints_at(desk[_WRONG])[turn] if weights[tree, row] else mistaken
                    )
    return _DONE
