"""Reports on chosen runs, and the tables that a paper takes from them."""

import numpy as np
import pytest

from rhosweep.errors import InputError
from tests.analysis.stored import make_plan, report, store, table_in

LEARNERS = {"arf(trees=5, depth=2)": [1.0, 2.0, 3.0], "arf(trees=9)": [1.0, 2.0], "tree": [None]}


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    plan = make_plan(LEARNERS, ["SEA", "LED", "a,b"], seeds=3)

    def skip(run):
        return (run["learner"], run["stream"], run["seed"]) == ("arf(trees=9)", "LED", 1)

    return store(tmp_path_factory.mktemp("sweep"), plan, skip=skip, runs_per_file=99)


def test_chosen_runs_come_in_the_order_given_and_leave_the_whole_report_alone(sweep):
    whole = report(sweep)
    found = report(sweep, learners="tree, arf(trees=5, depth=2)", streams=["a,b", "sea"], seeds="2")
    assert found.out == whole.out / "chosen" and found.missing.empty
    assert list(found.means.score) == ["a,b", "SEA"] and set(found.runs["seed"]) == {1, 2}
    assert table_in(found, "learners-accuracy") == {
        "tree": [51.5] * 3,
        "arf(trees=5, depth=2) λ=2": [75.5] * 3,
    }
    names = ["learner", "stream", "seed", "accuracy"]
    assert found.runs[names].equals(found.expected[names])
    assert len((whole.out / "runs.csv").read_text().splitlines()) == 1 + 52


def test_a_name_stands_for_its_settings_and_lambdas_spare_learners_without_one(sweep):
    found = report(sweep, learners="arf,tree", lambdas=[1])
    assert found.runs["learner"].unique().tolist() == list(LEARNERS)
    assert set(found.runs["lambda"].dropna()) == {1} and len(found.missing) == 1
    assert not any("No seed" in note or "Left out" in note for note in found.notes)


def test_a_learner_that_lacks_the_chosen_lambda_is_not_dropped_in_silence(sweep):
    note = "Left out, with no run of the chosen λs and seeds: arf(trees=9)."
    assert note in report(sweep, learners="arf,tree", lambdas="3").notes
    assert not any("Left out" in one for one in report(sweep, learners="tree", lambdas="3").notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learners": "tre"}, "Did you mean 'tree'"),
        ({"streams": "SEA,AGR"}, "unknown stream 'AGR'"),
        ({"lambdas": "2-4"}, "no run has λ 4. There are: 1, 2, 3"),
        ({"seeds": 5}, "no run has seed 4, 5"),
        ({"learners": "arf(trees=9)", "lambdas": "3"}, "no run is of the chosen"),
        ({"stream": "SEA"}, "Did you mean 'streams'"),
    ],
)
def test_a_choice_that_fits_nothing_is_named(sweep, options, message):
    with pytest.raises(InputError, match=message):
        report(sweep, **options)


def test_the_spread_is_the_standard_deviation_over_seeds(tmp_path):
    scores = np.random.default_rng(0).normal(80, 3, (2, 4))

    def measure(run):
        return {"accuracy": scores["AB".index(run["stream"]), run["seed"] - 1], "cpu_seconds": 1.0}

    found = report(store(tmp_path, make_plan({"tree": [None]}, "AB", seeds=4), measure))
    expected = [f"{one.mean():.2f} ± {one.std(ddof=1):.2f}" for one in (*scores, scores.mean(0))]
    assert table_in(found, "learners-accuracy-sd") == {"tree": expected}
    text = (found.out / "tables/learners-accuracy-sd.tex").read_text()
    assert r"\label{tab:learners-accuracy-sd}" in text
    assert (found.out / "tables/learners-accuracy-sd.tabular.tex").read_text() in text


def test_a_report_prints_as_its_verdicts_and_notes(sweep):
    found = report(sweep, learners="arf(trees=9)")
    lines = repr(found).splitlines()
    assert lines[0] == f"arf(trees=9): {found.verdicts['arf(trees=9)'].headline}"
    assert found.notes[0] in lines and lines[-1].endswith("chosen/index.html")
