import re
import shutil
import subprocess
import sys

import pytest

import rhosweep
from rhosweep.analysis.page.papers.case_studies import studies
from rhosweep.analysis.page.papers.tweets import kept_mentions
from rhosweep.data_gen.case_studies.settings import SAMPLES
from rhosweep.errors import InputError
from tests.case_studies.reading import instances

QUICK = {"seeds": 2, "lambdas": "3,6", "workers": 1, "progress": False}


def command(*arguments, cwd):
    line = [sys.executable, "-m", "rhosweep", *arguments]
    return subprocess.run(line, cwd=cwd, capture_output=True, text=True, check=True)


def test_amazon_runs_at_once_on_its_sample_and_says_so(tmp_path):
    done = command("run", "amazon", "--out", "out", "--workers", "1", cwd=tmp_path)
    assert "made-up sample" in done.stderr and "needs two values" not in done.stderr
    assert "made-up sample" in (tmp_path / "out/report/index.html").read_text()
    table = done.stdout[done.stdout.index("The amazon study") :]
    runs = rhosweep.load(tmp_path / "out")
    forest = runs.groupby("lambda")[["accuracy", "cpu_seconds"]].mean()
    labels = instances("amazon", SAMPLES / "made-up-ratings.csv")["label"]
    repeats = 100 * (labels == labels.shift(fill_value="1")).mean()
    assert re.search(rf"no-change +{repeats:.2f} ", table)
    assert re.search(rf"arf λ=3 +{forest['accuracy'][3]:.2f} ", table)
    assert f"λ=3 against λ=6: {forest['cpu_seconds'][6] / forest['cpu_seconds'][3]:.2f} " in table
    assert "above the better baseline, majority" in table


def test_a_users_copy_and_lexicon_are_read_as_the_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES / "made-up-reviews.tsv", "mine.txt")
    shutil.copy(SAMPLES / "made-up-lexicon.csv", "words.csv")
    outcome = rhosweep.run("hotels", "out", streams="mine.txt", lexicon="words.csv", **QUICK)
    assert outcome.status.done == outcome.status.total == 8
    (study,) = studies(outcome.report)
    assert (study.kind, study.stream) == ("hotels", "mine")
    names = [row[0].text for row in study.table.rows]
    assert names == ["arf λ=3", "arf λ=6", "majority", "no-change"]
    assert not any("made-up" in remark for remark in study.remarks)


def test_the_tweets_plots_show_the_current_runs_and_outlive_the_file(parser, tmp_path):
    path, out = tmp_path / "mine.csv", tmp_path / "out"
    sample = (SAMPLES / "made-up-tweets.csv").read_text()
    for text in (sample, sample.replace("nurses", "teachers")):
        path.write_text(text)
        rhosweep.run("tweets", out, streams=path, period="2020-04-01..2020-04-05", **QUICK)
    path.unlink()
    shutil.rmtree(out / "report")
    runs = rhosweep.report(out).runs
    assert {"positivity.png", "aspects.pdf"} <= {p.name for p in out.glob("report/figures/*")}
    (mentions,) = kept_mentions(out, "mine")
    assert len(mentions) == runs["instances"][0] == 2 * 12 * 5
    assert {"teacher", "nurse"} & set(mentions["aspect"]) == {"teacher"}


def test_a_studys_option_is_refused_elsewhere():
    with pytest.raises(InputError, match="a lexicon is for the hotels study"):
        rhosweep.plan("amazon", pilot=False, lexicon="words.csv")
    with pytest.raises(InputError, match="takes no `target`"):
        rhosweep.plan("amazon", pilot=False, target="stars")


def test_the_samples_are_what_their_script_writes(tmp_path):
    subprocess.run([sys.executable, shutil.copy(SAMPLES / "make.py", tmp_path)], check=True)
    written = {path.name: path.read_bytes() for path in tmp_path.glob("made-up-*")}
    assert written == {path.name: path.read_bytes() for path in SAMPLES.glob("made-up-*")}
