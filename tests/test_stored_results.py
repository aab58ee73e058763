"""Folders that released versions wrote must open whole. Add one for each format; change none."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rhosweep

STORED = sorted((Path(__file__).parent / "stored").iterdir())


@pytest.fixture(params=STORED, ids=lambda path: path.name)
def stored(request):
    return request.param


@pytest.mark.parametrize("lacking", [(), ("results.h5",), ("attempts", "plans", "manifest.json")])
def test_report_gives_the_tables_written_at_the_time(stored, lacking, tmp_path):
    copy = tmp_path / "copy"
    shutil.copytree(stored, copy, ignore=shutil.ignore_patterns("report", *lacking))
    rhosweep.report(copy, figures=False)
    for name in ("runs.csv", "rho.csv"):
        then, now = (pd.read_csv(folder / "report" / name) for folder in (stored, copy))
        pd.testing.assert_frame_equal(now[then.columns], then)


def test_curves_events_and_predictions_agree_with_the_scores(stored):
    runs = rhosweep.load(stored, parts=["curves", "events", "correct"])
    assert len(runs) == rhosweep.status(stored).done == len(pd.read_csv(stored / "report/runs.csv"))
    assert runs["warnings"].sum() > 0
    for run in runs.itertuples():
        correct = np.unpackbits(run.correct, count=run.instances)
        assert 100 * correct.mean() == pytest.approx(run.accuracy)
        assert run.curves["accuracy"].mean() == pytest.approx(run.accuracy, abs=1e-3)
        assert len(run.events) == run.warnings + run.replacements
