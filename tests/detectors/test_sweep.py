import numpy as np
import pytest
from scipy import stats

import rhosweep
from rhosweep.analysis.terminal import show_report
from tests.analysis.stored import table_in

NEW_RULE = {
    "name": "<new>",
    "kind": "drift",
    "concepts": [{"kind": "agrawal", "function": number} for number in (1, 2)],
}
SWEEP = {
    "instances": 2000,
    "seeds": 2,
    "streams": [NEW_RULE, "RTG"],
    "learners": [
        {"kind": "window-forest", "window": [200, 250], "share": [0.2, 0.3], "trees": 20},
        {"kind": "with-detector", "detector": {"kind": ["adwin", "river:drift.NoDrift"]}},
        {"kind": "hoeffding-tree"},
    ],
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    outcome = rhosweep.run(SWEEP, tmp_path_factory.mktemp("sweep"), workers=1, progress=False)
    assert outcome.status.done == outcome.status.total
    return outcome.report


def test_the_report_scores_the_stored_alarms(report, capsys):
    runs = rhosweep.load(*report.sweeps, parts=["events"])
    adwin = runs[runs["learner"].str.contains("adwin") & (runs["stream"] == "<new>")]
    (first,), (second,) = (events["index"] - 1000 for events in adwin["events"])
    assert list(table_in(report, "detection").values())[-2:] == [
        [(first + second) / 2, 0, 0, 100, 100],
        ["", 1, 0, "", 0],
    ]
    page = (report.out / "index.html").read_text()
    assert "Alarms against the 1 known drift of &lt;new&gt;" in page
    assert {"alarms.png", "windows.pdf"} <= {path.name for path in report.out.glob("figures/*")}
    show_report(report)
    assert "Alarms against the 1 known drift of <new>" in capsys.readouterr().out


def test_the_grid_and_mcnemars_counts_are_those_of_the_runs(report):
    runs = rhosweep.load(*report.sweeps, parts=["correct"]).query("stream == '<new>'")
    means = runs.groupby("learner", sort=False)["accuracy"].mean()
    places = ["200, 0.2", "200, 0.3", "250, 0.2", "250, 0.3"]
    assert table_in(report, "windows") == {
        place: [pytest.approx(mean)] for place, mean in zip(places, means, strict=False)
    }
    best, (rival, _, only_best, only_rival, p, seeds) = table_in(report, "mcnemar").popitem()
    assert (best, rival) == (means[:4].idxmax(), "hoeffding-tree")
    bits = runs.set_index(["learner", "seed"])["correct"].map(np.unpackbits)
    gains = np.stack(bits[best]).astype(int) - np.stack(bits[rival])
    counts = np.array([(gains > 0).sum(axis=1), (gains < 0).sum(axis=1)])
    assert [only_best, only_rival] == counts[:, 0].tolist()
    chances = stats.chisquare(counts).pvalue
    assert p == pytest.approx(chances[0])
    decided = gains.sum(axis=1)[chances < 0.05]
    assert seeds == f"{sum(decided > 0)}, {sum(decided < 0)} of 2"


def test_the_built_in_sweep_finds_the_real_data(real_data):
    plan = rhosweep.plan("window-forest", pilot=False, data=real_data).plan
    lengths = {stream.name: stream.instances for stream in plan.streams}
    assert (lengths["aaii"], lengths["electricity"]) == (1094, 20_000)
