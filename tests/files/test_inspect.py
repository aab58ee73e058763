"""`rhosweep inspect`, and the options of files on the command line."""

import json
import sys

import pytest

from rhosweep.cli import main

TABLE = "Survey\n\nid;size;town;day;Label\n" + "".join(
    f"{i};{'?' if i == 3 else f'{i},5'};{['Oslo', 'Bern'][i % 2]};{i + 1}.1.2024;{'np'[i // 15]}\n"
    for i in range(20)
)


@pytest.fixture
def command(monkeypatch, capsys):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["rhosweep", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return call


def test_it_shows_how_a_file_is_read(command, save):
    status, out, _ = command("inspect", save(TABLE, "a.csv"))
    assert status == 0
    assert [" ".join(line.split()) for line in out.splitlines() if line] == [
        "read as separated by ';', header on line 3, title 'Survey' skipped",
        "rows 20",
        "columns 5",
        "target Label",
        "classes 2: n (15), p (5)",
        "# column type role missing values",
        "1 id nominal left out 0 20 levels: 0, 1, 2, 3, … (ids, by its name)",
        "2 size numeric feature 1 0.5 to 19.5 (decimal comma)",
        "3 town nominal feature 0 2 levels: Oslo, Bern",
        "4 day date feature 0 2024-01-01 to 2024-01-20 (%d.%m.%Y)",
        "5 Label nominal target 0 2 levels: n, p",
        "Note: leaving out 'id', which differs in every row.",
        "Note: the rows are sorted by class, so repeating the last label scores nearly 100%: "
        "set `shuffle` or `order_by`.",
    ]


def test_options_and_json(command, save):
    options = ["--drop", "id,size", "--drop", "-1", "--target", "TOWN", "--json"]
    found = json.loads(command("inspect", save(TABLE, "a.csv"), *options)[1])
    roles = [column["role"] for column in found["columns"]]
    assert roles == ["dropped", "dropped", "target", "feature", "dropped"]
    assert found["classes"] == {"Bern": 10, "Oslo": 10}


def test_row_numbers_are_shown_as_left_out(command, save):
    path = save(TABLE.replace("id;", "no;"), "a.csv")
    found = json.loads(command("inspect", path, "--shuffle", "--drop", "day", "--json")[1])
    roles = [column["role"] for column in found["columns"]]
    assert roles == ["left out", "feature", "feature", "dropped", "target"]


def test_a_file_with_no_classes_is_shown_and_a_wrong_target_is_an_error(command, save):
    path = save("x,y\n1,0.5\n2,1.5\n", "a.csv")
    status, out, _ = command("inspect", path)
    assert status == 0 and "A sweep would refuse" in out and "continuous" in out
    status, out, error = command("inspect", path, "--target", "y")
    assert status == 2 and "rows     2" in out and "continuous" in error
    assert command("inspect", save("", "a.csv"))[0] == 2


def test_a_name_cannot_move_the_cursor(command, save):
    out = command("inspect", save('x,"\x1b[2J{0}\ny"\n1,\x1b[1ma\n2,b\n', "a.csv"))[1]
    assert "\x1b" not in out and r"\x1b[2J{0}\ny" in out


def test_a_sweep_takes_the_same_options(command, save):
    plan = ["plan", "paper", "--no-pilot", "--streams"]
    path = save(TABLE.replace("19,5", "abc"), "a.csv")
    assert command(*plan, path)[0] == 2
    assert "a (20)" in command(*plan, path, "--drop", "size", "--shuffle")[1]
    assert "no stream here is a file" in command(*plan, "SEA", "--shuffle")[2]
