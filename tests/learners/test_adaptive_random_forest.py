import collections
import doctest
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from river import checks, datasets, evaluate, feature_extraction, metrics, preprocessing
from river.forest import ARFClassifier
from scipy import sparse

from rhosweep import AdaptiveRandomForest, InputError
from rhosweep.learners import adaptive_random_forest
from tests.learners.made_up import drifting, forest_for


def examples(levels=(None, 3, None), classes=2, **options):
    """Nominal values and labels are text."""
    features, labels = drifting(levels, classes, **options)
    rows = [
        {
            name: value if count is None or math.isnan(value) else f"v{value:g}"
            for name, value, count in zip("abcdef", row, levels, strict=False)
        }
        for row in features.tolist()
    ]
    return rows, [f"c{label}" for label in labels]


def progressive(model, rows, labels):
    shares = []
    for x, y in zip(rows, labels, strict=True):
        shares.append(model.predict_proba_one(x))
        model.learn_one(x, y)
    return shares


def late_accuracy(model, rows, labels, last=500):
    shares = progressive(model, rows, labels)[-last:]
    return np.mean([max(p, key=p.get) == y for p, y in zip(shares, labels[-last:], strict=True)])


@pytest.mark.parametrize("settings", [{}, {"threads": 2, "absent": "zero", "subspace": "sqrt"}])
def test_it_passes_all_of_rivers_checks(settings):
    model = AdaptiveRandomForest(**settings)
    assert model._unit_test_skips() == set()
    names = {check.__name__ for check in checks.yield_checks(model)}
    assert {"check_learn_many_matches_learn_one", "check_seeding_is_idempotent"} <= names
    checks.check_estimator(model)


def test_the_docstring():
    assert doctest.testmod(adaptive_random_forest) == (0, 3)


def test_it_votes_exactly_as_the_sweeps_forest():
    features, labels = drifting([None] * 4, classes=3, rows=3000)
    labels[:3] = 0, 1, 2  # Classes are numbered as they come.
    votes = forest_for([None] * 4, classes=3, seed=5).votes(features, labels)[3:]
    votes[~votes.any(axis=1)] = 1
    rows = [dict(enumerate(row)) for row in features.tolist()]
    shares = progressive(AdaptiveRandomForest(seed=5), rows, labels.tolist())[3:]
    assert [list(p.values()) for p in shares] == (votes / votes.sum(axis=1, keepdims=True)).tolist()


def test_it_works_in_a_pipeline_and_in_progressive_validation():
    model = preprocessing.StandardScaler() | AdaptiveRandomForest(seed=1)
    scores = metrics.Accuracy() + metrics.ROCAUC()
    accuracy, area = evaluate.progressive_val_score(datasets.Phishing(), model, scores).get()
    assert accuracy > 0.88
    assert area > 0.93


def test_a_pipeline_takes_frames():
    rows, labels = zip(*datasets.Phishing(), strict=True)
    frame, model = pd.DataFrame(rows), preprocessing.StandardScaler() | AdaptiveRandomForest(seed=1)
    model.learn_many(frame[:1000], pd.Series(labels[:1000]))
    predicted = model.predict_many(frame[1000:])
    assert predicted.index.equals(frame.index[1000:])
    assert np.mean(predicted == list(labels[1000:])) > 0.85


def test_odd_codes_and_a_late_third_class_come_back_as_given():
    model = AdaptiveRandomForest(seed=1, nominal_attributes=["code"])
    meaning = {-3: -3, 51: ("a", "pair"), 77: "late"}
    assert (model.predict_one({"code": 77}), model.predict_proba_one({})) == (None, {})
    for row in range(1000):
        code = (-3, 51)[row % 2]
        model.learn_one({"code": code}, meaning[code])
    assert model.predict_proba_one({"code": 77}).keys() == {-3, ("a", "pair")}
    for row in range(300):
        code = (77, -3, 51)[row % 3]
        model.learn_one({"code": code}, meaning[code])
    assert {code: model.predict_one({"code": code}) for code in meaning} == meaning
    assert model.predict_many(pd.DataFrame({"code": list(meaning)})).tolist() == [*meaning.values()]


def test_it_moves_on_to_a_feature_that_replaces_another():
    values = np.random.default_rng(1).random(4000).tolist()
    rows = [{"old" if row < 2000 else "new": value} for row, value in enumerate(values)]
    assert late_accuracy(AdaptiveRandomForest(seed=1), rows, [v > 0.5 for v in values]) > 0.95


