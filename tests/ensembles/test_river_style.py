import doctest
import pickle

import numpy as np
import pandas as pd
import pytest
from river import (
    checks,
    datasets,
    drift,
    ensemble,
    evaluate,
    feature_extraction,
    forest,
    linear_model,
    metrics,
    preprocessing,
    tree,
)

import rhosweep
from rhosweep.errors import InputError
from rhosweep.learners.ensembles import classifiers
from tests.learners.made_up import drifting
from tests.peers.running import built, predictions, schema_of

CLASSES = {
    "DAE": {"base": "naive-bayes"},
    "AEE": {},
    "AWE": {"block": 50},
    "OzaBagADWIN": {"models": 2},
    "BlockEnsemble": {"trees": 2, "retraining": "never", "mode": "online", "warm_up": 250},
    "HoeffdingTree": {},
    "NaiveBayes": {},
    "KNN": {},
    "WithDetector": {"detector": "ddm", "min_replay": 9},
    "Majority": {},
    "NoChange": {},
}


@pytest.mark.parametrize("name", CLASSES)
def test_it_predicts_as_in_a_sweep_once_it_has_met_all_classes(name):
    features, labels = drifting([None] * 3, 3, 300)
    labels = pd.factorize(labels)[0].astype(np.int32)
    model, predicted = getattr(rhosweep, name)(seed=3, **CLASSES[name]), []
    assert model.predict_one({0: 1.0}) is None
    assert model.predict_many(features[:2]).tolist() == [None, None]
    for row, label in zip(features.tolist(), labels.tolist(), strict=True):
        predicted.append(model.predict_one(dict(enumerate(row))))
        model.learn_one(dict(enumerate(row)), label)
    learner = built({"kind": model.kind, **CLASSES[name]}, schema_of([None] * 3, 3), seed=3)
    met = np.argmax(labels == 2) + 1
    assert predicted[met:] == predictions(learner, features, labels)[met:].tolist()
    np.testing.assert_array_equal(model.events(), learner.events())


@pytest.mark.parametrize("name", ["NaiveBayes", "DAE"])
def test_it_passes_rivers_checks(name):
    checks.check_estimator(getattr(rhosweep, name)(seed=1))


def test_nothing_is_forgotten_however_late_a_feature_or_label_comes():
    model = rhosweep.NaiveBayes()
    model.learn_many(
        pd.DataFrame({"sky": ["clear"] * 500 + ["grey"] * 30_000}), [1] * 500 + [2] * 30_000
    )
    for step in range(3000):
        model.learn_one({"sky": "fog", "wind": step % 2 * 9 + step % 3}, 3 + step % 2)
    asked = [{"sky": "clear"}, {"sky": "grey"}, {"wind": 1}, {"wind": 10}]
    assert [*map(model.predict_one, asked)] == [1, 2, 3, 4]


def test_a_hundred_labels_come_back_as_given():
    model, codes = rhosweep.KNN(neighbours=1), np.arange(100)
    model.learn_many(codes[:, None], -codes)
    assert model.predict_many(codes[:, None]).tolist() == (-codes).tolist()
    assert model.predict_proba_one({0: 99}) == {-code: code == 99 for code in range(100)}


def test_single_models_take_weights_and_ensembles_refuse_them():
    rows = [({"a": 1}, "light", {"w": 1})] * 3 + [({"a": 1}, "heavy", {"w": 9})]
    one, many = rhosweep.NaiveBayes(), rhosweep.NaiveBayes()
    evaluate.progressive_val_score([(x, y, {**w}) for x, y, w in rows], one, metrics.Accuracy())
    many.learn_many(np.ones((4, 1)), ["light"] * 3 + ["heavy"], [1, 1, 1, 9])
    assert one.predict_proba_one({}) == many.predict_proba_one({})
    assert one.predict_proba_one({})["heavy"] == pytest.approx(0.75)
    with pytest.raises(InputError, match="DAE takes no weights"):
        rhosweep.DAE().learn_one({"a": 1}, 0, w=2)


