"""The statistics against Demšar (JMLR 7, 2006) and against R 4.6.1.

Beside each figure from R stands the call that gave it, with `d` for `AUC`.
"""

import itertools

import numpy as np
import pandas as pd
import pytest

from rhosweep import anova, friedman, mcnemar, wilcoxon
from rhosweep.analysis.stats.noise import repeated_measures_p
from tests.analysis.test_significance import runs_of

# Demšar's Table 6, in thousandths: four variants of C4.5 on 14 data sets.
AUC = {
    "plain": [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
    "m": [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
    "cf": [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975, 946],
    "m_cf": [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
}
TABLE = pd.DataFrame(AUC) / 1000
RUNS = runs_of(**TABLE)


def close(expected):
    return pytest.approx(expected, rel=1e-6)


def test_friedman_gives_demsars_ranks_and_critical_difference():
    table = TABLE.copy()
    table.loc[12, "cf"] += 1e-4  # He ranks these two apart, on digits that he does not print.
    found = friedman(runs_of(**table))
    assert found.ranks[list(AUC)].round(3).tolist() == [3.143, 2.000, 2.893, 1.964]
    assert round(found.critical_difference, 2) == 1.25


def test_friedman_and_nemenyi_with_ties():
    found = friedman(RUNS)
    assert found.p == close(0.01198617633)  # friedman.test(d)
    # ptukey(gap / sqrt(4 * 5 / (12 * 14)), 4, Inf, lower.tail=FALSE)
    expected = [0.0886727093, 0.9716864713, 0.0616832589, 0.226696886, 0.998882344, 0.1700516357]
    p = found.nemenyi()
    assert [p.loc[pair] for pair in itertools.combinations(AUC, 2)] == close(expected)


def test_wilcoxon_and_holm_with_ties_and_zeros():
    found = wilcoxon(RUNS)
    # wilcox.test(x[x != 0], exact=TRUE), and p.adjust(p, "holm")
    p = [0.00732421875, 0.8779296875, 0.01245117188, 0.05712890625, 0.353515625, 0.02197265625]
    holm = [0.0439453125, 0.8779296875, 0.06225585938, 0.17138671875, 0.70703125, 0.087890625]
    assert found["p"].tolist() == close(p) and found["p_holm"].tolist() == close(holm)


def test_wilcoxon_of_many_tied_differences():
    runs = runs_of(a=[*TABLE["plain"], *TABLE["cf"]], b=[*TABLE["m"], *TABLE["m_cf"]])
    # wilcox.test(x[x != 0], exact=FALSE, correct=FALSE)
    assert wilcoxon(runs)["p"].tolist() == close([0.0006378605786])


def test_one_way_anova():
    assert anova(RUNS) == close((0.05780413912, 0.9815549338))  # oneway.test(var.equal=TRUE)


@pytest.mark.parametrize(
    ("scores", "p"),
    [
        (TABLE, 0.01676481212),
        (TABLE[:5], 0.3824613017),
        (TABLE.loc[[1, 3, 6, 7, 11]].T, 0.01158235042),
    ],
)
def test_repeated_measures_with_greenhouse_and_geissers_correction(scores, p):
    # anova(lm(scores ~ 1), X=~1, test="Spherical")[1, "G-G Pr"]
    assert repeated_measures_p(scores.to_numpy()) == close(p)


# mcnemar.test(matrix(c(794, 86, 150, 570), 2), correct=FALSE), and binom.test(6, 22)
@pytest.mark.parametrize(("only", "p"), [((150, 86), 3.099293441e-05), ((6, 16), 0.05247879028)])
def test_mcnemar(only, p):
    counts = [794, *only, 570]
    sides = [
        pd.DataFrame({"stream": "A", "seed": 1, "instances": sum(counts), "correct": [bits]})
        for bits in np.packbits(np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], counts, axis=1), axis=1)
    ]
    assert mcnemar(*sides).loc[("A", 1)].tolist() == close([*only, p])
