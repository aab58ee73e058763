"""The scripts in examples/, on sweeps that really ran."""

import runpy
import shutil
import sys
from pathlib import Path

import pytest

import rhosweep

EXAMPLES = Path(__file__).parents[1] / "examples"
EXPECTED = {
    "which_lambda.py": ["probability of being best", "last-window accuracy", "On work"],
    "compare_sweeps.py": ["Friedman's p", "first/arf λ=1", "second/arf λ=6", "on_front"],
    "after_a_drift.py": ["recovery", "only_first", "AGR_a"],
}


@pytest.fixture(scope="module")
def sweeps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweeps")
    settings = {"streams": ["AGR_a"], "lambdas": "1,3,6", "seeds": 5, "instances": 8000}
    rhosweep.run("paper", folder / "first", workers=1, progress=False, **settings)
    return [str(folder / "first"), str(shutil.copytree(folder / "first", folder / "second"))]


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.py")))
def test_example(name, sweeps, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name, *sweeps])
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    shown = capsys.readouterr().out
    assert all(words in shown for words in EXPECTED[name]) and "nan" not in shown.lower()


@pytest.mark.parametrize("name", EXPECTED)
def test_without_a_folder_an_example_says_how_it_is_called(name, monkeypatch):
    monkeypatch.setattr(sys, "argv", [name])
    with pytest.raises(SystemExit, match=f"examples/{name} DIR"):
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
