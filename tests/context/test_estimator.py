import numpy as np
import pytest
from scipy import stats
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OutputCodeClassifier
from sklearn.pipeline import make_pipeline

from rhosweep import InputError, TextMonitor, context, context_experiments
from rhosweep.analysis.context import classifiers
from rhosweep.analysis.context.regression import Line, Reading
from tests.context.made_up import reviews

TRAIN, OTHER = reviews(400), reviews(400, 1, seed=1)
HOME, AWAY = reviews(400, seed=2), reviews(400, 1, seed=3)


@pytest.fixture(autouse=True)
def small_forest(monkeypatch):
    forest = classifiers.BUILT_IN["random-forest"]().set_params(n_estimators=8)
    monkeypatch.setitem(classifiers.BUILT_IN, "random-forest", lambda: forest)


def pipeline():
    return make_pipeline(CountVectorizer(), LogisticRegression())


def test_the_line_is_scipys():
    x, y = np.random.default_rng(0).random((2, 12))
    line = Line([Reading(a, 0.7, 100 * b) for a, b in zip(x, y, strict=True)], "both")
    theirs = stats.linregress(x, 100 * y)
    expected = theirs.intercept + 0.3 * theirs.slope
    assert line.predict([Reading(0.3, 0.9)])[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("classifier", "estimator"),
    [*((name, None) for name in classifiers.BUILT_IN), (pipeline(), "similarity")],
)
def test_a_fall_is_estimated_and_flagged_without_labels(classifier, estimator):
    labelled = [OTHER, reviews(400, 1, domain=2)]
    options = {"calibrate": labelled, "classifier": classifier, "estimator": estimator}
    home, away, unlabelled = context(TRAIN, HOME, AWAY, AWAY[0], **options)
    assert (home.warning, away.warning) == (False, True)
    assert home.measured_accuracy - away.measured_accuracy > 15
    for one in (home, away):
        low, high = one.interval
        assert low < one.measured_accuracy < high < low + 25
    assert (unlabelled.interval, unlabelled.measured_accuracy) == (away.interval, None)


def test_the_interval_covers_fresh_batches_and_widens_for_small_ones():
    monitor = TextMonitor(TRAIN).calibrate(OTHER)
    found = [monitor.check(reviews(100, k / 39, seed=10 + k)) for k in range(40)]
    assert sum(one.interval[0] <= one.measured_accuracy <= one.interval[1] for one in found) >= 36
    large = monitor.check(reviews(1000, 0.5, seed=9))
    assert np.ptp(large.interval) < np.ptp(found[20].interval)


def test_texts_unlike_any_calibrated_are_flagged_whatever_the_estimate():
    (found,) = context(TRAIN, AWAY, calibrate=[HOME], estimator="mean")
    assert found.estimated_accuracy > found.reference_accuracy - 5
    assert (found.extrapolated, found.warning) == (True, True)


def test_a_fitted_model_is_judged_as_it_is():
    model = pipeline().fit(TRAIN[0][:30], [label == "good" for label in TRAIN[1][:30]])
    renamed = {True: "good", False: "bad"}
    (found,) = context(TRAIN, HOME, calibrate=[OTHER], classifier=model, classes=renamed)
    expected = model.score(HOME[0], [label == "good" for label in HOME[1]])
    assert found.measured_accuracy == pytest.approx(100 * expected)


def test_a_classifier_with_no_confidence_is_estimated_from_similarity():
    model = make_pipeline(
        CountVectorizer(), OutputCodeClassifier(LogisticRegression(), code_size=3)
    )
    found = context(TRAIN, AWAY, calibrate=[OTHER], classifier=model)
    assert (found.monitor.estimator.method, found[0].confidence) == ("similarity", None)
    with pytest.raises(InputError, match="neither predict_proba"):
        context(TRAIN, AWAY, calibrate=[OTHER], classifier=model, estimator="confidence")


def test_training_texts_do_not_leak_into_the_calibration():
    leaky = (OTHER[0] + TRAIN[0], OTHER[1] + TRAIN[1])
    clean, found = (context(TRAIN, AWAY, calibrate=[other]) for other in (OTHER, leaky))
    assert found == clean
    assert "left 400 training texts out" in found.monitor.notes[0]


