from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import rhosweep
from rhosweep.analysis.rho import rho_table
from rhosweep.analysis.stats.bootstrap import rho_intervals
from rhosweep.analysis.stats.tradeoffs import against_default, grid_sensitivity, pareto_front
from rhosweep.analysis.stats.verdict import verdict
from rhosweep.errors import InputError
from tests.analysis.simulated import TRUTHS, rates

PAPER = pd.read_csv(Path(__file__).parents[1] / "reference/paper-synthetic.csv")


def sweep(accuracy, seconds, seeds=8, noise=0.05, streams="AB", lambdas=(1, 2, 3, 6)):
    random = np.random.default_rng(0)
    rows = [
        (stream, seed, value, mean + random.normal(0, noise), time * random.normal(1, noise / 10))
        for stream in streams
        for seed in range(seeds)
        for value, mean, time in zip(lambdas, accuracy, seconds, strict=True)
    ]
    return pd.DataFrame(rows, columns=["stream", "seed", "lambda", "accuracy", "cpu_seconds"])


CLEAR = sweep([70, 74, 74.5, 75], [10, 20, 40, 60])


def test_the_papers_numbers_elect_3_and_do_not_bear_it_out():
    (found,) = verdict(PAPER).values()
    assert found.best == 3 and not found.is_clear and "too few seeds" in found.headline
    assert round(found.noise.p, 2) == 0.67 and "differences are within noise" in str(found)
    assert grid_sensitivity(PAPER).loc[("", "1 to 4")].tolist() == [[1], True]
    assert "the grid 1 to 4 elects λ=1" in str(found)
    # The Avg cells of the paper's Tables 2 and 3.
    gain = against_default(PAPER).loc[("", "Avg")]
    assert gain["speed_up"] == pytest.approx(221.36 / 100.23, abs=1e-3)
    assert gain["change"] == pytest.approx(89.70 - 89.38, abs=0.01)
    assert pareto_front(PAPER).xs("").query("on_front").index.tolist() == [1, 2, 3, 8]


def test_each_smaller_grid_is_rho_of_those_runs():
    for (_, grid), best in grid_sensitivity(PAPER)["best"].items():
        first, *_, last = grid.split()
        query = f"`lambda` != {last}" if first == "without" else f"{first} <= `lambda` <= {last}"
        assert rho_table(PAPER.query(query)).best("") == best


def test_a_clear_winner():
    (found,) = verdict(CLEAR).values()
    assert found.headline == "λ=2 is best." and found.intervals["p_best"].tolist() == [0, 1, 0, 0]
    assert "larger than noise" in str(found) and "λ=2 is 3.0" in str(found)


def test_lambdas_that_are_alike_cannot_be_told_apart():
    (found,) = verdict(sweep([70, 74, 74, 75], [10, 20, 20, 60])).values()
    assert found.headline == "λ=2 and 3 cannot be told apart."
    assert found.intervals["p_best"][[2, 3]].sum() == pytest.approx(1)


def test_results_without_any_noise():
    (found,) = verdict(sweep([70] * 4, [1, 1, 2, 3], noise=0)).values()
    assert found.contenders == [1, 2] and found.noise.p == 1
    assert found.intervals["p_best"].tolist() == [0.5, 0.5, 0, 0]


def test_four_seeds_on_one_stream_are_too_few():
    runs = CLEAR.query("stream == 'A' or seed < 4")
    with pytest.warns(UserWarning, match="too few seeds"):
        assert rho_intervals(runs)[["low", "high", "p_best", "contends"]].isna().all(axis=None)
    assert "and B has 4" in str(verdict(runs))
    assert rho_intervals(CLEAR.query("stream == 'A' or seed < 5"))["low"].notna().all()


def test_whole_seeds_are_resampled():
    """What all λs of a seed share cancels, and a copy of a stream adds no certainty."""
    one = CLEAR.query("stream == 'A'")
    shifted = one.assign(accuracy=one["accuracy"] + 3 * one["seed"])
    twice = pd.concat([one, one.assign(stream="copy")]).sample(frac=1, random_state=0)
    for runs in (shifted, twice):
        pd.testing.assert_frame_equal(rho_intervals(runs), rho_intervals(one))


