import doctest

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rhosweep.analysis.page.contests import joined_ranks
from rhosweep.analysis.stats import significance
from rhosweep.analysis.stats.noise import repeated_measures_p
from rhosweep.analysis.stats.significance import anova, friedman, mcnemar, paired_scores, wilcoxon
from rhosweep.analysis.tables import latex, table
from rhosweep.errors import InputError


def runs_of(**scores):
    return pd.DataFrame(
        {"learner": name, "stream": f"s{at}", "lambda": np.nan, "accuracy": score}
        for name, column in scores.items()
        for at, score in enumerate(column)
    )


def test_friedman_is_the_textbook_formula():
    scores = np.random.default_rng(0).normal([0, 0.3, 0.6, 2], 1, (14, 4))
    found = friedman(runs_of(**dict(zip("abcd", scores.T, strict=True))))
    ranks = (1 + (-scores).argsort().argsort()).mean(axis=0)
    statistic = 12 * 14 / (4 * 5) * ((ranks**2).sum() - 4 * 5**2 / 4)
    assert found.ranks[list("abcd")].tolist() == pytest.approx(ranks)
    assert found.p == pytest.approx(stats.chi2.sf(statistic, 3))
    gaps = np.abs(found.ranks.to_numpy()[:, None] - found.ranks.to_numpy())
    assert ((found.nemenyi() < 0.05) == (gaps > found.critical_difference)).all(axis=None)
    assert joined_ranks(found)[-1][1] == found.ranks.max() and len(joined_ranks(found)) < 3


@pytest.mark.parametrize(("contenders", "q"), [(2, 1.960), (4, 2.569), (10, 3.164)])
def test_critical_differences_are_those_of_demsars_table_5(contenders, q):
    found = friedman(runs_of(**{f"c{at}": np.full(14, at) for at in range(contenders)}))
    expected = q * np.sqrt(contenders * (contenders + 1) / (6 * 14))
    assert found.critical_difference == pytest.approx(expected, rel=3e-4)


@pytest.mark.parametrize("differences", [[1, 2, 3, 4, 5, 6], [1, 1, -2, 3, 3, 0, 4], [0, 0]])
@pytest.mark.filterwarnings("ignore:.*blocks are too few")
def test_wilcoxon_is_an_exact_test(differences):
    found = wilcoxon(runs_of(a=70.1 + np.array(differences) / 10, b=[70.1] * len(differences)))
    kept = [value for value in differences if value]
    exact = stats.wilcoxon(kept, method=stats.PermutationMethod()).pvalue if kept else 1
    assert found.loc[("a", "b"), "p"] == pytest.approx(exact)


def test_holm_steps_down():
    base = np.arange(8.0)
    found = wilcoxon(runs_of(a=base, b=2 * base + 1, c=2 * base + 1 + (-1) ** base))
    assert found["p"].tolist() == pytest.approx([2 / 2**8, 2 / 2**8, 1])
    assert found["p_holm"].tolist() == pytest.approx([6 / 2**8, 6 / 2**8, 1])


def test_wilcoxon_warns_where_it_could_find_nothing():
    base = np.arange(6.0)
    with pytest.warns(UserWarning, match="6 blocks are too few for any p_holm of 3 pairs"):
        assert wilcoxon(runs_of(a=base, b=2 * base + 1, c=3 * base + 2))["p_holm"].min() > 0.05


def test_anova_by_hand():
    # Between groups 84 on 2 degrees of freedom, within them 68 on 15.
    found = anova(runs_of(a=[6, 8, 4, 5, 3, 4], b=[8, 12, 9, 11, 6, 8], c=[13, 9, 11, 8, 7, 12]))
    assert found == pytest.approx((42 / (68 / 15), stats.f.sf(42 / (68 / 15), 2, 15)))


def test_repeated_measures_of_two_is_the_paired_t_test():
    scores = np.random.default_rng(0).normal([0, 1], 1, (7, 2))
    assert repeated_measures_p(scores) == pytest.approx(stats.ttest_rel(*scores.T).pvalue)


@pytest.mark.filterwarnings("ignore:.*blocks are too few")
def test_equal_scores_differ_in_no_test():
    runs = runs_of(a=[70] * 5, b=[70] * 5, c=[70] * 5)
    assert friedman(runs).p == anova(runs).p == wilcoxon(runs)["p_holm"].min() == 1


def test_blocks_are_shared_by_all_contenders():
    seeds = [runs_of(a=[seed, 0], b=[1, 1]).assign(seed=seed) for seed in (2, 4, 100)]
    runs = pd.concat(seeds).query("not (learner == 'b' and seed == 100)")
    assert paired_scores(runs).shape == (4, 2)
    assert paired_scores(runs, "streams")["a"].tolist() == [3, 0]
    with pytest.raises(InputError, match="needs two contenders"):
        friedman(runs.query("learner == 'a'"))


def test_mcnemar_without_disagreement_or_predictions():
    runs = pd.DataFrame({"stream": "A", "seed": 1, "instances": 8, "correct": [np.uint8([5])]})
    assert mcnemar(runs, runs).loc[("A", 1)].tolist() == [0, 0, 1]
    with pytest.raises(InputError, match="parts="):
        mcnemar(runs.drop(columns="correct"), runs)


@pytest.mark.parametrize(("module", "examples"), [(significance, 1), (latex, 1), (table, 2)])
def test_docstring_examples(module, examples):
    assert doctest.testmod(module) == (0, examples)
