import json
import re
from pathlib import Path

import pandas as pd
import pytest

from rhosweep import context
from tests.context.made_up import reviews, write
from tests.test_cli import cli  # noqa: F401

TEXTS, LABELS = reviews(200, 0.5, seed=2)
PROSE = [f"{text.replace(' and', ', and', place % 3)}." for place, text in enumerate(TEXTS)]


@pytest.fixture
def run(cli, tmp_path):  # noqa: F811
    for name, (texts, labels) in {"train": reviews(200), "other": reviews(200, 1, 1)}.items():
        write(tmp_path / f"{name}.csv", id=range(200), label=labels, review=texts)
    write(tmp_path / "new.csv", id=range(200), body=TEXTS)
    return lambda line: cli(f"context {line}")


def figures(run, line):
    code, out, messages = run(f"{line} --json")
    assert code == 0, messages
    return [{key: value for key, value in one.items() if key != "name"} for one in json.loads(out)]


def test_json_has_an_object_for_each_new_file(run):
    same, new = figures(run, "train.csv train.csv new.csv")
    assert (same["similarity"], same["difference"], same["warning"]) == (1, 0, None)
    assert 0 < new["similarity"] == context(reviews(200), TEXTS)[0].similarity < 1


def test_the_table_flags_the_collection_that_degrades(run):
    texts, labels = reviews(200, seed=5)
    write(Path("home.csv"), review=texts, label=[label.upper() for label in labels])
    code, out, _ = run("train.csv home.csv new.csv --calibrate other.csv --influential")
    heading, _, home, new = out.splitlines()[:4]
    assert (code, "WARNING" in home, "WARNING" in new) == (0, False, True)
    assert "measured" in heading
    assert "Influential nodes of home.csv" in out


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.parquet", lambda frame, path: frame.to_parquet(path)),
        ("a.jsonl", lambda frame, path: frame.to_json(path, orient="records", lines=True)),
        ("a.xlsx", lambda frame, path: frame.to_excel(path, index=False)),
        ("a.csv.gz", lambda frame, path: frame.to_csv(path, sep=";", index=False)),
        ("a.tsv", lambda frame, path: frame.to_csv(path, sep="\t", header=False, index=False)),
        ("one-column.csv", lambda frame, path: frame[["text"]].to_csv(path, index=False)),
        ("lines.txt", lambda frame, path: Path(path).write_text("\n".join(frame["text"]))),
    ],
)
def test_every_form_of_a_file_gives_the_same_result(run, name, save):
    save(pd.DataFrame({"text": PROSE, "label": LABELS}), name)
    found, expected = figures(run, f"train.csv {name} new.csv")
    assert found == expected


def test_windows_follow_a_drift_in_time_order(run):
    texts = reviews(200, seed=3)[0] + reviews(230, 1, seed=4)[0]
    write(Path("long.csv"), time=range(430, 0, -1), text=texts[::-1])
    found = figures(run, "train.csv long.csv --window 100 --order-by time")
    assert [one["documents"] for one in found] == [100, 100, 100, 130]
    assert [one["similarity"] > 0.7 for one in found] == [True, True, False, False]
    alone = figures(run, "long.csv --window 100 --order-by time")
    assert [one["similarity"] > 0.7 for one in alone] == [True, False, False]


def test_a_window_without_words_has_no_similarity():
    found = context(reviews(200), ["ok"] * 10 + TEXTS[:10], window=10, levels=2)
    assert [one.similarity is None for one in found] == [True, False]


def test_the_page_has_the_trees_and_keeps_names_as_text(run):
    write(Path("<b>$x$.csv"), review=TEXTS, label=["<script>"] * 200)
    code, _, messages = run("train.csv <b>$x$.csv --calibrate other.csv --out page")
    page = Path("page/index.html").read_text()
    assert (code, "page/index.html" in messages, page.count("<img")) == (0, True, 3)
    assert not re.search("<script|<b>", page)
    assert "&lt;script&gt;" in page
    assert all(
        f">{node.words[0]}" in page for node in context("train.csv", TEXTS)[0].tree.nodes[:3]
    )
    assert run("train.csv new.csv --out page")[0] == 0
    assert {path.stem for path in Path("page/figures").iterdir()} == {"context-similarity"}


def test_a_page_with_no_estimate_gives_no_all_clear(run):
    code, _, messages = run("train.csv train.csv --calibrate other.csv --depth 1 --out a.html")
    assert (code, "left 200 training texts out" in messages) == (0, True)
    assert "<h2>Similarity is 1.00.</h2>" in Path("a.html").read_text()


@pytest.mark.parametrize(
    ("line", "content", "cause"),
    [
        ("train.csv a.csv", "", "the file is empty"),
        ("train.csv a.csv", "label,text\n", "no rows"),
        ("train.csv a.csv", "x,y\n1,2\n3,4\n", "no column holds text"),
        ("train.csv a.csv", "label,text\ngood,\nbad,\ngood,\n", "no column holds text"),
        ("train.csv a.csv", "pro,con\nit is very loud,it is so dear\n", "name one with --text"),
        ("train.csv a.csv", "label,text\n1,it is loud\n0,loud,dear\n1,a fine one\n", "line 3"),
        ("train.csv new.csv --text reviw", "", "Did you mean 'review'"),
        ("train.csv missing.csv", "", "cannot read the file"),
        ("train.csv", "", "give a new collection"),
        ("train.csv --window 500", "", "too few for two windows"),
        ("train.csv new.csv --depth 9", "", "depth: should be less than or equal to 5"),
        ("train.csv new.csv --classifier linear-svm", "", "give --calibrate"),
        ("train.csv new.csv --classes 0", "", "should be like 0=negative"),
        ("new.csv train.csv --influential", "", "need labels"),
        ("train.csv new.csv --out a.csv", "mine", "is a file"),
        ("train.csv new.csv --out .", "mine", "not a page of this command"),
    ],
)
def test_bad_input_is_one_line_and_loses_nothing(run, line, content, cause):
    for name in ("a.csv", "index.html"):
        Path(name).write_text(content)
    code, out, messages = run(line)
    assert (code, out, messages.count("\n")) == (2, "", 1)
    assert cause in messages
    assert Path("a.csv").read_text() == Path("index.html").read_text() == content