def test_the_change_has_the_interval_of_a_paired_t_test():
    scores = CLEAR.query("stream == 'A'").pivot(index="seed", columns="lambda", values="accuracy")
    low, high = stats.ttest_rel(scores[2], scores[6]).confidence_interval()
    found = against_default(CLEAR).loc[("", "A")]
    assert found[["change_low", "change_high"]].tolist() == pytest.approx([low, high])
    with pytest.raises(InputError, match="5 is in no learner's grid"):
        against_default(CLEAR, 5)


def test_the_change_of_a_winner_among_equals_allows_for_its_luck():
    runs = sweep([70, 74, 74, 75], [10, 20, 20, 60])
    found = against_default(runs).loc[("", "Avg")]
    scores = runs.pivot_table("accuracy", "seed", "lambda")
    expected = stats.ttest_rel(scores[found["best"]], scores[6]).confidence_interval(1 - 0.05 / 2)
    assert found[["change_low", "change_high"]].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("name", TRUTHS)
@pytest.mark.parametrize(("seeds", "streams", "sweeps"), [(5, 1, 150), (10, 6, 40)])
def test_error_rates_are_as_stated(name, seeds, streams, sweeps):
    found = rates(TRUTHS[name], seeds, streams, sweeps)
    least = stats.binom.ppf(0.002, sweeps, 0.95) / sweeps
    assert all(found[what] >= least for what in found if what.endswith(("covered", "kept")))
    if name.startswith("equal"):
        assert found["within noise"] >= least
    if name.endswith("noise 0.1"):
        assert found["within noise"] == 0 and found["ρ covered"] < 0.99
        assert streams == 1 or found["one winner"] > 0.6


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=9))
def test_the_front_holds_what_nothing_beats(points):
    runs = pd.DataFrame(points, columns=["accuracy", "seconds"])
    runs = runs.assign(stream="A", **{"lambda": runs.index + 1})
    unbeaten = [
        not any(a >= score and s <= cost and (a, s) != (score, cost) for a, s in points)
        for score, cost in points
    ]
    assert pareto_front(runs)["on_front"].tolist() == unbeaten


def test_rho_along_another_parameter_holds_the_rest_fixed():
    results = {10: (70, 10), 20: (74, 20), 100: (75, 60)}
    runs = pd.DataFrame(
        [
            (f"arf(trees={trees}, base.kind={kind})", "A", value, score + (kind == "b"), cost)
            for trees, (score, cost) in results.items()
            for kind in "ab"
            for value in (1, 6)
        ],
        columns=["learner", "stream", "lambda", "kappa", "work"],
    )
    basis = {"metric": "Kappa", "cost": "work"}
    table = rho_table(runs, along="trees", **basis)
    assert len(table.learners) == 4 and table.rho.index.names == ["learner", "trees"]
    assert table.average["arf(base.kind=b, λ=6)"].round().to_dict() == {10: 18, 20: 82, 100: 18}
    assert verdict(runs, along="base.kind", **basis)["arf(trees=20, λ=1)"].best == "b"
    with pytest.raises(InputError, match="Did you mean 'trees'"):
        rho_table(runs, along="tree", **basis)


def test_streams_that_pull_opposite_ways_are_not_called_alike():
    rising = sweep([70, 74, 78, 82], [1, 2, 3, 4], seeds=1, noise=0, streams="ABC")
    runs = pd.concat(
        [rising, rising.assign(stream=rising["stream"] * 2, accuracy=lambda r: 152 - r["accuracy"])]
    )
    text = str(verdict(runs))
    assert "0.00 points on average, and 12.00 on A" in text and "agree on no order" in text


def test_a_stream_with_one_seed_is_not_called_within_noise():
    assert "within noise" not in str(verdict(CLEAR.query("stream == 'A' or seed == 0")))


@pytest.mark.parametrize("name", ["verdict", "friedman", "timing_audit", "drift_recovery"])
def test_a_folder_in_place_of_its_runs_is_named(name):
    with pytest.raises(InputError, match=r"rhosweep\.load\(DIR"):
        getattr(rhosweep, name)("results/correct")
