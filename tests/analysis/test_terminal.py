import re

import pandas as pd
import pytest

from rhosweep.analysis.rho import rho_table
from rhosweep.analysis.terminal import rho_csv, show_report, show_rho
from tests.analysis.stored import make_plan, measured, report, store


def runs_on(streams, learners=("arf",)):
    names = [
        {"learner": learner, "stream": stream, "lambda": value, "seed": 1}
        for learner in learners
        for stream in streams
        for value in (1, 2, 3)
    ]
    return pd.DataFrame({**run, **measured(run)} for run in names)


@pytest.mark.parametrize("terminal", [False, True])
def test_thirty_streams_lose_no_digit(capsys, monkeypatch, terminal):
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setattr("rich.console.Console.is_terminal", terminal)
    streams = [f"my stream {number:02}" for number in range(30)]
    show_rho(rho_table(runs_on(streams)))
    shown = re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out)
    assert shown.count("18.18") == 62 and shown.count("*82.00") == 31
    assert all(stream in shown for stream in streams)
    assert (max(map(len, shown.splitlines())) <= 60) == terminal
    assert "Verdict: λ=2 has the highest ρ" in shown


def test_names_are_neither_markup_nor_control_codes(capsys):
    show_rho(rho_table(runs_on(["[bold]a[/]", "[/x]", ":smile:", "a\x1b[2J"], ["[red]"])))
    shown = capsys.readouterr().out
    assert all(name in shown for name in ["[bold]a[/]", "[/x]", ":smile:", r"a\x1b[2J", "[red]"])


def test_ties_are_said(capsys):
    show_rho(rho_table(runs_on(["SEA"]).query("`lambda` != 2")))
    shown = capsys.readouterr().out
    assert "on SEA: a tie between 1 and 3" in shown and "λ=1 and 3 tie for the highest" in shown


def test_a_report_shows_each_learner_and_keeps_notes_apart(tmp_path, capsys):
    show_report(report(store(tmp_path, make_plan({"arf": [1.0, 2.0, 3.0], "tree": [6.0]}))))
    shown, notes = capsys.readouterr()
    assert "*82.00" in shown and re.search(r"arf λ=2 +\*75.50.*\ntree λ=6 +51.50", shown)
    assert "needs two values" in notes and "needs two values" not in shown


def test_csv_names_the_learner_only_among_several():
    assert rho_csv(rho_table(runs_on(["=1+1"]))).startswith("stream,lambda,rho\n'=1+1,1,18.1818\n")
    several = rho_csv(rho_table(runs_on(["rho"], ["a", "b"]))).splitlines()
    assert (several[0], several[-2]) == ("stream,lambda,rho,learner", "rho,2,82.0000,b")
