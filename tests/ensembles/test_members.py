import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.naive_bayes import MultinomialNB

from rhosweep.data_gen.schema import Feature, Schema
from rhosweep.errors import InputError
from rhosweep.learners.forest.settings import ForestSettings
from tests.learners import twin
from tests.learners.made_up import drifting
from tests.peers.running import built, predictions, schema_of

WORDS = tuple(Feature(f"text#{place}", counts_words=True) for place in range(30))


def texts(rows, classes=3):
    random = np.random.default_rng(1)
    labels = random.integers(classes, size=rows, dtype=np.int32)
    return random.poisson(random.random((classes, len(WORDS)))[labels]).astype(float), labels


@pytest.mark.parametrize(
    ("table", "rules"),
    [
        ({"kind": "hoeffding-tree"}, {"grace_period": 200, "split_delta": 1e-7}),
        ({"kind": "naive-bayes"}, {"max_depth": 0, "leaf_prediction": "naive-bayes"}),
    ],
)
def test_it_is_the_slow_tree_with_each_instance_learnt_once(table, rules):
    levels = [None, 4, None]
    features, labels = drifting(levels, 3, 4000, missing=0.02)
    features, labels = features[:2000], labels[:2000]
    labels[features[:, 1] == 3] = 0  # Worth a split.
    slow, expected = twin.Tree(ForestSettings(subspace=1.0, **rules), [0, 1, 0], 3, 1), []
    for x, label in zip(features.tolist(), labels.tolist(), strict=True):
        expected.append(np.argmax(slow.scores(x)))
        slow.learn(x, label, 1)
    learner = built(table, schema_of(levels, 3))
    assert np.mean(predictions(learner, features, labels) == expected) > 0.995
    assert (learner.counters()["nodes"] > 1) == (table["kind"] == "hoeffding-tree")


def test_naive_bayes_on_words_is_scikit_learns_multinomial():
    features, labels = texts(300)
    weights = np.random.default_rng(2).poisson(1, 200).astype(float)
    ours = built({"kind": "naive-bayes", "smoothing": 0.5}, Schema(WORDS, ("a", "b", "c")))
    ours.learn(features[:200], labels[:200], weights)
    theirs = MultinomialNB(alpha=0.5).fit(features[:200], labels[:200], weights)
    expected = theirs.predict_proba(features[200:])
    np.testing.assert_allclose(ours.predict_proba(features[200:]), expected, atol=1e-5)


def test_naive_bayes_multiplies_the_evidence_of_words_and_of_numbers():
    words, labels = texts(300, classes=2)
    numbers = np.random.default_rng(3).normal(labels)[:, None]

    def odds(columns, features):
        model = built({"kind": "naive-bayes"}, Schema(columns, ("a", "b")))
        model.learn(features[:200], labels[:200])
        return np.divide(*model.predict_proba(features[200:]).T)

    both = odds((Feature("size"), *WORDS), np.hstack([numbers, words]))
    prior = np.divide(*np.bincount(labels[:200]))
    expected = odds((Feature("size"),), numbers) * odds(WORDS, words) / prior
    np.testing.assert_allclose(both, expected, rtol=1e-3)


def test_a_negative_number_is_no_count():
    learner = built({"kind": "naive-bayes", "likelihood": "multinomial"}, schema_of([None, None]))
    with pytest.raises(InputError, match="'f1' has a negative value"):
        predictions(learner, np.array([[1.0, -2.0]]), np.zeros(1, np.int32))


def test_neighbours_are_those_that_a_full_search_of_the_window_finds():
    features, labels = drifting([None, 3, None], 3, 300)
    features[:, 0] *= 1000
    words = texts(300)[0]
    schema = Schema((*schema_of([None, 3, None]).features, *WORDS), ("a", "b", "c"))
    learner = built({"kind": "knn", "window": 50, "neighbours": 4}, schema)
    shares = learner.vote_then_learn(np.hstack([features, words]), labels, None)
    for t in range(5, 300):
        held = slice(max(0, t - 50), t)
        numbers = (features[held] - features[t])[:, ::2] / np.ptp(features[:t, ::2], axis=0)
        distances = np.sum(numbers**2, axis=1) + (features[held, 1] != features[t, 1])
        distances += 2 * cdist(words[[t]], words[held], "cosine")[0]
        nearest = labels[held][np.argsort(distances)[:4]]
        assert shares[t].tolist() == (np.bincount(nearest, minlength=3) / 4).tolist()


@pytest.mark.parametrize("kind", ["hoeffding-tree", "naive-bayes", "knn"])
def test_a_weight_of_zero_leaves_an_instance_out_and_the_arrays_stay(kind):
    features, labels = drifting([None, 3], rows=600, missing=0.1)
    kept, given = np.arange(600) % 3 > 0, features.copy()
    weighted, plain = (built({"kind": kind}, schema_of([None, 3])) for _ in range(2))
    shares = weighted.vote_then_learn(given, labels, kept.astype(float))
    np.testing.assert_array_equal(given, features)
    expected = plain.vote_then_learn(features[kept], labels[kept], None)
    np.testing.assert_allclose(shares[kept], expected, atol=1e-6)
