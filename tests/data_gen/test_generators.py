"""What MOA's output cannot vouch for: settings that it lacks, and the meaning of the seeds."""

import numpy as np
import pytest

from rhosweep.data_gen.generators.random_tree import _grow_tree
from tests.data_gen.building import rows_of, settings_of


@pytest.mark.parametrize("noise", [0, 0.005, 0.125, 0.29, 1])
def test_noise_need_not_be_a_whole_percentage(noise):
    rows = rows_of({"kind": "sea", "noise": noise}, 200_000)
    flipped = (rows[:, 0] + rows[:, 1] > 8) != rows[:, -1]
    assert abs(flipped.mean() - noise) <= 4 * np.sqrt(noise * (1 - noise) / len(rows))


def test_the_tree_follows_the_model_seed_and_not_the_seed():
    def concept(seed, model_seed):
        entry = {"kind": "random-tree", "numeric_features": 0, "nominal_features": 3}
        return {*map(tuple, rows_of(entry | {"model_seed": model_seed}, 5_000, seed))}

    assert len(concept(1, 1)) == 5**3
    assert concept(1, 1) == concept(2, 1) != concept(1, 2)


@pytest.mark.parametrize("kind", ["rbf", "hyperplane"])
def test_class_means_follow_the_model_seed_and_not_the_seed(kind):
    def means(seed, model_seed):
        rows = rows_of({"kind": kind, "model_seed": model_seed}, 100_000, seed)
        return rows[rows[:, -1] == 1].mean(axis=0)

    assert np.abs(means(1, 1) - means(2, 1)).max() < 0.01
    assert np.abs(means(1, 1) - means(1, 2)).max() > 0.03


def test_the_size_that_the_limit_checks_is_the_mean_size_of_real_trees():
    trees = [settings_of({"kind": "random-tree", "model_seed": seed}) for seed in range(100)]
    mean = np.mean([len(_grow_tree(settings)) for settings in trees])
    assert mean == pytest.approx(trees[0].expected_nodes(), rel=0.15)
