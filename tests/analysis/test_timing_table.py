import io
from pathlib import Path

import pandas as pd
import pytest

from rhosweep.analysis import timing_table
from rhosweep.analysis.terminal import rho_csv
from rhosweep.analysis.timing_table import rho_of_table
from rhosweep.errors import InputError

REFERENCE = Path(__file__).parents[1] / "reference"
HEADER = "stream,lambda,accuracy,seconds\n"
CLEAN = HEADER + "Café,1,70.5,500.5\nCafé,2,74.5,1000.5\nCafé,3,75.5,3000.5\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def read(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode(encoding))
    return rho_of_table(path, encoding if encoding.startswith("cp") else None)


@pytest.mark.parametrize("name", ["paper-synthetic.csv", "paper-case-studies.csv"])
def test_the_papers_tables_are_reproduced(name):
    published = pd.read_csv(REFERENCE / name)
    ours = pd.read_csv(io.StringIO(rho_csv(rho_of_table(REFERENCE / name))))
    pd.testing.assert_frame_equal(ours, published[["stream", "lambda", "rho"]], rtol=0, atol=0.01)


def test_the_paper_elects_lambda_3():
    assert rho_of_table(REFERENCE / "paper-synthetic.csv").best("") == [3]


SAVED = {
    "decimal commas": SEMICOLONS,
    "grouped digits": SEMICOLONS.replace("000,5", ".000,5"),
    "grouped whole numbers": HEADER + 'Café,1,70.5,500\nCafé,2,74.5,"1,000"\nCafé,3,75.5,"3,000"',
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": CLEAN.replace(",", "    "),
    "markdown": "| " + CLEAN.replace(",", " | ").replace("\n", " |\n|---|---|---|---|\n| "),
    "title": "Accuracy and seconds, by stream and lambda\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\r\n,,,\r\n\r\n"),
    "headings": CLEAN.replace(HEADER, "Stream, λ, ACCURACY (%), Time [s]\n"),
    "percent signs": CLEAN.replace(".5,", ".5 %,"),
    "extra columns": "".join(f"x,{line},y\n" for line in CLEAN.splitlines()),
    "files joined": CLEAN.replace("Café,3", HEADER + "Café,3"),
    "units": CLEAN.replace(".5\n", ".5 s\n"),
    "a comment": CLEAN + "# on one core,,,\n",
    "accents apart": CLEAN.replace("Café,2", "Cafe\u0301,2"),
}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [pytest.param(text, "utf-8", id=name) for name, text in SAVED.items()]
    + [pytest.param(SEMICOLONS, name, id=name) for name in ("utf-8-sig", "utf-16", "cp1252")],
)
def test_tables_as_people_save_them(tmp_path, text, encoding):
    assert rho_csv(read(tmp_path, text, encoding)) == (
        "stream,lambda,rho\nCafé,1,18.1818\nCafé,2,82.0000\nCafé,3,18.1818\n"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "\nCafé,2.0,1,1\n", "line 6 is the same run as line 3"),
        (CLEAN + "B,1,1,1\nB,3,1,1\n", r"'B' \(line 5\) has no row for λ=2.*line 3"),
        (CLEAN.replace("74.5", "failed"), "line 3: accuracy is 'failed'"),
        (CLEAN.replace("74.5", "n/a"), "line 3: accuracy is 'n/a', not a number"),
        (CLEAN.replace("74.5", "745"), "line 3: accuracy is '745', not a number from 0 to 100"),
        (CLEAN.replace("1000.5", "1e999"), "line 3: seconds is '1e999'"),
        (CLEAN.replace("1000.5", ""), "line 3: seconds is empty"),
        (CLEAN.replace(",1000.5", ""), "line 3: expected 4 cells, found 3"),
        (CLEAN.replace("Café,2", ",2"), "line 3: stream is empty"),
        (CLEAN.replace("Café,2", "Café,"), "line 3: lambda is empty"),
        (CLEAN.replace("Café,2", "Café,0"), "line 3: lambda is '0'"),
        (CLEAN.replace("74.5", "74,5"), "line 3: expected 4 cells, found 5"),
        (HEADER + 'A,1,70,900\nA,2,71,"1,234"\n', "line 3: seconds '1,234' could be 1.234 or 1234"),
        (HEADER + "A,1,70%,1\nA,2,0.71,2\n", "line 3: accuracy '0.71' may be a fraction"),
        (CLEAN.replace("seconds", "secnds"), "no seconds column among .*'secnds'"),
        ("Accuracy," + CLEAN.replace("Café", "1,Café"), "several columns could be accuracy"),
        (HEADER + "A,6,70,1\nB,6,70,1\n", "needs two values"),
        (HEADER, "no rows"),
        ("a,b\n1,2\n", "no stream column among 'a', 'b'"),
        ("", "the file is empty"),
    ],
)
def test_a_bad_table_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_an_absent_or_overlong_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"absent\.csv"):
        rho_of_table(tmp_path / "absent.csv")
    monkeypatch.setattr(timing_table, "MOST_ROWS", 2)
    with pytest.raises(InputError, match="limit of 2"):
        read(tmp_path, CLEAN)


@pytest.mark.parametrize("writer", ["to_excel", "to_parquet"])
def test_other_formats_of_data_files_are_read(tmp_path, writer):
    getattr(pd.read_csv(io.StringIO(CLEAN)), writer)(path := tmp_path / "table.xlsx")
    assert rho_csv(rho_of_table(path)) == rho_csv(read(tmp_path, CLEAN))


@pytest.mark.parametrize(("name", "encoding"), [("Погода", "cp1251"), ("الطقس", "cp1256")])
def test_the_code_pages_of_data_files_are_read(tmp_path, name, encoding):
    assert list(read(tmp_path, CLEAN.replace("Café", name), encoding).rho) == [name]


def test_another_score_cost_and_parameter(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("stream;Trees;Kappa (%);work\nA;10;-4;1\nA;20;0;2\nA;100;1;6\n")
    table = rho_of_table(path, metric="kappa", cost="work", along="trees")
    assert rho_csv(table) == "stream,trees,rho\nA,10,18.1818\nA,20,82.0000\nA,100,18.1818\n"
    with pytest.raises(InputError, match="no f1 column"):
        rho_of_table(path, metric="f1", cost="work", along="trees")
