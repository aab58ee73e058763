"""The options of `report` and `rho`."""

import pytest
from typer.testing import CliRunner

from rhosweep.cli.commands import app
from rhosweep.sweep.plan import Plan, PlannedLearner, Variant
from tests.analysis.stored import make_plan, store

RESULTS = {10: (70, 10), 20: (74, 20), 100: (75, 60)}


@pytest.fixture
def sizes(tmp_path):
    def measure(run):
        kappa, work = RESULTS[int(run["learner"].removeprefix("arf(trees=")[:-1])]
        return {"accuracy": 50.0, "cpu_seconds": 1.0, "kappa": kappa, "work": work}

    learners = tuple(
        PlannedLearner("arf", {"trees": trees}, (Variant(6.0, {}, str(trees)),))
        for trees in RESULTS
    )
    plan = make_plan(seeds=5)
    return store(tmp_path, Plan(learners, plan.streams, plan.seeds), measure)


def test_report_and_rho_agree_along_another_parameter(sizes):
    basis = ["--metric", "kappa", "--cost", "work", "--along", "trees"]
    out = sizes / "report/kappa-work-trees"
    reported = CliRunner().invoke(app, ["report", str(sizes), "--no-figures", *basis])
    assert "ρ of arf(λ=6), from kappa and work" in reported.stdout
    assert "Verdict: trees=20 is best." in reported.stdout
    alone = CliRunner().invoke(app, ["rho", str(out / "runs.csv"), *basis])
    assert alone.stdout == reported.stdout.partition("Kappa (%)")[0]
    assert (out / "rho.csv").read_text().startswith("learner,trees,SEA,LED,Avg\narf(λ=6),10,18.18")
    assert not (out / "figures").exists()
