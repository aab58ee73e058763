import pickle

import numpy as np
import pytest
from river import drift

from rhosweep.data_gen.stream import Chunk
from rhosweep.errors import InputError
from rhosweep.learners.detectors.registry import KINDS
from rhosweep.sweep.planner import make_plan
from tests.detectors.running import alarms, detector_for, guesses
from tests.learners.made_up import drifting
from tests.peers.running import built, predictions, schema_of

LEVELS = [None, 3, None, 4]
SCHEMA = schema_of(LEVELS)
BAYES = {"kind": "naive-bayes"}


def one_by_one(table, features, labels):
    """The wrapper's definition, with no slice ahead."""
    model, detector = built(table["base"], SCHEMA), detector_for(table["detector"], LEVELS)
    guessed, resets = [], []
    for row in range(len(labels)):
        x, y = features[row : row + 1], labels[row : row + 1]
        guessed.append(model.test_then_train(model.stage(Chunk(x, y))))
        alarm = detector.watch(x, y, guessed[-1])
        if alarm and (not alarm.improved or table.get("on_improvement") == "reset"):
            resets.append(row)
            model = built(table["base"], SCHEMA)
            count = min(
                max(alarm.recent, table.get("min_replay", 0)), table.get("max_replay", 1000)
            )
            if count:
                replayed = slice(max(0, row + 1 - count), row + 1)
                predictions(model, features[replayed], labels[replayed])
    return np.concatenate(guessed), resets


@pytest.mark.parametrize(
    "table",
    [
        {"detector": {"kind": "lfr", "warning_level": 0.3, "drift_level": 0.01}},
        {"detector": {"kind": "lfr", "drift_level": 0.01}, "on_improvement": "reset"},
        {"detector": {"kind": "lfr", "drift_level": 0.01}, "min_replay": 150},
        {"detector": {"kind": "ocdd", "window": 30, "boundary": "svm"}, "max_replay": 4},
        {"detector": "adwin", "max_replay": 0},
        {"detector": "ddm", "base": {"kind": "river:tree.HoeffdingTreeClassifier"}},
    ],
)
def test_running_ahead_and_saving_change_nothing(table):
    table = {"kind": "with-detector", "base": BAYES, **table}
    features, labels = drifting(LEVELS, rows=1200)
    expected, resets = one_by_one(table, features, labels)
    learner = built(table, SCHEMA)
    first = predictions(learner, features[:605], labels[:605], step=250)
    learner = pickle.loads(pickle.dumps(learner))
    rest = predictions(learner, features[605:], labels[605:])
    np.testing.assert_array_equal(np.r_[first, rest], expected)
    assert learner.events()["index"].tolist() == resets != []
    assert learner.counters()["alarms"] == len(resets)


@pytest.mark.parametrize("base", ["hoeffding-tree", "naive-bayes"])
@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"ocdd", "kswin"}))
def test_a_detector_helps_after_a_new_rule(kind, base):
    features, labels = drifting(LEVELS, rows=3000)
    alone, watched = (
        np.mean((predictions(built(table, SCHEMA), features, labels) == labels)[1800:2500])
        for table in ({"kind": base}, {"kind": kind, "base": base})
    )
    assert watched > alone + 0.05


@pytest.mark.parametrize(
    ("kind", "arguments", "peer"),
    [
        ("adwin", {"delta": 0.1}, drift.ADWIN),
        ("page-hinkley", {"threshold": 10}, drift.PageHinkley),
        ("ddm", {}, drift.binary.DDM),
        ("eddm", {}, drift.binary.EDDM),
        ("hddm-a", {}, drift.binary.HDDMA),
        ("hddm-w", {}, drift.binary.HDDMW),
        ("kswin", {"seed": 3}, drift.KSWIN),
        ("kswin", {"seed": 1, "alpha": 0.5, "window_size": 30, "stat_size": 9}, drift.KSWIN),
        ("river:drift.DummyDriftDetector", {"t_0": 50}, drift.DummyDriftDetector),
    ],
)
def test_rivers_detectors_alarm_as_they_do_alone(kind, arguments, peer):
    given, alone = guesses([0.8, 0.1], 300), peer(**arguments)
    errors = (given["labels"] != given["predictions"]).tolist()
    expected = [
        at for at, wrong in enumerate(errors) if alone.update(wrong) or alone.drift_detected
    ]
    found = alarms(detector_for({"kind": kind, **arguments}), **given, step=70)
    assert [alarm.row for alarm in found] == expected != []