def test_models_nest_as_objects_in_both_directions():
    def score(model):
        model = pickle.loads(pickle.dumps(model.clone()))
        return evaluate.progressive_val_score(datasets.Phishing(), model, metrics.Accuracy()).get()

    rivers = {"kind": "river:tree.HoeffdingTreeClassifier", "grace_period": 20}
    as_objects = tree.HoeffdingTreeClassifier(grace_period=20), drift.ADWIN(delta=0.5)
    assert score(rhosweep.DAE(1, base=as_objects[0], detector=as_objects[1])) == score(
        rhosweep.DAE(1, base=rivers, detector={"kind": "adwin", "delta": 0.5})
    )
    assert score(rhosweep.AWE(1, base=rhosweep.KNN(neighbours=1))) == score(
        rhosweep.AWE(1, base={"kind": "knn", "neighbours": 1})
    )
    assert score(ensemble.SRPClassifier(rhosweep.HoeffdingTree(), n_models=3, seed=1)) > 0.8
    binary = rhosweep.AEE(base=linear_model.LogisticRegression())
    with pytest.raises(InputError, match="tells two classes apart"):
        binary.learn_many(np.ones((3, 1)), list("abc"))


def test_frames_give_the_model_that_single_instances_give():
    features, labels = drifting([None, 20, None], rows=900)
    frame = pd.DataFrame(features, columns=["a", "b", "c"]).assign(
        b=lambda f: "v" + f["b"].astype(str)
    )
    frame.loc[:600, "c"], labels[850:860] = np.nan, 7
    one, many = (rhosweep.DAE(seed=1, detector={"kind": "lfr", "drift_level": 0.01}) for _ in "ab")
    many.learn_many(frame, labels)
    for x, label in zip(frame.to_dict("records"), labels.tolist(), strict=True):
        one.learn_one(x, label)
    pd.testing.assert_frame_equal(many.predict_proba_many(frame), one.predict_proba_many(frame))
    assert many.predict_many(frame[:9]).tolist() == [
        *map(one.predict_one, frame[:9].to_dict("records"))
    ]
    assert len(one.events()) > 0
    np.testing.assert_array_equal(many.events(), one.events())


def test_a_late_feature_level_and_label_are_learnt_without_losing_the_rest():
    model = rhosweep.NaiveBayes()
    for step in range(200):
        model.learn_one({"sky": ["clear", "grey"][step % 2]}, ["walk", "bus"][step % 2])
    for step in range(100):
        model.learn_one({"sky": f"storm {step % 20}", "wind": 9 + step % 3}, "home")
    asked = [{"sky": "clear"}, {"sky": "grey"}, {"sky": "storm 19"}]
    assert [*map(model.predict_one, asked)] == ["walk", "bus", "home"]
    assert sum(model.predict_proba_one({"sky": "unheard of"}).values()) == pytest.approx(1)


def test_a_column_of_categories_is_nominal_even_if_they_are_numbers():
    model = rhosweep.KNN(neighbours=np.int64(1))
    model.learn_many(pd.DataFrame({"route": [1, 100]}, dtype="category"), ["bus", "tram"])
    assert model.predict_one({"route": 2}) == "tram"  # Both are as far, so the newer counts.


def test_words_are_hashed_and_without_that_are_refused_with_advice():
    model = feature_extraction.BagOfWords() | rhosweep.DAE(1, word_columns=256, base="naive-bayes")
    for step in range(300):
        model.learn_one(f"{['awful', 'lovely'][step % 2]} phone number{step}", step % 2)
    assert (model.predict_one("a lovely day"), model.predict_one("just awful")) == (1, 0)
    counts = [{"good": 2}, {"bad": 1, "film": 3}, {"good": 1, "film": 1}]
    one, many = rhosweep.NaiveBayes(word_columns=8), rhosweep.NaiveBayes(word_columns=8)
    many.learn_many(pd.DataFrame(counts), [1, 0, 1])
    for x, label in zip(counts, [1, 0, 1], strict=True):
        one.learn_one(x, label)
    expected = [*map(one.predict_proba_one, counts)]
    assert many.predict_proba_many(pd.DataFrame(counts)).to_dict("records") == [
        *map(pytest.approx, expected)
    ]
    plain = rhosweep.KNN()
    with pytest.raises(InputError, match="set word_columns"):
        for step in range(300):
            plain.learn_one({f"word{step}": 1}, 0)


def test_bad_input_is_refused_and_changes_nothing():
    model = rhosweep.KNN(neighbours=1)
    model.learn_many(pd.DataFrame({"size": [1, 9]}), ["small", "large"])
    with pytest.raises(InputError, match="not a number"):
        model.learn_one({"size": "tiny"}, "other")
    with pytest.raises(InputError, match="label is missing"):
        model.learn_one({"size": 2}, None)
    with pytest.raises(InputError, match="a label is one number"):
        model.learn_one({"size": 2}, (["a"],))
    with pytest.raises(InputError, match="label is missing"):
        model.learn_many(pd.DataFrame({"size": [2, 3]}), ["large", None])
    with pytest.raises(InputError, match="not a number"):
        model.learn_many(pd.DataFrame({"size": [2, "tiny"]}), ["large", "small"])
    assert model.predict_proba_one({"size": 2}) == {"small": 1, "large": 0}
    with pytest.raises(InputError, match="Did you mean 'gamma'"):
        rhosweep.DAE(gama=0.1)


