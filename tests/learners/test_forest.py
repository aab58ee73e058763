import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rhosweep.errors import InputError
from rhosweep.learners.forest import layout
from rhosweep.learners.forest.settings import ForestSettings
from rhosweep.learners.learner import EventKind
from tests.learners.made_up import accuracy, drifting, forest_for

N = None
MIXED = [N, 4, 60, N, 3]
shapes = st.lists(st.sampled_from([N, N, 1, 2, 7, 32, 33, 500]), min_size=1, max_size=6)
options = st.fixed_dictionaries(
    {
        "trees": st.integers(1, 4),
        "lambda_value": st.sampled_from([0.5, 1, 6, 30]),
        "nominal_splits": st.sampled_from(["multiway", "binary"]),
        "tree_memory_mib": st.sampled_from([0.01, 0.05, 32]),
    }
)


def tree_bytes(forest):
    trees = forest.members.table["trees"]
    return trees["node_capacity"] + trees["record_capacity"]


@given(shapes, st.integers(2, 20), options, st.lists(st.integers(0, 3000), max_size=8))
def test_neither_chunk_size_nor_saving_changes_a_vote(levels, classes, settings, cuts):
    features, labels = drifting(levels, classes, 3000, missing=0.02)
    whole, broken = (forest_for(levels, classes, **settings) for _ in range(2))
    parts = []
    for rows in np.split(np.arange(3000), sorted(cuts)):
        parts.append(broken.votes(features[rows], labels[rows]))
        broken = pickle.loads(pickle.dumps(broken))
    assert np.array_equal(np.concatenate(parts), whole.votes(features, labels))
    assert np.array_equal(broken.events(), whole.events())
    assert broken.members.counters() == whole.members.counters()


def test_a_vote_is_cast_before_its_label_is_seen():
    features, labels = drifting(MIXED, 3, 1500)
    in_bulk, one_by_one = forest_for(MIXED, 3).votes(features, labels), forest_for(MIXED, 3)
    for row, expected in enumerate(in_bulk):
        assert np.array_equal(one_by_one.votes(features[row : row + 1])[0], expected)
        one_by_one.votes(features[row : row + 1], labels[row : row + 1])


def test_random_labels_cannot_be_predicted():
    features, labels = drifting(MIXED, 2, 40_000, noise=1.0)
    assert accuracy(forest_for(MIXED).votes(features, labels), labels) == pytest.approx(
        0.5, abs=0.01
    )


