"""The drift detectors' speed and alarm rates: `python -m benchmarks.detectors [PART ...]`."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from river import drift
from sklearn.ensemble import RandomForestClassifier

from benchmarks.parts import costs_by_shape, instances, run_parts
from rhosweep import OCDD, LinearFourRates, WindowForestDetector
from rhosweep.analysis.stats.detection import alarms_of, match_alarms
from rhosweep.learners.detectors.kernels.batch_forest import held_out_shares
from rhosweep.learners.detectors.registry import KINDS
from rhosweep.learners.registry import parse_learner

SEEDS = range(101, 111)
STATIONARY = {
    "easy": {"kind": "agrawal", "function": 1},
    "10% noise": {"kind": "sea"},
    "40% noise": {"kind": "sea", "noise": 0.4},
    "10 classes": {"kind": "led"},
    "clusters": {"kind": "rbf"},
}
PLANTED = {
    "new rule": [{"kind": "agrawal", "function": number} for number in (1, 2)],
    **{
        f"clusters {width}": [
            {"kind": "rbf", "centroids": 10, "features": width, "model_seed": seed}
            for seed in (1, 2)
        ]
        for width in (30, 10)
    },
    "small shift": [{"kind": "sea", "function": number} for number in (3, 4)],
}
AS_SPECIFIED = {
    "lfr, resets on improvement": {"kind": "lfr", "on_improvement": "reset"},
    "adwin, resets on improvement": {"kind": "adwin", "on_improvement": "reset"},
    "window-forest, margin alone": {"kind": "window-forest", "standard_errors": 0},
    "window-forest, threshold 0.7": {"kind": "window-forest", "threshold": 0.7},
    "ocdd, the SVM's boundary": {"kind": "ocdd", "boundary": "svm"},
    "ocdd, also refit on the share": {"kind": "ocdd", "boundary": "svm", "refit": "share"},
}


def speed() -> None:
    """Updates a second, on predictions that are right 80% of the time."""
    random, rows = np.random.default_rng(1), 2_000_000
    for classes in (10, 2):
        labels = random.integers(classes, size=rows, dtype=np.int32)
        predictions = np.where(random.random(rows) < 0.8, labels, (labels + 1) % classes)
        for levels in ({}, {"warning_level": 0.3, "drift_level": 0.09}):
            many = partial(LinearFourRates(classes, **levels).update_many, labels, predictions)
            _show_rate(f"LFR update_many, {classes} classes {levels or ''}", rows, many)
    few = 200_000
    pairs = list(zip(labels[:few].tolist(), predictions[:few].tolist(), strict=True))
    ours, ddm = LinearFourRates(), drift.binary.DDM()
    _show_rate("LFR update", few, lambda: [ours.update(y, guess) for y, guess in pairs])
    _show_rate("river's DDM update", few, lambda: [ddm.update(y != guess) for y, guess in pairs])
    _, (features, labels) = instances("HYPER", few := 20_000)
    pairs = [
        (dict(enumerate(x)), y) for x, y in zip(features.tolist(), labels.tolist(), strict=True)
    ]
    ocdd, forest = OCDD(), WindowForestDetector(1)
    _show_rate("OCDD update", few, lambda: [ocdd.update(x) for x, _ in pairs])
    _show_rate("WindowForestDetector update", few, lambda: [forest.update(*xy) for xy in pairs])

    print("\nOne forest of 100 trees: ms, scikit-learn's ms, ratio")
    for window, width in ((50, 8), (250, 8), (250, 100), (2500, 8)):
        _, (features, labels) = instances({"kind": "rbf", "features": width}, window)
        learnt = round(0.7 * window)
        theirs = RandomForestClassifier(100, max_depth=10, min_samples_leaf=5)
        own = _seconds(partial(held_out_shares, features, labels[:learnt], 100, 10, 5, 1), 5)
        peer = _seconds(partial(theirs.fit, features[:learnt], labels[:learnt]), 3)
        peer += _seconds(partial(theirs.predict_proba, features[learnt:]), 3)
        print(f"{window:>6} × {width:<4}{1e3 * own:9.2f}{1e3 * peer:9.1f}{peer / own:8.1f}×")


def shapes() -> bool:
    """Microseconds per instance with a Hoeffding tree. The widest stream is a tenth as long."""
    return costs_by_shape(dict.fromkeys(["hoeffding-tree", *KINDS], 20_000))


def alarms() -> None:
    """With a Hoeffding tree: alarms per 100,000 stationary instances; drifts found (delay)."""
    print(" " * 32, *(f"{name:>13}" for name in (*STATIONARY, *PLANTED)))
    for name, table in ({kind: {"kind": kind} for kind in KINDS} | AS_SPECIFIED).items():
        rows, cells = 10_000, []
        for stream in STATIONARY.values():
            count = sum(len(_alarms(table, stream, seed, rows)) for seed in SEEDS)
            cells.append(f"{1e5 * count / (rows * len(SEEDS)):,.0f}")
        for concepts in PLANTED.values():
            delays = []
            for seed in SEEDS:
                at = 3000 + 37 * (seed % 10)  # Anywhere between two of a window's checks.
                stream = {"kind": "drift", "concepts": concepts, "positions": at}
                found = _alarms(table, stream, seed, at + 1000)
                delays += list(
                    match_alarms(found, [{"position": at, "width": 0}], at + 1000).delays
                )
            cells.append(
                f"{len(delays)}/{len(SEEDS)}" + f" ({np.mean(delays or 0):.0f})" * bool(delays)
            )
        print(f"{name:<32}", *(f"{cell:>13}" for cell in cells), flush=True)


def levels() -> None:
    """LFR alone: false alarms per 100,000 predictions, by accuracy and drift level."""
    random, rows, accuracies = np.random.default_rng(1), 2_000_000, (0.55, 0.8, 0.95)
    print(" " * 8, *(f"{accuracy:>8.0%}" for accuracy in accuracies))
    for level in (0.09, 0.01, 1e-3, 1e-4, 1e-5):
        labels, rates = random.integers(2, size=rows), []
        for accuracy in accuracies:
            predictions = labels ^ (random.random(rows) > accuracy)
            found = LinearFourRates(drift_level=level).update_many(labels, predictions)
            rates.append(f"{1e5 * len(found) / rows:8.1f}")
        print(f"{level:<8g}", *rates)


def _alarms(learner: dict[str, Any], stream: dict[str, Any], seed: int, rows: int) -> np.ndarray:
    schema, chunk = instances(stream, rows, seed)
    built = parse_learner(learner).build(schema, seed)
    built.test_then_train(chunk)
    return alarms_of(built.events())


def _seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        before = time.process_time()
        work()
        times.append(time.process_time() - before)
    return min(times)


def _show_rate(name: str, rows: int, work: Callable[[], object]) -> None:
    print(f"{name:<76}{rows / _seconds(work, 3) / 1e6:7.2f} million", flush=True)


if __name__ == "__main__":
    run_parts(__doc__, speed, shapes, levels, alarms)