def test_useless_columns_do_no_harm():
    rows, labels = examples(noise=0)
    for place, x in enumerate(rows):
        x |= {"none": None, "same": 1, "huge": 1e12 + place % 2, "inf": (-1) ** place * math.inf}
    assert late_accuracy(AdaptiveRandomForest(seed=1), rows, labels) > 0.85


def test_absent_words_can_count_as_zero():
    random = np.random.default_rng(1)
    texts = [
        " ".join(random.choice(["good", "bad", "film", "plot", "cast"], 2)) for _ in range(1500)
    ]
    labels = ["good" in text for text in texts]
    model = feature_extraction.BagOfWords() | AdaptiveRandomForest(seed=1, absent="zero")
    assert late_accuracy(model, texts, labels) > 0.98


def test_a_defaultdict_is_left_as_it_was():
    model, x = AdaptiveRandomForest(), collections.defaultdict(float, b=1.0)
    model.learn_one({"a": 1.0}, True)
    model.learn_one(x, False)
    assert x == {"b": 1.0}


@given(st.integers(0, 1000), st.sampled_from([0, 0.1, 0.9]), st.integers(1, 400))
def test_frames_give_what_dicts_give(seed, missing, step):
    rows, labels = examples(classes=3, rows=400, seed=seed, missing=missing)
    for x in rows[:150]:
        x["a"] = math.nan
    weights = np.random.default_rng(seed).choice([0, 0.5, 1, 3], len(rows))
    one, many = AdaptiveRandomForest(3, seed=seed), AdaptiveRandomForest(3, seed=seed)
    for x, y, w in zip(rows, labels, weights, strict=True):
        one.learn_one(x, y, w=w)
    frame = pd.DataFrame(rows)
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        many.learn_many(frame[part], labels[part], weights[part])
    expected = [one.predict_proba_one(x) for x in rows]
    assert many.predict_proba_many(frame).to_dict("records") == expected
    assert many.predict_many(frame).tolist() == [one.predict_one(x) for x in rows]


def test_arrays_categories_and_empty_frames_are_taken():
    model = AdaptiveRandomForest(seed=1)
    assert model.predict_many(np.zeros((2, 1))).tolist() == [None, None]
    model.learn_many(pd.DataFrame(), [])
    codes = np.arange(600) % 3
    model.learn_many(pd.DataFrame({0: pd.Categorical(codes)}), codes == 1)
    assert model.predict_many(np.array([[0], [1], [2]])).tolist() == [False, True, False]
    assert model.predict_many(pd.DataFrame()).empty


def test_sparse_matrices_columns_of_labels_and_numpys_scalars_are_taken():
    features, labels = drifting([None] * 3, rows=500)
    plain = AdaptiveRandomForest(3, 2, seed=1)
    plain.learn_many(features, labels)
    for X, y in ((sparse.csr_array(features), labels[:, None]), (features, pd.DataFrame(labels))):
        model = AdaptiveRandomForest(*np.array([3, 2]), seed=np.int64(1), thresholds=np.int32(10))
        model.learn_many(X, y)
        assert model.predict_proba_many(X).equals(plain.predict_proba_many(features))


def test_decimals_are_levels_where_that_is_asked_for():
    versions = ["1.5", "2.5"] * 100
    listed, typed = AdaptiveRandomForest(nominal_attributes=["v"]), AdaptiveRandomForest()
    progressive(listed, [{"v": version} for version in [*versions, 0.5]], [*versions, "1.5"])
    typed.learn_many(pd.DataFrame({"v": pd.Categorical(versions)}), versions)
    typed.learn_one({"v": "3.5"}, "1.5")
    assert listed.predict_one({"v": "2.5"}) == typed.predict_one({"v": "2.5"}) == "2.5"


def test_threads_change_no_prediction():
    rows, labels = examples(rows=6000)
    frame, shares = pd.DataFrame(rows), []
    for threads in (1, 2, 7):
        model = AdaptiveRandomForest(seed=1, threads=threads)
        model.learn_many(frame, labels)
        shares.append(model.predict_proba_many(frame))
    assert shares[0].equals(shares[1])
    assert shares[0].equals(shares[2])


