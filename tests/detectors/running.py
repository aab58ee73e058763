"""Running a detector on arrays."""

import numpy as np

from rhosweep.learners.detectors.registry import parse_detector
from tests.peers.running import schema_of


def detector_for(table, levels=(), classes=2, seed=1):
    return parse_detector(table).build(schema_of(levels, classes), seed)


def alarms(detector, features=None, labels=None, predictions=None, step=10**9):
    """Each alarm, with its row counted from the start."""
    rows = len(labels if features is None else features)
    features = np.empty((rows, 0)) if features is None else features
    labels = np.zeros(rows, np.int32) if labels is None else labels.astype(np.int32)
    predictions = labels if predictions is None else predictions.astype(np.int32)
    found, read = [], 0
    while read < rows:
        part = slice(read, read + step)
        if alarm := detector.watch(features[part], labels[part], predictions[part]):
            found.append(alarm._replace(row=read + alarm.row))
        read = found[-1].row + 1 if alarm else read + step
    return found


def guesses(accuracies, rows, classes=2, seed=1):
    """Labels, and predictions that have each accuracy for `rows` instances."""
    random = np.random.default_rng(seed)
    right = random.random(rows * len(accuracies)) < np.repeat(accuracies, rows)
    labels = random.integers(classes, size=len(right))
    others = (labels + random.integers(1, classes, len(right))) % classes
    return {"labels": labels, "predictions": np.where(right, labels, others)}
