"""The ensembles' speed: `python -m benchmarks.ensembles [PART ...]`. Exits with 1 on a miss."""

import argparse
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from river import ensemble, naive_bayes, tree
from threadpoolctl import threadpool_limits

from rhosweep import DAE
from rhosweep.data_gen.registry import parse_stream
from rhosweep.data_gen.stream import Chunk
from rhosweep.learners.registry import parse_learner

LEAST_SPEED_UP = 10
MOST_GROWTH = 2
"""Of the cost per instance on a stream four times as long. Quadratic time would show 4."""
STREAMS = ("SEA_a", "AGR_a", "HYPER", "RBF", "LED")
RIVERS = {"naive-bayes": naive_bayes.GaussianNB, "hoeffding-tree": tree.HoeffdingTreeClassifier}
SHORT_STREAM = {
    **dict.fromkeys(["hoeffding-tree", "naive-bayes", "dae", "oza-adwin"], 250_000),
    **dict.fromkeys(["knn", "awe", "aee"], 20_000),
    "block-ensemble": 3000,
}


def speed() -> bool:
    """Thousands of instances a second: DAE and OzaBag against river's ADWIN bagging of ten.

    river gets levels as codes, which keeps its trees in Rust. DAE is at its defaults, and then
    with ten experts from the start at the paper's levels, which add one every 100 instances or so.
    """
    eager = {"kind": "lfr", "warning_level": 0.3, "drift_level": 0.09}
    ours = {
        "dae": {"kind": "dae"},
        "dae, paper's": {"kind": "dae", "experts": 10, "detector": eager},
        "oza-adwin": {"kind": "oza-adwin"},
    }
    print(f"{'':<24}{'river':>8}", *(f"{name:>18}" for name in ours))
    lowest = np.inf
    for base, theirs in RIVERS.items():
        model = {"kind": f"river:{theirs.__module__.split('.')[1]}.{theirs.__name__}"}
        bagging = {"kind": "river:ensemble.ADWINBaggingClassifier", "model": model}
        rows = 2000 if base == "naive-bayes" else 20_000
        for stream in STREAMS:
            peer = _rate(bagging | {"nominal": "codes"}, stream, rows)
            own = [_rate(table | {"base": base}, stream, rows) for table in ours.values()]
            cells = (f"{rate / 1e3:10.0f} ({rate / peer:4.0f}×)" for rate in own)
            print(f"{base:<16}{stream:<8}{peer / 1e3:8.1f}", *cells, flush=True)
            lowest = min(lowest, own[0] / peer)
    return bool(lowest >= LEAST_SPEED_UP)


def single() -> bool:
    """Thousands of instances a second through predict_one and learn_one, on HYPER."""
    features, labels = _opened("HYPER", 3000).read(3000)
    rows = [
        (dict(enumerate(x)), y) for x, y in zip(features.tolist(), labels.tolist(), strict=True)
    ]
    for base, theirs in RIVERS.items():
        rates = []
        for model in (DAE(seed=1, base=base), ensemble.ADWINBaggingClassifier(theirs(), seed=1)):
            model.learn_one(*rows[0])
            before = time.process_time()
            for x, y in rows:
                model.predict_one(x)
                model.learn_one(x, y)
            rates.append(len(rows) / (time.process_time() - before) / 1e3)
        print(f"{base:<16}DAE {rates[0]:6.1f}   river {rates[1]:6.1f}{rates[0] / rates[1]:7.1f}×")
    return True


def growth() -> bool:
    """Microseconds per instance at the defaults, on HYPER and on four times as much of it."""
    ratios = []
    for kind, rows in SHORT_STREAM.items():
        short, long = (1e6 / _rate({"kind": kind}, "HYPER", n) for n in (rows, 4 * rows))
        ratios.append(long / short)
        print(f"{kind:<16}{rows:>8,}{short:10.2f}{long:10.2f}{ratios[-1]:7.2f}×", flush=True)
    return max(ratios) <= MOST_GROWTH


def _opened(stream: str, rows: int) -> Any:
    return parse_stream(stream, Path())[1].open(1, rows)


def _rate(table: dict[str, Any], stream: str, rows: int) -> float:
    """As a sweep times it. Quick learners go again, for a second in all, and the best counts."""
    opened, times = _opened(stream, rows), []
    chunks = list(opened.chunks())
    while sum(times) < 1 and len(times) < 5:
        learner = parse_learner(table).build(opened.schema, 1)
        staged = [learner.stage(Chunk(x.copy(), y.copy())) for x, y in chunks]
        before = time.process_time()
        for chunk in staged:
            learner.test_then_train(chunk)
        times.append(time.process_time() - before)
    return rows / min(times)


def main() -> None:
    parts = {part.__name__: part for part in (speed, single, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    chosen = parser.parse_args().parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"unknown part {min(unknown)!r}")
    missed = []
    with threadpool_limits(1):
        for name in chosen:
            print(f"\n{parts[name].__doc__}")
            missed += [] if parts[name]() else [name]
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
