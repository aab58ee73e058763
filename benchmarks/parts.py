"""What the benchmarks of the ensembles and of the detectors share."""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import sklearn.svm  # noqa: F401  Only libraries that are loaded can have their threads limited.
from threadpoolctl import threadpool_limits

from rhosweep.data_gen.registry import parse_stream
from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.stream import Chunk, chunk_rows
from rhosweep.learners.registry import parse_learner

SHAPES: dict[str, tuple[Any, float]] = {
    "10 numbers": ("HYPER", 0),
    "A fifth missing": ("HYPER", 0.2),
    "24 nominal": ("LED", 0),
    "50 classes": ({"kind": "rbf", "classes": 50, "centroids": 200}, 0),
    "500 features": ({"kind": "rbf", "features": 500}, 0),
}
"""A stream, and the share of its values to leave out."""
MOST_GROWTH = 2
"""Of the cost per instance on a stream ten times as long. Quadratic time would show 10."""


def instances(stream: Any, rows: int, seed: int = 1, missing: float = 0) -> tuple[Schema, Chunk]:
    opened = parse_stream(stream, Path())[1].open(seed, rows)
    chunk = opened.read(rows)
    if missing:
        chunk.features[np.random.default_rng(seed).random(chunk.features.shape) < missing] = np.nan
    return opened.schema, chunk


def microseconds(table: dict[str, Any], schema: Schema, chunk: Chunk) -> float:
    """Per instance, as a sweep times it. A quick learner goes again, and its best time counts."""
    times: list[float] = []
    starts = range(0, len(chunk.labels), chunk_rows(schema))
    while sum(times) < 0.3 and len(times) < 5:
        learner = parse_learner(table).build(schema, 1)
        parts = (Chunk(*(one[at : at + starts.step].copy() for one in chunk)) for at in starts)
        staged, before = [*map(learner.stage, parts)], time.process_time()
        for part in staged:
            learner.test_then_train(part)
        times.append(time.process_time() - before)
    return 1e6 * min(times) / len(chunk.labels)


def costs_by_shape(usual_rows: dict[str, int]) -> bool:
    """Print each kind's cost on each shape, and its growth. Return whether that is in bounds."""
    print(" " * 26, *(f"{name:>16}" for name in (*SHAPES, "10 times as long")))
    steady = True
    for kind, rows in usual_rows.items():
        costs = []
        for stream, missing in SHAPES.values():
            few = rows // 10 if "features" in stream else rows
            costs.append(microseconds({"kind": kind}, *instances(stream, few, missing=missing)))
        costs.append(microseconds({"kind": kind}, *instances("HYPER", 10 * rows)))
        print(f"{kind:<16}{rows:>10,}", *(f"{cost:16.2f}" for cost in costs), flush=True)
        steady &= costs[-1] <= MOST_GROWTH * costs[0]
    return steady


def run_parts(description: str | None, *offered: Callable[[], bool | None]) -> None:
    """Run those that the command line names. Exit with 1 if one returns False."""
    parts, missed = {part.__name__: part for part in offered}, []
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    chosen = parser.parse_args().parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"unknown part {min(unknown)!r}")
    with threadpool_limits(1):
        for name in chosen:
            print(f"\n{parts[name].__doc__}")
            missed += [name] * (parts[name]() is False)
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)
