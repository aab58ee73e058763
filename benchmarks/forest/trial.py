"""Measurements that each take a fresh process, so that its peak memory is theirs."""

import os
import resource
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.process import peak_bytes
from rhosweep.data_gen.registry import parse_stream
from rhosweep.data_gen.stream import Stream
from rhosweep.jobs.prequential import Prequential
from rhosweep.jobs.replay import Replay
from rhosweep.learners.forest.settings import ForestSettings
from rhosweep.learners.registry import parse_learner

Table = dict[str, Any]

SEED = 1
_MOST_REPEATS = 5
_ENOUGH_SECONDS = 1.0


class Figures(NamedTuple):
    instances: int
    accuracy: float
    seconds: float
    process_seconds: float
    """For MOA this also has garbage collection and compilation."""
    model_bytes: int
    peak_bytes: int = 0


def loop_seconds(counters: Any, process_seconds: float) -> float:
    """The time of MOA's loop alone. Other learners have only the process's."""
    microseconds = counters.get("loop_microseconds", np.nan)
    return process_seconds if np.isnan(microseconds) else microseconds / 1e6


def open_stream(entry: str | Table, instances: int | None) -> Stream:
    return parse_stream(entry, Path())[1].open(SEED, instances)


def run(learner: Table, stream: str | Table, instances: int | None, repeat: bool) -> Figures:
    """Test and train as a sweep does."""
    times: list[float] = []
    with threadpool_limits(1), Replay(open_stream(stream, instances)) as replay:
        list(replay.fill())
        while not times or (repeat and len(times) < _MOST_REPEATS and sum(times) < _ENOUGH_SECONDS):
            finished = None  # Two forests at once would raise the peak.
            finished = _finished(learner, replay)
            times.append(finished.cpu_seconds)
    assert finished
    peak = peak_bytes(resource.getrusage(resource.RUSAGE_SELF))
    counters, seconds = finished.learner.counters(), statistics.median(times)
    return Figures(
        finished.position,
        finished.scorer.scores()["accuracy"],
        loop_seconds(counters, seconds),
        seconds,
        counters["model_bytes"],
        peak,
    )


def block(stream: str, instances: int) -> tuple[float, float]:
    """CPU seconds to produce a stream, and for our forest to run on it at λ = 1..10."""
    with Replay(open_stream(stream, instances)) as replay:
        before = time.process_time()
        list(replay.fill())
        producing = time.process_time() - before
        runs = (_finished({"lambda": value}, replay) for value in range(1, 11))
        return producing, sum(finished.cpu_seconds for finished in runs)


def threads(stream: str, instances: int, trees: int) -> tuple[float, float, bool]:
    """Wall seconds with one thread and with two, chunk about, and whether all votes agree."""
    from rhosweep.learners.forest.model import Forest, column_for

    source, seconds, same = open_stream(stream, instances), [0.0, 0.0], True
    columns = [column_for(len(f.levels) if f.levels else None) for f in source.schema.features]
    shape = (ForestSettings(trees=trees), columns, len(source.schema.classes), SEED)
    forests = [Forest(*shape, threads=1), Forest(*shape, threads=2)]
    for chunk in source.chunks():
        votes = []
        for place, forest in enumerate(forests):
            before = time.perf_counter()
            votes.append(forest.votes(*chunk))
            seconds[place] += time.perf_counter() - before
        same &= np.array_equal(votes[0], votes[1])
    return seconds[0], seconds[1], same


def first_compilation() -> float:
    """CPU seconds to import and compile the forest with an empty cache."""
    schema = parse_stream("SEA", Path())[1].open(SEED, 1).schema
    with tempfile.TemporaryDirectory() as empty:
        os.environ["RHOSWEEP_CACHE"] = empty
        before = time.process_time()
        ForestSettings().build(schema, SEED)
        return time.process_time() - before


def fill_cache(streams: list[str | Table]) -> None:
    """Compile now, so that no trial's peak memory is the compiler's."""
    for stream in streams:
        ForestSettings().build(open_stream(stream, 1).schema, SEED)


def _finished(learner: Table, replay: Replay) -> Prequential:
    running = Prequential.start(parse_learner(learner), replay, SEED)
    while running.position < replay.instances:
        running.step(replay)
    return running
