import csv
import shutil

import pandas as pd
import pytest

from rhosweep.analysis.reducer import load
from rhosweep.analysis.timing_table import rho_of_table
from rhosweep.errors import InputError
from rhosweep.sweep.manifest import write_manifest
from tests.analysis.stored import make_plan, report, store

RHO = pytest.approx([200 / 11, 82, 200 / 11])


def written(folder, name):
    return pd.read_csv(folder / "report" / f"{name}.csv")


def test_the_tables_of_a_complete_sweep(tmp_path):
    found = report(store(tmp_path, make_plan()))
    assert found.notes == () and found.missing.empty
    for name, expected in [("accuracy", [71.5, 75.5, 76.5]), ("time", [7.5, 15, 45]), ("rho", RHO)]:
        table = written(tmp_path, name)
        assert list(table) == ["learner", "lambda", "SEA", "LED", "Avg"]
        assert table["lambda"].tolist() == [1, 2, 3]
        assert table["LED"].tolist() == expected and table["Avg"].tolist() == expected
    runs = pd.read_csv(tmp_path / "report/runs.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(runs, load(tmp_path)[list(runs)], check_dtype=False)
    assert len(runs) == 12


def test_an_incomplete_sweep_reports_what_is_complete(tmp_path):
    def skip(run):
        return run["lambda"] == 3 and (run["seed"] == 2 or run["stream"] == "LED")

    found = report(store(tmp_path, make_plan(), skip=skip))
    assert len(found.missing) == 3 and len(written(tmp_path, "runs")) == 9
    assert written(tmp_path, "accuracy")["Avg"].tolist() == [71, 75, 76]
    assert list(written(tmp_path, "rho")) == ["learner", "lambda", "SEA", "Avg"]
    notes = " ".join(found.notes)
    assert "9 of 12" in notes and "arf on SEA seed 2 λ=3" in notes and "on LED." in notes


def test_a_lambda_that_never_finished_does_not_shrink_the_grid(tmp_path):
    found = report(store(tmp_path, make_plan(), skip=lambda run: run["lambda"] == 3))
    assert found.rho is None and "8 of 12" in found.notes[0]


def test_averages_of_learners_are_over_the_same_streams(tmp_path):
    plan = make_plan({"a": [None], "b": [None]})
    report(store(tmp_path, plan, skip=lambda r: (r["learner"], r["stream"]) == ("b", "LED")))
    assert written(tmp_path, "accuracy")["Avg"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("learners", "notes"),
    [({"tree": [None]}, 0), ({"tree": [None], "arf": [6.0]}, 0), ({"arf": [6.0]}, 1)],
)
def test_a_comparison_of_methods_gets_no_note_on_rho(tmp_path, learners, notes):
    found = report(store(tmp_path, make_plan(learners)))
    assert sum("needs two values" in note for note in found.notes) == notes


def test_learners_without_a_lambda_axis_get_every_table_but_rho(tmp_path):
    plan = make_plan({"tree": [None], "arf": [1.0, 2.0, 3.0], "moa": [6.0]})
    found = report(store(tmp_path, plan))
    assert written(tmp_path, "time")["learner"].tolist() == ["tree", "arf", "arf", "arf", "moa"]
    assert written(tmp_path, "accuracy")["Avg"][0] == 51.5
    assert written(tmp_path, "rho")["Avg"].tolist() == RHO
    assert found.notes == ("ρ of moa needs two values of λ, and there is only λ=6.",)
    pd.testing.assert_frame_equal(rho_of_table(tmp_path / "report/runs.csv").rho, found.rho.rho)


@pytest.mark.parametrize(
    ("plan", "runs"), [(make_plan({"arf": [2.0]}), 4), (make_plan(instances=5), 0)]
)
def test_nothing_of_an_earlier_plan_stays_in_the_tables(tmp_path, plan, runs):
    report(store(tmp_path, make_plan()))
    write_manifest(tmp_path, plan)
    assert report(tmp_path).rho is None
    assert not (tmp_path / "report/rho.csv").exists()
    assert len(written(tmp_path, "runs")) == len(load(tmp_path)) == runs


def test_names_stay_text_and_never_take_another_column(tmp_path):
    names = ["=1+1", "'=1+1", "@x", "Avg", "Avg (stream)", "lambda", 'a,"b"', "NA", "007"]
    found = report(store(tmp_path, make_plan({"-arf": [1.0, 2.0, 3.0]}, names, seeds=1)))
    for path in (tmp_path / "report").glob("*.csv"):
        rows = list(csv.reader(path.read_text().splitlines()))
        assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
        assert len(set(rows[0])) == len(rows[0])
    table = written(tmp_path, "rho")
    assert table["lambda"].tolist() == [1, 2, 3] and table["lambda (stream)"].tolist() == RHO
    pd.testing.assert_frame_equal(rho_of_table(tmp_path / "report/runs.csv").rho, found.rho.rho)


@pytest.mark.parametrize("absent", [[], ["attempts"], ["attempts", "plans", "manifest.json"]])
def test_a_copied_folder_gives_the_same_runs(tmp_path, absent):
    original = report(store(tmp_path / "original", make_plan()))
    ignore = shutil.ignore_patterns("report", *absent)
    copy = shutil.copytree(original.sweeps[0], tmp_path / "copy", ignore=ignore)
    shutil.rmtree(original.sweeps[0])
    pd.testing.assert_frame_equal(load(copy), original.runs)
    pd.testing.assert_frame_equal(report(copy).runs, original.runs)
    assert written(copy, "rho")["Avg"].tolist() == RHO


def test_a_results_file_can_stand_for_its_sweep(tmp_path):
    original = report(store(tmp_path / "sweep", make_plan()))
    assert report(tmp_path / "sweep/results.h5").out == original.out
    sent = shutil.copy(tmp_path / "sweep/results.h5", tmp_path / "sent.h5")
    with pytest.raises(InputError, match="give --out"):
        report(sent)
    assert report(sent, out=tmp_path / "out", figures=True).rho.average.tolist() == RHO


def test_runs_that_only_results_h5_holds_survive_a_new_plan(tmp_path):
    original = report(store(tmp_path, make_plan()))
    shutil.rmtree(tmp_path / "attempts")
    report(store(tmp_path, make_plan(instances=5)))
    write_manifest(tmp_path, make_plan())
    pd.testing.assert_frame_equal(report(tmp_path).runs, original.runs)


def test_damaged_files_are_named_or_made_anew(tmp_path):
    store(tmp_path, make_plan())
    (tmp_path / "attempts/cut.h5").write_bytes(b"\x89HDF")
    (tmp_path / "results.h5").write_bytes(b"")
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path / "results.h5")
    assert "cut.h5" in report(tmp_path).notes[0]
    assert len(load(tmp_path / "results.h5")) == 12


def test_another_folder_is_refused_and_left_alone(tmp_path):
    with pytest.raises(InputError, match="not a sweep's folder"):
        report(tmp_path)
    assert not list(tmp_path.iterdir())
