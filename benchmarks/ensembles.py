"""The ensembles' speed: `python -m benchmarks.ensembles [PART ...]`. Exits with 1 on a miss."""

import time
from typing import Any

import numpy as np
from river import drift, ensemble, naive_bayes, neighbors, tree

import rhosweep
from benchmarks.parts import MOST_GROWTH, SHAPES, costs_by_shape, instances, microseconds, run_parts

LEAST_SPEED_UP = 10
STREAMS = ("SEA_a", "AGR_a", "HYPER", "RBF", "LED")
RIVERS = {
    "naive-bayes": "river:naive_bayes.GaussianNB",
    "hoeffding-tree": "river:tree.HoeffdingTreeClassifier",
}
_BAGGING = ensemble.ADWINBaggingClassifier(tree.HoeffdingTreeClassifier(), seed=1)
COUNTERPARTS = {
    "DAE": _BAGGING,
    "OzaBagADWIN": _BAGGING,
    "NaiveBayes": naive_bayes.GaussianNB(),
    "KNN": neighbors.KNNClassifier(engine=neighbors.LazySearch(window_size=1000)),
    "HoeffdingTree": tree.HoeffdingTreeClassifier(),
    "WithDetector": drift.DriftRetrainingClassifier(tree.HoeffdingTreeClassifier()),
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
        bagging = {"kind": "river:ensemble.ADWINBaggingClassifier", "model": {"kind": theirs}}
        rows = 1000 if base == "naive-bayes" else 20_000
        for stream in STREAMS:
            given = instances(stream, rows)
            peer = 1e6 / microseconds(bagging | {"nominal": "codes"}, *given)
            own = [1e6 / microseconds(table | {"base": base}, *given) for table in ours.values()]
            cells = (f"{rate / 1e3:10.0f} ({rate / peer:4.0f}×)" for rate in own)
            print(f"{base:<16}{stream:<8}{peer / 1e3:8.1f}", *cells, flush=True)
            lowest = min(lowest, own[0] / peer)
    return bool(lowest >= LEAST_SPEED_UP)


def single() -> bool:
    """Times as fast as river's counterpart: through predict_one and learn_one, and in a sweep.

    Both get the same dicts, with levels as codes. DAE and OzaBagADWIN must be ahead.
    """
    print(" " * 14, *(f"{name:>16}" for name in SHAPES))
    ahead = True
    for name, theirs in COUNTERPARTS.items():
        cells, ours = [], getattr(rhosweep, name)
        for stream, missing in SHAPES.values():
            schema, chunk = instances(stream, 5000, missing=missing)
            nominal = [at for at, feature in enumerate(schema.features) if feature.levels]
            pairs = [
                ({at: value for at, value in enumerate(x) if value == value}, y)
                for x, y in zip(chunk.features.tolist(), chunk.labels.tolist(), strict=True)
            ]
            peer, own = (_one_by_one(model, pairs) for model in (theirs.clone(), ours(1, nominal)))
            in_chunks = microseconds({"kind": ours.kind}, schema, chunk)
            cells.append(f"{peer / own:8.1f} ({peer / in_chunks:5.0f})")
            ahead &= peer > own or theirs is not _BAGGING
        print(f"{name:<14}", *cells, flush=True)
    return ahead


def _one_by_one(model: Any, pairs: list[tuple[Any, int]]) -> float:
    """Microseconds each, after learning the first 1,000. A slow model stops after half a second."""
    for x, y in pairs[:1000]:
        model.learn_one(x, y)
    before, done = time.process_time(), 1000
    while done < len(pairs) and time.process_time() < before + 0.5:
        for x, y in pairs[done : done + 20]:
            model.predict_one(x)
            model.learn_one(x, y)
        done += 20
    return 1e6 * (time.process_time() - before) / (done - 1000)


def shapes() -> bool:
    """Microseconds per instance at the defaults. The widest stream is a tenth as long."""
    quick = dict.fromkeys(["hoeffding-tree", "naive-bayes", "dae", "oza-adwin"], 100_000)
    return costs_by_shape(quick | dict.fromkeys(["knn", "awe", "aee"], 20_000))


def blocks() -> bool:
    """The block ensemble's microseconds per instance. Its training set stops growing at 2,000."""
    costs = [
        microseconds({"kind": "block-ensemble"}, *instances("HYPER", n)) for n in (3000, 12_000)
    ]
    print(f"3,000 instances: {costs[0]:,.0f}   12,000: {costs[1]:,.0f}")
    return costs[1] <= MOST_GROWTH * costs[0]


if __name__ == "__main__":
    run_parts(__doc__, speed, single, shapes, blocks)