@pytest.mark.parametrize("kind", ["lfr", "adwin", "page-hinkley", "kswin"])
@pytest.mark.parametrize("accuracies", [(1, 0), (0, 1)])
def test_a_step_gives_one_alarm_that_knows_its_direction(kind, accuracies):
    (alarm,) = alarms(detector_for(kind), **guesses(accuracies, 500))
    assert 500 <= alarm.row < 600
    assert alarm.improved == (accuracies == (0, 1))


def plan_of(*learners):
    return make_plan({"streams": ["SEA"], "learners": list(learners)})


def test_every_parameter_is_an_axis():
    plan = plan_of(
        {"kind": "ocdd", "window": [50, 100], "base": {"kind": "knn", "neighbours": [1]}},
        {"kind": "with-detector", "detector": [{"kind": "ADWIN", "delta": [0.1, 0.2]}, "lfr"]},
    )
    assert [learner.label for learner in plan.learners] == [
        "ocdd(window=50, base.neighbours=1)",
        "ocdd(window=100, base.neighbours=1)",
        "with-detector(detector.kind=ADWIN, detector.delta=0.1)",
        "with-detector(detector.kind=ADWIN, detector.delta=0.2)",
        "with-detector(detector=lfr)",
    ]
    assert len({learner.variants[0].fingerprint for learner in plan.learners}) == 5


def test_editing_ones_own_detector_gives_new_runs(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    prints = set()
    for answer in ("False", "bool(x)"):
        (tmp_path / "own_detector.py").write_text(
            "class Own:\n    drift_detected = False\n"
            f"    def update(self, x): self.drift_detected = {answer}\n"
        )
        plan = plan_of({"kind": "with-detector", "detector": "own_detector:Own"})
        prints.add(plan.learners[0].variants[0].fingerprint)
    assert len(prints) == 2


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"kind": "with-detector", "detector": "adwim"}, "Did you mean 'adwin'"),
        ({"kind": "with-detector", "detector": {"delta": 0.1}}, "should be a table such as"),
        ({"kind": "with-detector", "detector": "river:stats.Mean"}, "is no detector"),
        ({"kind": "lfr", "detector": "ddm"}, "lfr is itself the detector"),
        ({"kind": "lfr", "drift_levle": 0.1}, "Did you mean 'drift_level'"),
        ({"kind": "lfr", "min_replya": 5}, "Did you mean 'min_replay'"),
        ({"kind": "lfr", "min_replay": 2000}, "more than max_replay"),
        ({"kind": "ocdd", "nu": 0.5}, "must be below share"),
        ({"kind": "window-forest", "threshold": 70}, r"a score in \(0, 1\] or 'adaptive'"),
        ({"kind": "window-forest", "window": 10, "share": 0.01}, "into 0 and 10"),
        ({"kind": "adwin", "detla": 0.1}, "Did you mean 'delta'"),
        ({"kind": "adwin", "delta": "small"}, "refuses these arguments"),
        ({"kind": "adwin", "clock": 0}, "clock: should be greater than 0"),
        ({"kind": "kswin", "window_size": 40}, "refuses these arguments"),
        ({"kind": "page-hinkley", "mode": "sideways"}, "Invalid 'mode'"),
    ],
)
def test_bad_settings_are_refused_by_the_planner(table, message):
    with pytest.raises(InputError, match=message):
        plan_of(table)
