import json
from pathlib import Path

import numpy as np
import pytest
from river import datasets
from sklearn.datasets import make_classification

from rhosweep.data_gen.registry import parse_stream
from rhosweep.errors import InputError
from tests.peers.models import flipping

SYNTH = "river:datasets.synth."


def settings_of(entry):
    return parse_stream(entry, Path())[1]


def rows_of(entry, seed=1, instances=200):
    return np.column_stack(settings_of(entry).open(seed, instances).read(instances))


@pytest.mark.parametrize("name", ["Bananas", "Phishing", "ImageSegments"])
def test_a_bundled_data_set_is_read_whole_and_unchanged(name):
    label, settings = parse_stream(f"river:datasets.{name}", Path())
    examples, stream = list(getattr(datasets, name)()), settings.open(1, None)
    features, labels = stream.read(10**6)
    assert (label, settings.check()) == (name, len(examples))
    assert [feature.name for feature in stream.schema.features] == list(examples[0][0])
    assert features.tolist() == [list(x.values()) for x, _ in examples]
    assert [stream.schema.classes[index] for index in labels] == [str(y) for _, y in examples]
    assert stream.read(5).features.shape == (0, features.shape[1])


@pytest.mark.parametrize(
    "name",
    [
        name
        for name in datasets.synth.__all__
        if getattr(datasets.synth, name)().task.startswith(("Binary", "Multi-class"))
    ],
)
def test_a_generator_follows_the_seed_in_any_chunks(name):
    settings = settings_of(SYNTH + name)
    stream = settings.open(1, 200)
    chunked = np.vstack([np.column_stack(stream.read(size)) for size in (1, 0, 99, 500)])
    np.testing.assert_array_equal(chunked, rows_of(json.loads(settings.model_dump_json())))
    assert not np.array_equal(chunked, rows_of(SYNTH + name, seed=2))


def test_arguments_reach_river_and_the_concept_does_not_follow_the_seed():
    rows = rows_of({"kind": SYNTH + "RandomRBF", "n_classes": 4, "n_features": 3}, seed=9)
    expected = datasets.synth.RandomRBF(seed_model=1, seed_sample=9, n_classes=4, n_features=3)
    assert rows.tolist() == [[*x.values(), y] for x, y in expected.take(200)]


def test_listed_features_are_nominal():
    entry = {"kind": SYNTH + "Agrawal", "nominal": ["car"]}
    car = settings_of(entry).open(1, 1).schema.features[4]
    assert (car.name, car.levels) == ("car", tuple(map(str, range(1, 21))))
    np.testing.assert_array_equal(rows_of(entry)[:, 4] + 1, rows_of(SYNTH + "Agrawal")[:, 4])


def test_the_parts_of_a_drift_do_not_replay_each_other():
    parts = {"stream": {"kind": SYNTH + "SEA"}, "drift_stream": {"kind": SYNTH + "SEA"}}
    rows = rows_of({"kind": SYNTH + "ConceptDriftStream", "position": 100, "width": 10, **parts})
    assert len(np.unique(rows, axis=0)) == 200


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("river:datasets.Fishing", "Did you mean 'Phishing'"),
        ("river:datasets.TrumpApproval", "is for regression"),
        ("river:datasets.Elec2", "download"),
        ("river:tree.HoeffdingTreeClassifier", "not one of river's data sets"),
        ({"kind": SYNTH + "SEA", "noize": 0.1}, "Did you mean 'noise'"),
        ({"kind": SYNTH + "SEA", "variant": 9}, "variant"),
        ({"kind": SYNTH + "Agrawal", "nominal": ["cars"]}, "Did you mean 'car'"),
        ({"kind": SYNTH + "Agrawal", "nominal": ["salary"]}, "over 1,000 different values"),
    ],
)
def test_mistakes_are_named_before_any_run(entry, message, tmp_path, monkeypatch):
    monkeypatch.setenv("RIVER_DATA", str(tmp_path))
    with pytest.raises(InputError, match=message):
        settings_of(entry).check()


def own(name, **arguments):
    return settings_of({"kind": f"tests.peers.models:{name}", **arguments})


def test_a_generator_function_gets_the_seed_and_may_bring_a_class_at_any_point():
    assert own("flipping").check() == 3000
    assert own("flipping", rows=None).check() is None
    stream = own("flipping", rows=None, late=11_000).open(7, 12_000)
    features, labels = stream.read(10**6)
    expected = list(flipping(12_000, 7, 11_000))
    np.testing.assert_array_equal(features, [x for x, _ in expected])
    assert [stream.schema.classes[index] for index in labels] == [y for _, y in expected]


def test_random_state_gets_the_seed():
    stream = settings_of("sklearn.datasets:make_classification").open(7, None)
    np.testing.assert_array_equal(stream.read(100).features, make_classification(random_state=7)[0])


def test_a_function_may_return_a_frame_and_its_labels():
    stream = own("frame_and_labels").open(1, None)
    assert [(f.name, f.levels) for f in stream.schema.features] == [
        ("size", None),
        ("sky", ("rain", "sun")),
        ("route", ("12", "7")),
    ]
    np.testing.assert_array_equal(
        np.column_stack(stream.read(9)), [[1.5, 1, 1, 0], [np.nan, 0, np.nan, 1], [3, np.nan, 0, 0]]
    )


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (None, "should give pairs"),
        ({"data": [[1]], "target": [0]}, "should give pairs"),
        ([["a fine film", 1]], "x should be a dict or a row of features, not 'a fine film'"),
        ([], "no instances"),
        ([[[1], 0.37]], "instance 1 has the label 0.37"),
        ([[[1], 0], [["?"], 1]], r"feature 0 has numbers, and text such as '\?'"),
    ],
)
def test_what_is_no_stream_is_named(pairs, message):
    with pytest.raises(InputError, match=message):
        own("listed", pairs=pairs).check()
