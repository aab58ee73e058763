"""Tests between contenders, which are the learners and λs in a table of runs.

To compare learners at one λ, or the λs of one learner, pass only those rows.
"""

import itertools
import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # Loads scipy.stats when it is first used, which takes half a second.

from rhosweep.analysis.basis import Basis, require_table
from rhosweep.analysis.means import refuse_repeats
from rhosweep.analysis.parts import require_part
from rhosweep.analysis.stats.trials import Floats
from rhosweep.analysis.wording import counted
from rhosweep.errors import InputError, unknown

LEVEL = 0.05
FEWEST_STREAMS = 6
"""With fewer, two contenders never differ at `LEVEL` over streams, so tests are over seeds."""
_FEWEST_FOR_CHI_SQUARED = 25
# Means of equal scores can differ in their last bits, which ranks would take for a difference.
_DECIMALS = 10


class Anova(NamedTuple):
    statistic: float
    p: float


@dataclass(frozen=True)
class Friedman:
    """Friedman's test and Nemenyi's critical difference, as in Demšar, JMLR 7, 2006."""

    p: float
    ranks: pd.Series
    """Each contender's mean rank, best first. The highest score ranks 1."""
    critical_difference: float
    """Mean ranks that are further apart differ at the 5% level."""
    blocks: int

    def nemenyi(self) -> pd.DataFrame:
        """The p of each pair of contenders."""
        ranks = self.ranks.to_numpy()
        gaps, where = np.unique(np.abs(ranks[:, None] - ranks), return_inverse=True)
        p = scipy.stats.studentized_range.sf(
            gaps / _rank_error(len(ranks), self.blocks), len(ranks), np.inf
        )
        return pd.DataFrame(p[where], self.ranks.index, self.ranks.index)


def friedman(runs: pd.DataFrame, over: str | None = None, **basis: str) -> Friedman:
    """Do the contenders rank alike? `over` is as in `paired_scores`."""
    return friedman_of(paired_scores(runs, over, **basis))


def wilcoxon(runs: pd.DataFrame, over: str | None = None, **basis: str) -> pd.DataFrame:
    """Wilcoxon's signed-rank test of each pair: its mean `difference`, `p` and `p_holm`.

    It warns if there are so few blocks that no `p_holm` could be significant.
    """
    scores = paired_scores(runs, over, **basis)
    pairs = list(itertools.combinations(scores, 2))
    if not wilcoxon_can_tell(len(scores), len(pairs)):
        warnings.warn(
            f"{len(scores)} blocks are too few for any p_holm of {counted(len(pairs), 'pair')} to "
            f'fall below {LEVEL}: pass fewer contenders, or test over="seeds"',
            stacklevel=2,
        )
    return wilcoxon_of(scores, pairs)


def anova(runs: pd.DataFrame, over: str | None = None, **basis: str) -> Anova:
    """One-way ANOVA. It ignores the pairing, so differences between streams count as noise."""
    return anova_of(paired_scores(runs, over, **basis))


