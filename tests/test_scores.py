import doctest
import pickle
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from rhosweep.jobs import scores as scores_module
from rhosweep.jobs.scores import Scorer


def noisy_run(instances, classes, seed=0):
    random = np.random.default_rng(seed)
    labels = random.integers(classes, size=instances, dtype=np.int32)
    guesses = random.integers(-1, classes, size=instances, dtype=np.int32)
    return labels, np.where(random.random(instances) < 0.6, labels, guesses)


def scored(labels, predictions, classes, window, chunk=10**9):
    scorer = Scorer(classes, window)
    for start in range(0, len(labels), chunk):
        scorer.update(labels[start : start + chunk], predictions[start : start + chunk])
    return scorer


def slow_scores(labels, predictions, previous):
    pairs = list(zip(labels, predictions, strict=True))
    count = len(pairs)
    accuracy = sum(label == guess for label, guess in pairs) / count
    occurring = (set(labels) | set(predictions)) - {-1}
    hits = {c: pairs.count((c, c)) for c in occurring}
    precision = {c: hits[c] / max(1, predictions.count(c)) for c in occurring}
    recall = {c: hits[c] / max(1, labels.count(c)) for c in occurring}
    f1 = [2 / (1 / precision[c] + 1 / recall[c]) if hits[c] else 0 for c in occurring]
    chance = sum(labels.count(c) * predictions.count(c) for c in occurring) / count**2
    no_change = sum(a == b for a, b in zip(labels, [previous, *labels], strict=False)) / count
    shares = {
        "accuracy": accuracy,
        "kappa": (accuracy - chance) / (1 - chance) if chance < 1 else np.nan,
        "kappa_temporal": (accuracy - no_change) / (1 - no_change) if no_change < 1 else np.nan,
        "balanced_accuracy": np.mean([recall[c] for c in set(labels)]),
        "precision": np.mean(list(precision.values())),
        "recall": np.mean(list(recall.values())),
        "f1": np.mean(f1),
    }
    return {name: 100 * share for name, share in shares.items()}


@pytest.mark.parametrize(("instances", "classes"), [(70_003, 2), (5000, 10), (60, 50)])
def test_scores_are_those_of_scikit_learn(instances, classes):
    labels, predictions = noisy_run(instances, classes)
    occurring = np.union1d(labels, predictions[predictions >= 0])
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        labels, predictions, labels=occurring, average="macro", zero_division=0
    )
    with warnings.catch_warnings(action="ignore"):
        expected = {
            "accuracy": metrics.accuracy_score(labels, predictions),
            "kappa": metrics.cohen_kappa_score(labels, predictions),
            "balanced_accuracy": metrics.balanced_accuracy_score(labels, predictions),
            "precision": precision,
            "recall": recall,
            "f1": f1,
            "last_accuracy": metrics.accuracy_score(labels[-1000:], predictions[-1000:]),
        }
    scores = scored(labels, predictions, classes, 1000).scores()
    assert {name: scores[name] / 100 for name in expected} == pytest.approx(expected)


@given(
    pairs=st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 3)), min_size=1, max_size=60),
    window=st.integers(1, 25),
    chunk=st.integers(1, 40),
)
def test_scores_curves_and_bits_equal_a_slow_twin(pairs, window, chunk):
    labels, predictions = map(list, zip(*pairs, strict=True))
    scorer = scored(np.array(labels), np.array(predictions), 4, window, chunk)

    whole = slow_scores(labels, predictions, previous=0)
    whole["last_accuracy"] = whole["accuracy"]
    assert scorer.scores() == pytest.approx(whole, nan_ok=True)

    curves = scorer.curves()
    starts = range(0, len(labels), window)
    assert curves.pop("instances").tolist() == [min(s + window, len(labels)) for s in starts]
    for index, start in enumerate(starts):
        part = slice(start, start + window)
        expected = slow_scores(labels[part], predictions[part], [0, *labels][start])
        found = {name: curve[index] for name, curve in curves.items()}
        assert found == pytest.approx(expected, nan_ok=True)

    bits = np.unpackbits(scorer.correct_bits(), count=len(labels))
    assert bits.tolist() == [label == guess for label, guess in pairs]


@pytest.mark.parametrize("window", [7, 1000, 50_000])
def test_chunking_and_pickling_change_no_bit(window):
    labels, predictions = noisy_run(100_003, 5)
    whole = scored(labels, predictions, 5, window)
    resumed = pickle.loads(pickle.dumps(scored(labels[:4321], predictions[:4321], 5, window, 13)))
    resumed.curves(), resumed.correct_bits()
    resumed.update(labels[4321:], predictions[4321:])
    assert resumed.scores() == whole.scores()
    np.testing.assert_equal(resumed.curves(), whole.curves())
    np.testing.assert_equal(resumed.correct_bits(), whole.correct_bits())


def test_state_is_linear_in_classes():
    classes = 50_000
    scorer = scored(*noisy_run(5000, classes), classes, 1000)
    assert len(pickle.dumps(scorer)) < 100 * classes


def test_no_instances_give_no_scores():
    scorer = Scorer(2, 10)
    scorer.update(np.empty(0, np.int32), np.empty(0, np.int32))
    assert np.isnan(list(scorer.scores().values())).all()
    assert {len(curve) for curve in scorer.curves().values()} == {0}


@pytest.mark.parametrize(
    ("predictions", "fault"),
    [
        ([0, 2], "2"),
        ([0, -2], "-2"),
        ([0], r"an array of shape \(1,\)"),
        (None, "None"),
        ([0.5, 1], "float64 values such as 0.5"),
        (["up", "down"], ".* such as 'up'"),
    ],
)
def test_impossible_predictions_are_refused(predictions, fault):
    with pytest.raises(ValueError, match=f"class index from 0 to 1.*, not {fault}$"):
        Scorer(2, 10).update(np.array([0, 1]), predictions)


def test_the_docstring_example():
    assert doctest.testmod(scores_module) == (0, 3)
