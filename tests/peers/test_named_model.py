import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.linear_model import SGDClassifier

import rhosweep
from rhosweep.errors import InputError
from rhosweep.learners.baselines import MajoritySettings
from rhosweep.learners.registry import parse_learner
from tests.learners.made_up import drifting
from tests.peers.running import built, predictions, schema_of

RECORDER = {"kind": "tests.peers.models:Recorder"}
TREE = {"kind": "river:tree.HoeffdingTreeClassifier"}
FEATURES = np.array([[0.5, 1], [np.nan, np.nan], [np.inf, 0]])
LABELS = np.array([1, 0, 1], np.int32)


@pytest.mark.parametrize(
    ("nominal", "expected"),
    [
        ("auto", [{"f0": 0.5, "f1": "v1"}, {}, {"f1": "v0"}]),
        ("codes", [{"f0": 0.5, "f1": 1}, {}, {"f1": 0}]),
        (
            "one-hot",
            [
                {"f0": 0.5, "f1=v0": 0, "f1=v1": 1},
                {"f1=v0": 0, "f1=v1": 0},
                {"f1=v0": 1, "f1=v1": 0},
            ],
        ),
    ],
)
def test_a_model_is_asked_and_then_told(nominal, expected):
    learner = built(RECORDER | {"nominal": nominal}, schema_of([None, 2]))
    assert predictions(learner, FEATURES, LABELS).tolist() == [0, 0, 0]
    assert learner.model.calls[::2] == [(x,) for x in expected]
    assert learner.model.calls[1::2] == list(zip(expected, [True, False, True], strict=True))


def test_an_answer_that_is_no_label_fails_the_run():
    with pytest.raises(InputError, match="must return a label"):
        predictions(built(RECORDER | {"answer": "yes"}, schema_of([None, 2])), FEATURES, LABELS)


def test_each_part_gets_its_own_seed_unless_given_one():
    parts = [RECORDER, RECORDER, RECORDER | {"seed": 99}]
    model = built(RECORDER | {"inner": parts}, schema_of([None]), seed=5).model
    first, second, given = (part.seed for part in model.inner)
    assert (model.seed, given) == (5, 99)
    assert len({5, first, second}) == 3


@pytest.mark.parametrize(("nominal", "engine"), [("auto", "python"), ("codes", "rust")])
def test_rivers_trees_are_told_the_nominal_features_and_counted(nominal, engine):
    table = {"kind": "river:ensemble.BaggingClassifier", "model": TREE, "nominal": nominal}
    learner = built(table, schema_of([None, 3]))
    predictions(learner, *drifting([None, 3], rows=50))
    assert learner.model[0].nominal_attributes == (["f1"] if engine == "python" else None)
    counters = learner.counters()
    assert counters[f"{engine}_trees"] == counters["rust_trees"] + counters["python_trees"] >= 10


def test_a_function_can_make_a_pipeline():
    features, labels = drifting([None, None], rows=2000, noise=0)
    learner = built({"kind": "tests.peers.models:scaled_regression"}, schema_of([None, None]))
    assert np.mean(predictions(learner, features, labels)[:1000] == labels[:1000]) > 0.9


def test_a_model_with_partial_fit_is_tested_and_trained_on_one_hot_rows_with_gaps_filled():
    features, labels = drifting([None, 3], 3, 200, missing=0.1)
    table = {"kind": "sklearn.linear_model:SGDClassifier", "alpha": 0.01}
    predicted = predictions(built(table, schema_of([None, 3], 3), seed=4), features, labels)
    means = pd.Series(features[:, 0]).expanding().mean().shift().fillna(0)
    numbers = np.where(np.isnan(features[:, 0]), means, features[:, 0])
    rows = np.column_stack([numbers, features[:, [1]] == [0, 1, 2]])
    alone, expected = SGDClassifier(alpha=0.01, random_state=4), [0]
    for row in range(len(rows) - 1):
        alone.partial_fit(rows[[row]], labels[[row]], classes=[0, 1, 2])
        expected += alone.predict(rows[[row + 1]]).tolist()
    assert predicted.tolist() == expected


