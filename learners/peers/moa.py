"""MOA's forest as a learner in a sweep."""

import functools
import gc
import time
from typing import Any

import jpype
import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.stream import Chunk
from rhosweep.learners.learner import EVENT, Learner
from rhosweep.learners.peers.jvm import chunk_loop_class

_NUMERIC = -1
_WARM_UP_ROWS = 50
_WARM_UP_CONCEPT_STEPS = 60


class MoaLearner(Learner):
    """The JVM runs in this process, so the process's CPU clock covers its garbage collection."""

    def __init__(self, options: str, schema: Schema, seed: int, own_tree_seeds: bool) -> None:
        self._heap_before = _live_heap()
        self._loop = chunk_loop_class()(options, _levels(schema), seed, own_tree_seeds)

    def stage(self, chunk: Chunk) -> Any:
        return self._loop.instances(jpype.JArray.of(np.column_stack(chunk)))

    def test_then_train(self, staged: Any) -> NDArray[np.int32]:
        return np.array(self._loop.testThenTrain(staged), np.int32)

    def events(self) -> NDArray[np.void]:
        return np.sort(np.array([tuple(event) for event in self._loop.events()], EVENT))

    def counters(self) -> dict[str, int]:
        return {
            "model_bytes": max(0, _live_heap() - self._heap_before),
            "nodes": int(self._loop.nodes()),
            "loop_microseconds": int(self._loop.loopNanoseconds()) // 1000,
        }

    def __getstate__(self) -> bytes:
        return bytes(self._loop.saved())

    def __setstate__(self, saved: bytes) -> None:
        self._heap_before = _live_heap()
        self._loop = chunk_loop_class().loaded(saved)


@functools.cache
def warm_up(schema: Schema, seconds: float) -> None:
    """Train a spare forest on made-up drifting instances, so that Java compiles off the clock."""
    *levels, classes = _levels(schema)
    spare = MoaLearner(f"-s 10 -m {len(levels) // 2 + 1}", schema, 1, own_tree_seeds=True)
    random, end, step = np.random.default_rng(1), time.thread_time() + seconds, 0
    while time.thread_time() < end:
        shares = random.random((_WARM_UP_ROWS, len(levels)))
        features = np.where(np.equal(levels, _NUMERIC), shares, np.floor(shares * levels))
        blurred = shares[:, :3].mean(axis=1) + 0.2 * random.random(_WARM_UP_ROWS)
        labels = (blurred * classes + step // _WARM_UP_CONCEPT_STEPS).astype(np.int32) % classes
        spare.test_then_train(spare.stage(Chunk(features, labels)))
        step += 1


def _levels(schema: Schema) -> list[int]:
    features = [_NUMERIC if f.levels is None else len(f.levels) for f in schema.features]
    return [*features, len(schema.classes)]


def _live_heap() -> int:
    gc.collect()  # An earlier run's forest lives for as long as Python refers to it.
    return int(chunk_loop_class().liveHeap())
