"""In Python, a sweep takes the objects that a sweep file can only name."""

import numpy as np
import pandas as pd
import pytest
from river import compose, datasets, ensemble, naive_bayes, preprocessing, tree

import rhosweep
from rhosweep.errors import InputError
from rhosweep.sweep.planner import make_plan
from tests.sweep.toys import LEARNER, GuessSettings, coin, guesses


@pytest.mark.parametrize(
    ("given", "written"),
    [
        (GuessSettings, LEARNER),
        ({"kind": GuessSettings, "lambda": np.arange(1, 3)}, {"kind": LEARNER, "lambda": [1, 2]}),
        (naive_bayes.GaussianNB(), "river:naive_bayes.GaussianNB"),
        (rhosweep.AdaptiveRandomForest(seed=5), {"trees": 10, "missing_at_split": "busiest"}),
        (rhosweep.DAE(base="knn"), {"kind": "dae", "base": "knn"}),
        (
            ensemble.BaggingClassifier(naive_bayes.GaussianNB(), n_models=3),
            {
                "kind": "river:ensemble.BaggingClassifier",
                "model": {"kind": "river:naive_bayes.GaussianNB"},
                "n_models": 3,
            },
        ),
    ],
)
def test_a_class_or_model_plans_as_its_table_does(given, written):
    assert make_plan("paper", learners=[given]) == make_plan("paper", learners=[written])
    sweeps = ({"streams": "SEA", "learners": learner} for learner in (given, written))
    assert len({make_plan(sweep).id for sweep in sweeps}) == 1


def test_a_forest_keeps_its_trees_in_a_sweep_of_more():
    sweep = {"streams": "SEA", "learners": {"trees": 100, "lambda": [1, 2]}}
    (learner,) = make_plan(sweep, learners=rhosweep.AdaptiveRandomForest(trees=10)).learners
    assert [variant.parameters["trees"] for variant in learner.variants] == [10, 10]


class Forgetful(tree.HoeffdingTreeClassifier):
    def __init__(self, **arguments):
        super().__init__(**arguments)


def test_a_model_that_does_not_keep_its_arguments_is_refused():
    with pytest.raises(InputError, match="cannot rebuild this Forgetful"):
        make_plan("paper", learners=Forgetful(grace_period=5))


def test_a_list_that_a_model_was_given_is_no_axis():
    model = tree.HoeffdingTreeClassifier(nominal_attributes=["a", "b"])
    (learner,) = make_plan("paper", learners=model).learners
    assert learner.variants[0].parameters["nominal_attributes"] == ["a", "b"]


def test_a_data_set_of_river_is_a_stream():
    named = make_plan("paper", streams="river:datasets.Phishing")
    assert make_plan("paper", streams=datasets.Phishing()) == named


def test_what_workers_cannot_rebuild_is_refused_by_its_type():
    pipeline = compose.Pipeline(preprocessing.StandardScaler(), naive_bayes.GaussianNB())
    with pytest.raises(InputError, match="learners: workers cannot rebuild this Pipeline"):
        make_plan("paper", learners=[pipeline])


def test_frames_and_arrays_are_streams(tmp_path):
    x, y = coin(1, 200)
    frame = pd.DataFrame({"side": y, "x": x}, index=np.arange(200)[::-1])
    streams = [(x[:, None], y), {"path": frame, "name": "frame", "target": "side"}]
    sweep = {"streams": streams, "learners": {"kind": GuessSettings, "lambda": 2}}
    outcome = rhosweep.run(sweep, tmp_path, workers=1, progress=False)
    right = 100 * np.mean(guesses(x, 2) == y)
    accuracies = outcome.report.runs.set_index("stream")["accuracy"].to_dict()
    assert accuracies == pytest.approx({"data": right, "frame": right})
    assert repr(outcome) == f"<Outcome: 2 done; report in {tmp_path / 'report'}>"

    again = rhosweep.plan(sweep, pilot=False)
    assert "data (200); frame (200)" in repr(again)
    ids = [run_id for block in again.plan.blocks() for run_id in block.run_ids()]
    assert ids == outcome.report.runs["id"].tolist()
    assert rhosweep.generate(frame[["x", "side"]], tmp_path / "frame.csv") == 200
    assert rhosweep.inspect(frame, target="side").rows == 200
    beside = make_plan("paper", streams=(frame[["x", "side"]], "SEA"))
    assert [stream.name for stream in beside.streams] == ["data", "SEA"]
    with pytest.raises(InputError, match="features and labels"):
        make_plan("paper", streams=(x[:, None], y[1:]))