def test_the_seed_reaches_a_nested_estimator_and_the_id_covers_scikit_learns_version():
    nested = {"kind": "sklearn.neural_network:MLPClassifier", "hidden_layer_sizes": 3}
    table = {"kind": "sklearn.multiclass:OneVsRestClassifier", "estimator": nested}
    first, again, other = (
        predictions(built(table, schema_of([None] * 3, 3), seed), *drifting([None] * 3, 3, 40))
        for seed in (1, 1, 2)
    )
    assert first.tolist() == again.tolist() != other.tolist()
    assert parse_learner(table).identity()["engine"] == f"scikit-learn {sklearn.__version__}"


def test_gaussian_naive_bayes_is_refused_since_single_rows_leave_it_no_variance():
    with pytest.raises(InputError, match='use "naive-bayes"'):
        built({"kind": "sklearn.naive_bayes:GaussianNB"}, schema_of([None]))


def test_a_field_called_lambda_value_is_lambda():
    class Own(MajoritySettings):
        lambda_value: float = 6

    assert Own.model_fields["lambda_value"].alias == "lambda"
    assert Own.parse({"lambda": 2}).model_dump(by_alias=True)["lambda"] == 2


def test_a_binary_classifier_refuses_three_classes():
    with pytest.raises(InputError, match="OneVsRestClassifier"):
        built({"kind": "river:linear_model.LogisticRegression"}, schema_of([None], 3))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"kind": "river:tree.HoeffdingTreeClassifer"}, "Did you mean 'HoeffdingTreeClassifier'"),
        ({"kind": "river:trees.Oak"}, "cannot load"),
        ({"kind": "river:"}, "not a class"),
        ({"kind": "river:tree.HoeffdingTreeRegressor"}, "not a classifier"),
        ({"kind": "pathlib:Path"}, "needs the methods learn_one and predict_one"),
        ({"kind": "sklearn.linear_model:SGDRegressor"}, r"partial_fit\(X, y, classes\)"),
        ({"kind": "mine.py:Model"}, "name a module, as in mine:Model"),
        ({"kind": "mine.Model"}, "or MODULE:NAME"),
        ({"kind": "tests.peers.models:Recoder"}, "Choose from: Recorder, Demanding"),
        ({"kind": "math:pi"}, "not a class or a function"),
        ({"kind": "tests.peers.models:Demanding"}, "depth: is required"),
        (TREE | {"lambda": 3}, "unknown key 'lambda'"),
        (RECORDER | {"inner": TREE | {"tua": 1}}, "unknown key 'tua'"),
    ],
)
def test_mistakes_are_named_before_any_run(table, message):
    with pytest.raises(InputError, match=message):
        parse_learner(table)


def test_a_users_class_in_a_sweep_gets_rho_and_new_runs_once_edited(tmp_path):
    source = """
class Constant:
    def __init__(self, lambda_value=1):
        pass

    def predict_one(self, x):
        return {}

    def learn_one(self, x, y):
        pass
"""
    sweep = tmp_path / "sweep.toml"
    sweep.write_text(
        'streams = ["river:datasets.Phishing"]\n'
        '[[learners]]\nkind = "constant_model:Constant"\nlambda = [1, 2]\n'
    )
    for answer, right in ((True, 548), (False, 702)):
        (tmp_path / "constant_model.py").write_text(source.format(answer))
        outcome = rhosweep.run(sweep, tmp_path / "out", workers=1, progress=False)
        runs = rhosweep.load(tmp_path / "out")
        assert runs["accuracy"].tolist() == pytest.approx([100 * right / 1250] * 2)
        assert outcome.report.rho.rho.loc["Constant"].index.tolist() == [1, 2]