def test_the_docstring():
    assert doctest.testmod(classifiers) == (0, 3)


@pytest.mark.parametrize(
    ("detector", "table"),
    [
        (lambda: rhosweep.LinearFourRates(drift_level=0.01), {"kind": "lfr", "drift_level": 0.01}),
        (lambda: rhosweep.OCDD(boundary="svm"), {"kind": "ocdd", "boundary": "svm"}),
        (
            lambda: rhosweep.WindowForestDetector(threshold=1, trees=3),
            {"kind": "window-forest", "threshold": 1, "trees": 3},
        ),
        (lambda: drift.KSWIN(alpha=0.99), {"kind": "kswin", "alpha": 0.99}),
    ],
)
def test_a_detector_nests_as_an_object_and_gets_the_seed(detector, table):
    as_object, as_table = rhosweep.DAE(1, detector=detector()), rhosweep.DAE(1, detector=table)
    for model in (as_object, as_table):
        model.learn_many(*drifting([None] * 5, rows=1500, noise=0.3))
    assert as_object.events().tolist() == as_table.events().tolist() != []


def test_the_seed_reaches_into_a_nested_pipeline_and_spares_a_given_one():
    def shares(outer, inner):
        base = preprocessing.StandardScaler() | forest.ARFClassifier(2, seed=inner)
        model, (features, labels) = rhosweep.WithDetector(outer, base=base), drifting([None] * 5)
        model.learn_many(features[:100], labels[:100])
        return model.predict_proba_many(features[:20]).to_numpy().tolist()

    assert shares(1, None) == shares(1, None) != shares(2, None)
    assert shares(1, 5) == shares(2, 5)


def test_rivers_wrappers_clone_a_model_with_a_nested_one():
    wrapper = ensemble.BaggingClassifier(rhosweep.DAE(base=rhosweep.KNN(neighbours=3)), 2).clone()
    assert wrapper.model.settings["base"].settings == {"neighbours": 3}


def test_a_nested_model_cannot_say_how_features_are_read():
    with pytest.raises(InputError, match="nested model takes no nominal_attributes"):
        rhosweep.DAE(base=rhosweep.HoeffdingTree(nominal_attributes=["zip"]))


def test_a_label_that_the_learner_refuses_leaves_it_as_it_was():
    model, twin = (rhosweep.AEE(base=linear_model.LogisticRegression()) for _ in "ab")
    for one in (model, twin):
        one.learn_many(np.array([[1.0], [-1.0]] * 5), ["a", "b"] * 5)
    with pytest.raises(InputError, match="tells two classes apart"):
        model.learn_one({0: 1.0, "new": "text"}, "c")
    for one in (model, twin):
        one.learn_one({0: 2.0, "new": 3.0}, "a")
    assert model.predict_proba_one({0: 1.0}) == twin.predict_proba_one({0: 1.0})


@pytest.mark.parametrize("name", ["HoeffdingTree", "KNN"])
def test_an_interrupted_frame_leaves_no_feature_or_label_that_the_kernels_lack(name, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    model, twin = (getattr(rhosweep, name)() for _ in "ab")
    frame, labels = pd.DataFrame({"a": [1, 2, 3, 4], "b": [None, None, 1, 2]}), [0, 1, 2, 2]
    model.learn_many(frame[:2], labels[:2])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(model._learner, "learn", interrupt)
        model.learn_many(frame, labels)
    assert list(model.predict_proba_one({"a": 1, "b": 1})) == [0, 1]
    for x in frame[2:].to_dict("records"):
        model.learn_one(x, 2)
    twin.learn_many(frame, labels)
    pd.testing.assert_frame_equal(model.predict_proba_many(frame), twin.predict_proba_many(frame))


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("learn_one", ({"a": 1}, 0, None), "a weight must be a number"),
        ("learn_many", ([[1], [2]], [0, 1], [1, "heavy"]), "a weight must be a number"),
        ("learn_many", ({"a": 1}, [0]), "X should be a table"),
        ("learn_many", ([[1], [2]], {0, 1}), "a set has no order"),
    ],
)
def test_arguments_of_the_wrong_type_are_named(method, arguments, message):
    with pytest.raises(InputError, match=message):
        getattr(rhosweep.KNN(), method)(*arguments)
