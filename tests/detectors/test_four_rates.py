import math

import numpy as np
import pytest

from rhosweep.learners.detectors.bound_table import lower_bounds
from tests.detectors.running import alarms, detector_for, guesses


@pytest.mark.parametrize(
    ("decay", "percent", "updates", "level"),
    [
        (0.9, 80, 66, 0.01),
        (0.9, 80, 200, 0.001),
        (0.9, 50, 12, 0.09),
        (0.9, 97, 30, 0.01),
        (0.9, 10, 5, 0.3),
        (0.5, 60, 40, 0.05),
        (0.99, 70, 150, 0.01),
    ],
)
def test_the_bounds_agree_with_a_simulation(decay, percent, updates, level):
    random, recent = np.random.default_rng(1), np.full(100_000, 0.5)
    for _ in range(updates):
        recent = decay * recent + (1 - decay) * (random.random(len(recent)) < percent / 100)
    table = lower_bounds(decay, level)
    row = table[min(updates, len(table) - 1)]
    lower, upper = row[percent], 1 - row[100 - percent]
    assert [lower, upper] == pytest.approx(np.quantile(recent, [level, 1 - level]), abs=0.006)
    allowed = level + 3 * math.sqrt(level / len(recent))
    assert max(np.mean(recent < lower), np.mean(recent > upper)) <= allowed


def twin(labels, predictions, classes, warning_level, drift_level):
    """The definition, on a confusion matrix per class. Yields each alarm's row and warning time."""
    watched = range(classes) if classes > 2 else [1]

    def outside(recent, hits, cases, level):
        table = lower_bounds(0.9, level / len(watched))
        row = table[min(cases - 2, len(table) - 1)]
        below, above = 100 * hits // cases, -(-100 * hits // cases)
        return recent < row[below] or 1 - recent < row[100 - above]

    start = 0
    for row, (label, prediction) in enumerate(zip(labels, predictions, strict=True)):
        if row == start:
            matrices = {c: [[1, 1], [1, 1]] for c in watched}
            recents, began = {c: [0.5] * 4 for c in watched}, None
        rates = []
        for c, matrix in matrices.items():
            y, guess = int(label == c), int(prediction == c)
            matrix[y][guess] += 1
            for which in (y, 2 + guess):
                recents[c][which] = 0.9 * recents[c][which] + (1 - 0.9) * (y == guess)
            (tn, fp), (fn, tp) = matrix
            parts = [(tn, tn + fp), (tp, tp + fn), (tn, tn + fn), (tp, tp + fp)]
            rates += [(recent, *part) for recent, part in zip(recents[c], parts, strict=True)]
        if row - start < 30:
            continue
        began = (began or row) if any(outside(*rate, warning_level) for rate in rates) else None
        if any(outside(*rate, drift_level) for rate in rates):
            yield row, began
            start = row + 1


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("step", [1, 5000])
def test_it_alarms_and_warns_where_the_definition_does(classes, step):
    given = guesses([0.9, 0.5, 0.8, 0.3] * 2, 300, classes)
    levels = {"warning_level": 0.1, "drift_level": 0.005}
    found = alarms(detector_for({"kind": "lfr", **levels}, (), classes), **given, step=step)
    assert len(found) > 5
    assert [(a.row, a.row - a.recent + 1) for a in found] == list(
        twin(*given.values(), classes, **levels)
    )


@pytest.mark.parametrize("classes", [2, 5])
def test_it_finds_a_fall_in_accuracy(classes):
    for seed in range(10):
        given = guesses([0.9, 0.4], 1000, classes, seed)
        found = alarms(detector_for("lfr", (), classes), **given)
        assert any(1000 <= alarm.row < 1150 and not alarm.improved for alarm in found)


def test_it_sees_a_rare_class_fail_although_accuracy_stays():
    random = np.random.default_rng(1)
    labels = random.random(8000) < 0.05
    # Both halves have 5% errors: first spread over both classes, then all on the rare one.
    predictions = np.r_[labels[:4000] ^ (random.random(4000) < 0.05), np.zeros(4000)]
    given = {"labels": labels, "predictions": predictions}
    assert 4000 < alarms(detector_for("lfr"), **given)[0].row < 4300
    assert not alarms(detector_for("adwin"), **given)


@pytest.mark.parametrize("classes", [2, 10])
@pytest.mark.parametrize("accuracy", [0.55, 0.8, 0.99])
def test_false_alarms_keep_within_the_level(accuracy, classes):
    rows = 1_000_000 // classes
    found = alarms(detector_for("lfr", (), classes), **guesses([accuracy], rows, classes))
    # Each instance tests two rates on two sides.
    assert len(found) <= 4e-5 * rows