def mcnemar(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """McNemar's test of two contenders' runs, for each stream and seed that both have.

    The runs need `parts=["correct"]`. `only_first` counts what `first` alone predicted right.
    """
    keys = ["stream", "seed", "instances"]
    for runs in (first, second):
        require_part(runs, "correct")
        if runs.duplicated(keys).any():
            raise InputError("McNemar's test takes the runs of one learner and λ on each side")
    pairs = first[[*keys, "correct"]].merge(second[[*keys, "correct"]], on=keys)
    if pairs.empty:
        raise InputError("the two sides have no stream and seed in common")
    rows = []
    for one, other in zip(pairs["correct_x"], pairs["correct_y"], strict=True):
        counts = [int(np.bitwise_count(bits).sum()) for bits in (one & ~other, other & ~one)]
        rows.append((*counts, _mcnemar_p(*counts)))
    index = pd.MultiIndex.from_frame(pairs[["stream", "seed"]])
    return pd.DataFrame(rows, index, ["only_first", "only_second", "p"])


def paired_scores(runs: pd.DataFrame, over: str | None = None, **basis: str) -> pd.DataFrame:
    """A column per contender and a row per block, from the seeds that all contenders have.

    Blocks are `"streams"`, as means over seeds, or `"seeds"`: each stream's own. By default they
    are streams if there are six or more.
    """
    require_table(runs)
    # These tests need no cost, and a table need not have one.
    chosen = Basis(**basis)
    table = chosen.select(runs.assign(**{chosen.cost: 0.0}))
    refuse_repeats(table, chosen)
    scores = pair_up(table, chosen, over)
    if min(scores.shape) < 2:
        raise InputError(
            "a test needs two contenders and two streams or seeds that all of them share; "
            f"there are {scores.shape[1]} and {scores.shape[0]}"
        )
    return scores


def pair_up(table: pd.DataFrame, basis: Basis, over: str | None = None) -> pd.DataFrame:
    """`paired_scores` of what `Basis.select` gives. It may be too small to test."""
    if over not in (None, "streams", "seeds"):
        raise unknown("kind of block", str(over), ["streams", "seeds"])
    codes = table.groupby(["learner", "value"], sort=False, dropna=False).ngroup()
    places = table.loc[~codes.duplicated(), ["learner", "value"]]
    several = places["learner"].nunique() > 1
    scores = table.assign(code=codes).pivot(
        index=["stream", "seed"], columns="code", values="score"
    )
    scores = scores.dropna()
    scores.columns = [
        basis.contender(learner if several or pd.isna(value) else "", value)
        for learner, value in places.itertuples(index=False)
    ]
    by_stream = scores.groupby(level="stream").mean()
    use_streams = over == "streams" if over else len(by_stream) >= FEWEST_STREAMS
    return by_stream if use_streams else scores


def friedman_of(scores: pd.DataFrame) -> Friedman:
    blocks, contenders = scores.shape
    ranks = scores.round(_DECIMALS).rank(axis="columns", ascending=False).mean()
    critical = scipy.stats.studentized_range.ppf(1 - LEVEL, contenders, np.inf)
    return Friedman(
        friedman_p(scores.to_numpy()),
        ranks.sort_values(kind="stable"),
        float(critical * _rank_error(contenders, blocks)),
        blocks,
    )


def friedman_p(scores: Floats) -> float:
    """Rows are blocks. For two columns this is the sign test, which has an exact p."""
    scores = scores.round(_DECIMALS)
    if not (untied := np.count_nonzero(np.ptp(scores, axis=1))):
        return 1.0
    if scores.shape[1] == 2:
        return float(
            scipy.stats.binomtest(int((scores[:, 0] > scores[:, 1]).sum()), int(untied)).pvalue
        )
    return float(scipy.stats.friedmanchisquare(*scores.T).pvalue)


def friedman_can_tell(blocks: int, contenders: int) -> bool:
    """Whether it would be significant if all blocks agreed on the order."""
    return blocks > 1 and friedman_p(np.tile(np.arange(contenders), (blocks, 1))) < LEVEL


def wilcoxon_can_tell(blocks: int, pairs: int) -> bool:
    """Whether Holm's p would be significant if all blocks agreed on a pair."""
    return pairs * 2 * 0.5**blocks < LEVEL


def wilcoxon_of(scores: pd.DataFrame, pairs: list[tuple[str, str]]) -> pd.DataFrame:
    rows = []
    for first, second in pairs:
        differences = (scores[first] - scores[second]).round(_DECIMALS).to_numpy()
        rows.append((differences.mean(), _wilcoxon_p(differences[differences != 0])))
    index = pd.MultiIndex.from_tuples(pairs, names=["first", "second"])
    table = pd.DataFrame(rows, index, ["difference", "p"])
    return table.assign(p_holm=holm(table["p"].to_numpy()))


def anova_of(scores: pd.DataFrame) -> Anova:
    values = scores.to_numpy().round(_DECIMALS)
    if not np.ptp(values, axis=0).any():
        return Anova(np.inf, 0.0) if np.ptp(values) else Anova(0.0, 1.0)
    return Anova(*map(float, scipy.stats.f_oneway(*values.T)))


def holm(p: Floats) -> Floats:
    """Holm's adjustment for testing all of these.

    >>> holm(np.array([0.04, 0.01, 0.03])).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def _rank_error(contenders: int, blocks: int) -> float:
    return float(np.sqrt(contenders * (contenders + 1) / (12 * blocks)))


def _wilcoxon_p(differences: Floats) -> float:
    if len(differences) < 2:
        return 1.0
    ranks = scipy.stats.rankdata(np.abs(differences))
    tied = len(set(ranks)) < len(ranks)
    if len(ranks) > 13 or not tied:
        return float(scipy.stats.wilcoxon(differences, method="approx" if tied else "auto").pvalue)
    # With ties `wilcoxon` tries these signs too, but one at a time, which is 30 times slower.
    signed = [np.sign(differences) * ranks]
    return float(scipy.stats.permutation_test(signed, np.sum, permutation_type="samples").pvalue)


def _mcnemar_p(only_first: int, only_second: int) -> float:
    total = only_first + only_second
    if total >= _FEWEST_FOR_CHI_SQUARED:
        return float(scipy.stats.chi2.sf((only_first - only_second) ** 2 / total, 1))
    return float(scipy.stats.binomtest(only_first, total).pvalue) if total else 1.0