def test_training_texts_among_the_new_ones_do_not_hide_a_fall():
    padded = (TRAIN[0] * 3 + AWAY[0], TRAIN[1] * 3 + AWAY[1])
    clean, mixed, own = found = context(TRAIN, AWAY, padded, TRAIN, calibrate=[OTHER])
    assert (mixed.warning, mixed.measured_accuracy) == (True, clean.measured_accuracy)
    assert mixed.interval == pytest.approx(clean.interval)
    assert (own.similarity, own.estimated_accuracy) == (1, None)
    assert "new texts 2: left 1,200 training texts out of the accuracy." in found.monitor.notes


def test_the_opening_window_is_no_overlap():
    found = context((TRAIN[0] + AWAY[0], TRAIN[1] + AWAY[1]), window=400, calibrate=[OTHER])
    assert (found[0].warning, found.monitor.notes) == (True, [])


def test_an_estimate_of_calibration_texts_is_pointed_out():
    (note,) = context(TRAIN, OTHER, calibrate=[OTHER]).monitor.notes
    assert "shares 400 texts with the calibration" in note


def test_a_repeated_calibration_file_cannot_narrow_the_interval():
    with pytest.raises(InputError, match="not in an earlier calibration file, not 0"):
        context(TRAIN, AWAY, calibrate=(OTHER, OTHER))


def test_calibrate_takes_one_pair_of_texts_and_labels():
    assert context(TRAIN, AWAY, calibrate=OTHER) == context(TRAIN, AWAY, calibrate=[OTHER])


def test_options_that_would_do_nothing_are_refused():
    with pytest.raises(InputError, match="take no classifier"):
        context_experiments(TRAIN, OTHER, AWAY, classifier="linear-svm")
    with pytest.raises(InputError, match="column to order by"):
        context(TRAIN, AWAY, window=100, order_by="time")


def test_repeated_texts_do_not_inflate_the_reference():
    texts, labels = TRAIN[0][:100], list(np.random.default_rng(0).choice(["bad", "good"], 100))
    monitor = TextMonitor((texts * 5, labels * 5), classifier="random-forest").calibrate(OTHER)
    assert monitor.estimator.reference < 65


@pytest.mark.parametrize(
    ("train", "other", "options", "cause"),
    [
        (TRAIN[0], OTHER, {}, "calibration needs labels"),
        (TRAIN, OTHER[0], {}, "calibration needs labels"),
        (TRAIN, TRAIN, {}, "not among the training ones, not 0"),
        ((TRAIN[0], ["good"] * 400), OTHER, {}, "two classes"),
        (TRAIN, (OTHER[0], [0, 1] * 200), {}, "lacks: 0, 1, against bad, good"),
        (TRAIN, OTHER, {"classifier": "naive"}, "Did you mean 'naive-bayes'"),
        (TRAIN, OTHER, {"classifier": LogisticRegression()}, "must take raw texts"),
    ],
)
def test_a_calibration_that_cannot_work_says_why(train, other, options, cause):
    with pytest.raises(InputError, match=cause):
        context(train, HOME, calibrate=[other], **options)


def test_the_experiments_find_a_planted_relation():
    others = (reviews(250, 1, domain=domain) for domain in (1, 2))
    found = context_experiments(reviews(500), *others, repeats=1)
    growing = found.growing[found.growing["classifier"] == "naive-bayes"]
    assert growing["share"].tolist() == [0, 0.2, 0.4, 0.6, 0.8]
    assert np.corrcoef(growing["similarity"], growing["accuracy"])[0, 1] > 0.7
    errors = found.mixes.assign(error=found.mixes["error"] ** 2).groupby("estimator")["error"]
    assert errors.mean()["confidence"] < errors.mean()["mean"]
    assert errors.size()["similarity"] == 3 * 14
    assert found.tables()[1].rows[-1][-1].text == "–"  # An SVM gives no probabilities.


def test_real_reviews_of_another_domain_are_less_similar_and_flagged(real_data):
    names = ("electronics", "kitchen", "books", "dvd")
    train, kitchen, books, dvd = (real_data / f"multi-domain-sentiment/{n}.csv.gz" for n in names)
    near, far = context(train, kitchen, books, calibrate=dvd)
    assert near.similarity > far.similarity
    assert (far.new_words[0], far.warning) == ("book", True)
    assert far.interval[0] < far.measured_accuracy < far.interval[1]
