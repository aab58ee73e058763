import pickle

import numpy as np
import pytest

from rhosweep import OCDD, InputError, LinearFourRates, WindowForestDetector, WithDetector
from tests.detectors.running import alarms, detector_for, guesses
from tests.learners.made_up import drifting


def alarm_rows(detector, arguments):
    """The detector is saved and loaded on the way."""
    rows = []
    for row, given in enumerate(arguments):
        detector = pickle.loads(pickle.dumps(detector)) if row == 333 else detector
        detector.update(*given)
        rows += [row] * detector.drift_detected
    return rows


def as_dicts(features):
    return [dict(zip("abc", row, strict=True)) for row in features.tolist()]


@pytest.mark.parametrize("classes", [2, 3])
def test_four_rates_one_by_one_on_arrays_and_in_a_sweep_agree(classes):
    given = guesses([0.9, 0.4, 0.9], 400, classes)
    in_sweep = alarms(detector_for({"kind": "lfr", "drift_level": 1e-3}, (), classes), **given)
    labels, predictions = (np.array(["up", "down", "flat"])[part] for part in given.values())
    # A model that has learnt nothing predicts None.
    labels, predictions = ["up", *labels], [None, *predictions]
    expected = [alarm.row + 1 for alarm in in_sweep]
    detector = LinearFourRates(classes, drift_level=1e-3)
    assert alarm_rows(detector.clone(), zip(labels, predictions, strict=True)) == expected != []
    assert detector.clone().update_many(labels, predictions).tolist() == expected
    before = expected[0]
    detector.update_many(labels[:before], predictions[:before])
    assert (detector.warning_detected, detector.drift_detected) == (True, False)
    detector.update_many(labels[before : before + 1], predictions[before : before + 1])
    assert (detector.warning_detected, detector.drift_detected) == (False, True)


def test_the_window_detectors_alarm_as_in_a_sweep():
    levels = [None, None, None]
    features, labels = drifting(levels, rows=1200, missing=0.02)
    features[600:, 1] += 10
    features[0] = 0
    dicts = as_dicts(features)
    forest, ocdd = (
        [alarm.row for alarm in alarms(detector_for(kind, levels), features, labels)]
        for kind in ("window-forest", "ocdd")
    )
    assert (
        alarm_rows(WindowForestDetector(1).clone(), zip(dicts, labels, strict=True)) == forest != []
    )
    assert alarm_rows(OCDD().clone(), zip(dicts, strict=True)) == ocdd != []


def test_features_may_come_late_and_be_text():
    random = np.random.default_rng(1)
    dicts = [{} if row < 150 else {"sky": random.choice(["sun", "rain"])} for row in range(1200)]
    labels = [(x.get("sky") == "sun") == (row < 800) for row, x in enumerate(dicts)]
    assert 800 <= alarm_rows(WindowForestDetector(1), zip(dicts, labels, strict=True))[-1] < 950
    dicts = [{"sky": "sun" if row < 300 else "snow"} for row in range(600)]
    dicts = [x | ({"late": 1.0} if row > 150 else {}) for row, x in enumerate(dicts)]
    assert alarm_rows(OCDD(), zip(dicts, strict=True)) == [330]


@pytest.mark.parametrize("base", ["naive-bayes", "river:tree.HoeffdingTreeClassifier"])
def test_the_wrapper_follows_a_new_rule(base):
    features, labels = drifting([None] * 3, rows=1200)
    model, right = WithDetector(seed=1, base=base, detector="lfr").clone(), []
    for x, y in zip(as_dicts(features), np.array(["no", "yes"])[labels], strict=True):
        right.append(model.predict_one(x) == y)
        model.learn_one(x, y)
    assert 600 <= model.events()["index"][0] < 650
    assert np.mean(right[700:]) > 0.8


def test_bad_input_is_named():
    with pytest.raises(InputError, match="'c' makes over 2 different labels: set `classes`"):
        LinearFourRates().update_many(list("abc"), list("abc"))
    with pytest.raises(InputError, match="2 predictions for 3 labels"):
        LinearFourRates().update_many([0, 1, 0], [0, 1])
    with pytest.raises(InputError, match="a label is missing"):
        WindowForestDetector().update({"a": 1}, None)
    with pytest.raises(InputError, match="Did you mean 'window'"):
        OCDD(windows=50)
    with pytest.raises(InputError, match="nominal_attributes: should be a valid list"):
        OCDD(nominal_attributes="route")
    with pytest.raises(InputError, match="seed: should be a valid integer"):
        WindowForestDetector(seed="one")
    for refused in (
        lambda: LinearFourRates().update([1], 1),
        lambda: LinearFourRates().update(1, np.array([0.3, 0.7])),
        lambda: LinearFourRates().update_many([[1], [0]], [1, 0]),
        lambda: WindowForestDetector().update({"a": 1}, [1]),
    ):
        with pytest.raises(InputError, match="a label is one number, text or tuple"):
            refused()


def test_numpys_scalars_and_columns_are_taken():
    labels, predictions = guesses([0.9, 0.4], 400, 2).values()
    expected = LinearFourRates(grace_period=40).update_many(labels, predictions).tolist()
    detector = LinearFourRates(grace_period=np.int64(40))
    assert detector.update_many(labels[:, None], predictions[:, None]).tolist() == expected != []
    dicts = [{"sky": "sun" if row < 300 else "snow"} for row in range(400)]
    assert alarm_rows(OCDD(window=np.int64(50)), zip(dicts, strict=True)) == [315]
    model = WithDetector(detector={"kind": "window-forest", "window": np.int64(50)})
    assert model.predict_one({}) is None
