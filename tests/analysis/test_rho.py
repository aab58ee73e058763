import doctest
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rhosweep.analysis import rho as rho_module
from rhosweep.analysis.rho import rho, rho_table
from rhosweep.errors import InputError


def table(*rows):
    return pd.DataFrame(rows, columns=["stream", "seed", "lambda", "accuracy", "cpu_seconds"])


def exact_rho(pairs):
    accuracies, times = zip(*pairs, strict=True)
    for accuracy, time in pairs:
        accuracy_rank = time_rank = Fraction(100)
        if max(accuracies) > min(accuracies):
            share = Fraction(accuracy - min(accuracies), max(accuracies) - min(accuracies))
            accuracy_rank = 10 + 90 * share
        if max(times) > min(times):
            time_rank = 100 - 90 * Fraction(time - min(times), max(times) - min(times))
        yield float(2 / (1 / accuracy_rank + 1 / time_rank))


@given(st.lists(st.tuples(st.integers(-100, 100), st.integers(0, 50)), min_size=2, max_size=12))
def test_rho_is_the_papers_formula(pairs):
    assert rho(*zip(*pairs, strict=True)).tolist() == pytest.approx(list(exact_rho(pairs)))


def test_leading_axes_are_independent():
    accuracy, seconds = np.random.default_rng(0).random((2, 4, 3, 10))
    np.testing.assert_array_equal(rho(accuracy, seconds)[2, 1], rho(accuracy[2, 1], seconds[2, 1]))


def test_values_equal_but_for_rounding_all_rank_100():
    assert np.mean([70.1, 70.3]) != 70.2
    runs = table(
        ("A", 1, 1, 70.1, 0.1),
        ("A", 2, 1, 70.3, 0.2),
        ("A", 1, 2, 70.2, 0.15),
        ("A", 2, 2, 70.2, 0.15),
    )
    result = rho_table(runs)
    assert result.rho["A"].tolist() == [100, 100]
    assert result.best("") == [1, 2]


def test_one_instance_in_two_billion_is_a_difference():
    assert rho([90, 90 + 100 / 2e9], [1, 1]).tolist() == pytest.approx([200 / 11, 100])


def test_seeds_are_averaged_before_ranking_and_streams_after():
    runs = table(
        *[("A", 1, 1, 70, 1), ("A", 1, 2, 71, 1), ("A", 2, 1, 80, 1), ("A", 2, 2, 70, 1)],
        *[("B", 1, 1, 50, 1), ("B", 1, 2, 50.1, 1)],
    )
    result = rho_table(runs)
    assert result.rho["A"].tolist() == pytest.approx([100, 200 / 11])
    assert result.average.tolist() == pytest.approx([650 / 11, 650 / 11])
    assert (result.best("", "A"), result.best("", "B"), result.best("")) == ([1], [2], [1, 2])
    assert result.notes == ()


def test_a_single_lambda_is_refused():
    with pytest.raises(InputError, match=r"needs two values of λ.*only λ=6"):
        rho_table(table(("A", 1, 6, 70, 1), ("A", 2, 6, 71, 1)))


@pytest.mark.parametrize("unfinished", [[], [("A", 2, 2, np.nan, np.nan)]])
def test_only_complete_seeds_are_used_and_that_is_said(unfinished):
    complete = [("A", 1, 1, 70, 1), ("A", 1, 2, 71, 1)]
    result = rho_table(table(*complete, ("A", 2, 1, 99, 1), *unfinished, ("B", 1, 1, 50, 1)))
    pd.testing.assert_frame_equal(result.rho, rho_table(table(*complete)).rho)
    assert "Left out: A seed 2." in result.notes[0]
    assert result.notes[1] == "No seed is complete for all λ on B."


def test_learners_are_never_pooled():
    fast = table(("A", 1, 1, 70, 1), ("A", 1, 2, 74, 2), ("A", 1, 3, 75, 6))
    slow = table(("A", 1, 6, 60, 100), ("A", 1, 1, 50, 900))
    result = rho_table(pd.concat([slow.assign(learner="slow"), fast.assign(learner="fast")]))
    assert result.learners == ["slow", "fast"]
    assert result.rho.loc["fast", "A"].tolist() == pytest.approx([200 / 11, 82, 200 / 11])
    assert result.rho.loc["slow", "A"].to_dict() == {1: 10, 6: 100}


def test_a_repeated_run_or_absent_column_is_refused():
    runs = table(("A", 1, 1, 70, 1), ("A", 1, 1, 71, 1))
    with pytest.raises(InputError, match="occurs twice"):
        rho_table(runs)
    with pytest.raises(InputError, match="unknown metric 'kappa'"):
        rho_table(runs, metric="kappa")


def test_docstring_examples():
    assert doctest.testmod(rho_module) == (0, 1)
