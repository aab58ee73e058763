"""Each learner in a sweep's loop, and as a river classifier."""

import time
from typing import NamedTuple

import rhosweep
from benchmarks.forest import trial
from benchmarks.sizes.inputs import STREAM

SMALL = 1000
_DICTS = 3000


class Learner(NamedTuple):
    usual: int
    """Instances."""
    classifier: str | None = None


LEARNERS = {
    "arf": Learner(10**6, "AdaptiveRandomForest"),
    "hoeffding-tree": Learner(10**6, "HoeffdingTree"),
    "naive-bayes": Learner(10**6, "NaiveBayes"),
    "knn": Learner(10**5, "KNN"),
    "majority": Learner(10**6, "Majority"),
    "no-change": Learner(10**6, "NoChange"),
    "dae": Learner(10**5, "DAE"),
    "awe": Learner(10**5, "AWE"),
    "aee": Learner(10**5, "AEE"),
    "oza-adwin": Learner(10**5, "OzaBagADWIN"),
    "block-ensemble": Learner(1500, "BlockEnsemble"),
    "lfr": Learner(10**5, "WithDetector"),
    "window-forest": Learner(5000),
    "ocdd": Learner(5000),
    "adwin": Learner(10**5),
    "moa-arf": Learner(5000),
    "river-arf": Learner(5000),
    "river:tree.HoeffdingTreeClassifier": Learner(10**4),
}


def in_a_sweep(kind: str, instances: int) -> tuple[float, int]:
    """CPU seconds per instance, and the process's peak memory."""
    figures = trial.run({"kind": kind}, STREAM, instances, repeat=instances <= SMALL)
    return figures.seconds / instances, figures.peak_bytes


def one_by_one(classifier: str) -> float:
    """CPU seconds per `predict_one` and `learn_one`, once the first instances have loaded it."""
    stream = trial.open_stream(STREAM, SMALL + _DICTS)
    features, labels = stream.read(SMALL + _DICTS)
    columns = stream.schema.features
    dicts = [
        {c.name: c.levels[int(x)] if c.levels else x for c, x in zip(columns, row, strict=True)}
        for row in features.tolist()
    ]
    model, pairs = getattr(rhosweep, classifier)(), list(zip(dicts, labels.tolist(), strict=True))
    for part in (pairs[:SMALL], pairs[SMALL:]):
        started = time.process_time()
        for instance, label in part:
            model.predict_one(instance)
            model.learn_one(instance, label)
    return (time.process_time() - started) / _DICTS
