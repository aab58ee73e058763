import csv
import math
import shutil
import subprocess

import pytest

from rhosweep.analysis.tables import latex
from rhosweep.analysis.tables.csv import csv_text
from rhosweep.analysis.tables.table import Best, Table
from rhosweep.analysis.tables.text import show_table

TABLE = Table(
    "Scores.",
    ["Name", "Lead", "Count"],
    [["=日本", Best(0.125), 1200], ["b\n", -2.0, math.nan]],
    ["+.1f", ",.0f"],
    name="scores",
)
LONG = "fixed-threshold(window=250, share=0.3, threshold=0.7)"


def wide(columns, rows=3, names=("a",)):
    headings = [*names, *(f"S{at}" for at in range(columns))]
    values = [[*names, *[Best(88.88)] * columns]] * rows
    return Table("Wide.", headings, values, text_columns=len(names), name=f"{columns}-{rows}")


def test_one_table_in_each_form(capsys):
    show_table(TABLE)
    _, headings, _, *rows = capsys.readouterr().out.splitlines()
    assert [headings, *rows] == [
        "Name    Lead  Count",
        "=日本  *+0.1  1,200",
        r"b\n     −2.0      –",
    ]
    _, *rows = csv.reader(csv_text(TABLE).splitlines(keepends=True))
    assert rows == [["'=日本", "0.125", "1200"], ["b\n", "-2", ""]]
    assert r"& \textbf{+0.1} & 1,200 \\" in latex.tabular(TABLE)


def test_a_cut_table_keeps_its_averages():
    values = [[f"r{row}", *range(row, row + 150)] for row in range(120)]
    cut = Table("All.", ["", *map(str, range(150))], values).cut()
    assert (len(cut.values), len(cut.headings), cut.values[-1][-1]) == (101, 102, 119 + 149)
    assert "120 rows" in cut.caption and "150 columns" in cut.caption


def test_latex_takes_smaller_letters_before_it_splits_and_then_splits_evenly():
    assert [len(latex.floats(wide(columns))) for columns in (7, 11, 13)] == [1, 1, 2]
    assert [text.count("88.88") for text in latex.floats(wide(13, rows=1))] == [7, 6]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with booktabs")
def test_tables_of_any_shape_fit_the_page(tmp_path):
    tables = [*map(wide, range(1, 16)), wide(5, 90, [LONG]), wide(6, 50, [LONG, LONG])]
    (tmp_path / "tables.tex").write_text(latex.together(map(latex.floats, tables)))
    source = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables}\stop"
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", source]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"Overfull" not in log and b"too large" not in log