def test_predicting_and_saving_change_nothing_later():
    rows, labels = examples()
    plain, disturbed = AdaptiveRandomForest(seed=1), AdaptiveRandomForest(seed=1)
    expected = progressive(plain, rows, labels)[900:]
    progressive(disturbed, rows[:900], labels[:900])
    disturbed.predict_one({"a": 1e30, "b": "unheard of", "z": 1})
    disturbed.predict_many(pd.DataFrame({"b": ["new"] * 100, "y": 2}))
    for copy in (pickle.loads(pickle.dumps(disturbed)), disturbed.clone(include_attributes=True)):
        assert progressive(copy, rows[900:], labels[900:]) == expected


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.learn_one({"a": "high", "new": 1}, "other"), "'a' has the value 'high'"),
        (lambda m: m.predict_one({"a": "high"}), "'a' has the value 'high'"),
        (lambda m: m.learn_one({"when": pd.Timestamp(0)}, "c0"), "not a number"),
        (lambda m: m.learn_one({"new": "0.25"}, "c0"), "'0.25', which is a number written as text"),
        (lambda m: m.learn_one({"b": 0.25, "new": 1}, "c0"), "began with the text 'v"),
        (lambda m: m.learn_one(np.ones(3), "c0"), "dict of features, not a ndarray"),
        (lambda m: m.predict_one("a text"), "dict of features, not a str"),
        (lambda m: m.learn_one({"a": 1}, {"c0": True}), "a label is one"),
        (lambda m: m.learn_many(pd.DataFrame({"n": ["1.5"]}), ["p"]), "written as text"),
        (lambda m: m.learn_many(pd.DataFrame({"n": ["?", 1.5]}), ["p", "q"]), r"text '\?'"),
        (lambda m: m.learn_many(pd.DataFrame({"b": [1.5]}), ["p"]), "now has the number 1.5"),
        (lambda m: m.learn_many(pd.DataFrame({"n": [[1]]}), ["p"]), "not a number"),
        (lambda m: m.learn_many(np.ones((2, 1)), np.ones((2, 2))), "one label a row"),
        (lambda m: m.learn_one({"new": 1}, None), "label is missing"),
        (lambda m: m.learn_one({"a": 1}, "c0", w=-1), "weight"),
        (lambda m: m.learn_one({"a": 1}, "c0", w=math.nan), "weight"),
        (lambda m: m.learn_many(pd.DataFrame({"n": [1, "x"]}), ["p", "q"]), "'n' has the value"),
        (lambda m: m.learn_many(pd.DataFrame({"n": [1, 2]}), ["p", None]), "label is missing"),
        (lambda m: m.learn_many(pd.DataFrame({"n": [1, 2]}), ["p"]), "2 rows"),
        (lambda m: m.learn_many(pd.DataFrame([[1, 2]], columns=["n", "n"]), ["p"]), "two columns"),
        (lambda m: m.learn_many(np.zeros((20_000, 1)), range(20_000)), "different labels"),
    ],
)
def test_bad_input_is_named_and_leaves_the_forest_as_it_was(call, message):
    rows, labels = examples(rows=200)
    model, spared = AdaptiveRandomForest(seed=1), AdaptiveRandomForest(seed=1)
    assert progressive(model, rows, labels) == progressive(spared, rows, labels)
    with pytest.raises(InputError, match=message):
        call(model)
    assert progressive(model, rows, labels) == progressive(spared, rows, labels)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lambda_value": 0}, "lambda: should be greater than 0"),
        ({"n_models": 3}, "river's 'n_models' is set by 'trees'"),
        ({"grace": 3}, "unknown key 'grace'"),
        ({"threads": 0}, "threads"),
        ({"nominal_attributes": "colour"}, "nominal_attributes"),
    ],
)
def test_bad_parameters_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        AdaptiveRandomForest(**settings)


def test_it_keeps_up_with_river_when_half_of_the_values_are_absent():
    random = np.random.default_rng(1)
    rows = [
        ({k: v for k, v in x.items() if random.random() < 0.5}, y) for x, y in datasets.Phishing()
    ]
    ours, theirs = (
        evaluate.progressive_val_score(rows, model, metrics.Accuracy()).get()
        for model in (AdaptiveRandomForest(seed=1), ARFClassifier(seed=1))
    )
    assert ours > theirs - 0.03