def test_the_seed_decides_the_result():
    features, labels = drifting(MIXED)
    first, again, other = (forest_for(MIXED, seed=s).votes(features, labels) for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("threads", [2, 3, 50])
def test_threads_change_nothing(threads):
    features, labels = drifting(MIXED, 3, 5000)
    alone, together = forest_for(MIXED, 3), forest_for(MIXED, 3, threads=threads)
    assert np.array_equal(alone.votes(features, labels), together.votes(features, labels))
    assert np.array_equal(alone.events(), together.events())


def test_a_counting_feature_grows_a_deep_tree_that_saves_within_the_limit():
    count = np.arange(2_000_000)
    forest = forest_for([N], trees=1, tree_memory_mib=4, drift_detection=False)
    forest.votes(count[:, None], count // 5 % 2)
    assert len(forest.members.nodes(0)) > 10_000
    assert tree_bytes(forest).max() <= 4 * 2**20
    assert pickle.loads(pickle.dumps(forest)).members.counters() == forest.members.counters()


def test_useless_and_extreme_columns_do_not_stop_learning():
    random = np.random.default_rng(1)
    signal = random.random(5000)
    labels = (signal > 0.5).astype(int)
    infinite = random.choice([np.inf, -np.inf, 1e308, 0.0], 5000)
    odd = [np.full(5000, np.nan), np.full(5000, 7.0), 1e12 + random.random(5000), infinite]
    votes = forest_for([N] * 5).votes(np.column_stack([*odd, signal]), labels)
    assert accuracy(votes[1000:], labels[1000:]) > 0.97
    assert votes.min() >= 0


@pytest.mark.parametrize(("scale", "shift"), [(1, 1e12), (1e200, 0), (1e-200, 0), (1e12, 0)])
def test_a_features_unit_does_not_matter(scale, shift):
    features, labels = drifting([N, N], rows=6000)
    plain = accuracy(forest_for([N, N]).votes(features, labels), labels)
    votes = forest_for([N, N]).votes(features * scale + shift, labels)
    assert accuracy(votes, labels) == pytest.approx(plain, abs=0.01)


@pytest.mark.parametrize(("first", "unit"), [(1e-30, 1), (1.2e-16, 1000), (1e30, 1), (5e9, 1e-3)])
def test_an_extreme_first_value_does_not_blind_a_feature(first, unit):
    features, labels = drifting([N, N], rows=6000)
    features *= unit
    plain = accuracy(forest_for([N, N]).votes(features, labels), labels)
    forest = forest_for([N, N])
    forest.votes(np.full((1, 2), first), labels[:1], weights=np.zeros(1))
    assert accuracy(forest.votes(features, labels), labels) == pytest.approx(plain, abs=0.02)


def test_a_rare_stand_in_does_not_undo_a_tiny_unit():
    features, labels = drifting([N, N], rows=6000)
    plain = accuracy(forest_for([N, N]).votes(features, labels), labels)
    weights = np.ones(len(labels))
    features *= 1e-27
    features[100::500], weights[100::500] = -999, 0
    votes = forest_for([N, N]).votes(features, labels, weights)
    assert accuracy(votes, labels) == pytest.approx(plain, abs=0.02)


@pytest.mark.parametrize("levels", [5, 1000])
def test_a_missing_level_takes_the_busiest_branch(levels):
    # Class 0 is the commoner, but the commonest level has class 1.
    codes = np.random.default_rng(1).choice(5, 3000, p=[0.15, 0.15, 0.4, 0.15, 0.15])
    for rule, expected in {"stop": 0, "busiest": 1}.items():
        forest = forest_for([levels], missing_at_split=rule, grace_period=2000)
        forest.votes(codes[:, None], (codes == 2).astype(int))
        assert forest.votes(np.array([[np.nan], [0]])).argmax(axis=1).tolist() == [expected, 0]


def test_1500_features_do_not_underflow():
    random = np.random.default_rng(1)
    labels = random.integers(3, size=600)
    features = 1000 * (random.normal(size=(600, 1500)) + labels[:, None])
    votes = forest_for([N] * 1500, 3, trees=3, max_depth=0).votes(features, labels)
    assert accuracy(votes[100:], labels[100:]) > 0.99


def test_a_million_levels_cost_only_what_is_seen():
    random = np.random.default_rng(1)
    ids = random.choice(1_000_000, 50)[random.integers(50, size=20_000)]
    forest = forest_for([1_000_000])
    votes = forest.votes(ids[:, None], ids % 2)
    assert accuracy(votes[2000:], ids[2000:] % 2) > 0.99
    assert forest.members.counters()["model_bytes"] < 1e6


@pytest.mark.parametrize("levels", [[N] * 6, [3, N, 20, 5], [300, N, N]])
def test_the_memory_limit_holds_after_every_chunk(levels):
    features, labels = drifting(levels, 3, 240_000)
    limited, unlimited = forest_for(levels, 3, tree_memory_mib=0.05), forest_for(levels, 3)
    for rows in np.split(np.arange(240_000), 400):
        votes = limited.votes(features[rows], labels[rows])
        assert tree_bytes(limited).max() <= 0.05 * 2**20
    unlimited.votes(features, labels)
    assert tree_bytes(unlimited).max() > 0.2 * 2**20
    assert accuracy(votes, labels[-600:]) > 0.5


def test_a_limit_below_one_leaf_leaves_the_majority_class():
    features, labels = np.ones((500, 400)), np.ones(500, int)
    votes = forest_for([N] * 400, tree_memory_mib=0.01).votes(features, labels)
    assert accuracy(votes[1:], labels[1:]) == 1


def test_classes_and_features_can_be_added():
    features, labels = drifting(MIXED, 2, 4000)
    narrow, wide = forest_for(MIXED, 2), forest_for(MIXED, 9)
    narrow.votes(features, labels)
    wide.votes(features, labels)
    narrow.widen([], 9)
    more_features, more_labels = drifting(MIXED, 9, 10_000, seed=2)
    expected = wide.votes(more_features, more_labels)
    assert np.mean(narrow.votes(more_features, more_labels).argmax(1) == expected.argmax(1)) > 0.99

    narrow.widen([layout.NUMERIC], 9)
    votes = narrow.votes(np.column_stack([more_features, more_labels[::-1]]), more_labels[::-1])
    assert accuracy(votes[-1000:], more_labels[::-1][-1000:]) > 0.9


def test_roots_draw_different_subspaces():
    # All features are equal, so a root splits on the last one that it observes.
    signal = np.random.default_rng(1).random(3000)
    forest = forest_for([N] * 20, subspace=2)
    forest.votes(np.tile(signal[:, None], 20), (signal > 0.5).astype(int))
    assert len({forest.members.nodes(member)["feature"][0] for member in range(10)}) > 3


def test_a_falling_error_replaces_no_tree():
    random = np.random.default_rng(1)
    labels = np.concatenate([random.random(3000) < 0.3, np.zeros(3000, int)])
    forest = forest_for([1], max_depth=0)
    forest.votes(np.zeros((6000, 1)), labels)
    forest.votes(np.zeros((1000, 1)), np.ones(1000, int))
    events = forest.events()
    replacements = events["index"][events["kind"] == EventKind.REPLACEMENT]
    assert not ((replacements > 3000) & (replacements < 6000)).any()
    assert (replacements >= 6000).sum() >= 10


@pytest.mark.parametrize(
    ("subspace", "features", "size"),
    [(0.6, 10, 6), (0.6, 1, 1), (0.5, 5, 3), (50, 3, 3), (-2, 10, 8), ("sqrt+1", 24, 6), (0, 4, 1)],
)
def test_subspace_sizes_are_rounded_and_clamped(subspace, features, size):
    assert ForestSettings(subspace=subspace).subspace_size(features) == size


@pytest.mark.parametrize("value", [0, -1, float("nan"), True, "many"])
def test_lambda_must_be_a_positive_number(value):
    with pytest.raises(InputError, match="lambda"):
        ForestSettings.parse({"lambda": value})


@pytest.mark.parametrize(
    ("features", "labels", "cause"),
    [
        ([[0.0, 3.0]], [0], "no level 3"),
        ([[0.0, 0.5]], [0], "no level 0.5"),
        ([[0.0, 1.0]], [2], "below 2"),
        ([[0.0, 1.0]], [-1], "below 2"),
        ([[0.0]], [0], "2 features"),
    ],
)
def test_what_would_stray_outside_a_buffer_is_refused(features, labels, cause):
    with pytest.raises(ValueError, match=cause):
        forest_for([N, 3]).votes(np.array(features), np.array(labels))
