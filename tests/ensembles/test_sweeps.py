import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import rhosweep
from rhosweep.data_gen.registry import parse_stream
from rhosweep.errors import InputError
from rhosweep.sweep.planner import make_plan
from tests.analysis.stored import table_in

QUIET = {"workers": 1, "progress": False}
SENTENCES = ("amazon_cells_labelled.txt", "imdb_labelled.txt", "yelp_labelled.txt")


@pytest.fixture
def sentences(tmp_path):
    folder, random = tmp_path / "data" / "sentiment labelled sentences", np.random.default_rng(1)
    folder.mkdir(parents=True)
    for rows, name in zip((150, 160, 170), SENTENCES, strict=True):
        labels, words = random.integers(2, size=rows), random.integers(8, size=(rows, 4))
        lines = (
            " ".join(f"w{n + 2 * y}" for n in ns) + f"\t{y}\n"
            for y, ns in zip(labels, words, strict=True)
        )
        (folder / name).write_text("".join(lines))
    return tmp_path / "data"


def test_the_dae_sweep_on_a_users_copy(sentences, tmp_path):
    options = {"data": sentences, "text_columns": 16, "seeds": 1, "streams": "imdb,mixed"}
    options["learners"] = "dae,dae-levels,oza-adwin,no-change"
    outcome = rhosweep.run("dae", tmp_path / "out", **options, **QUIET)
    assert outcome.status.done == outcome.status.total
    runs = outcome.report.runs
    assert dict(zip(runs["stream"], runs["instances"], strict=True)) == {"imdb": 160, "mixed": 480}

    names = runs["learner"].str.partition("(")[0]
    expected = stats.f_oneway(*(runs["accuracy"][names == name] for name in ("dae", "oza-adwin")))
    anova = table_in(outcome.report, "dae-anova")["oza-adwin"]
    assert anova[2:] == pytest.approx([expected.statistic, 4.9646, expected.pvalue], rel=1e-5)
    levels = table_in(outcome.report, "dae-levels")
    assert list(levels) == [f"0.3, {level}" for level in (1e-5, 0.001, 0.01, 0.05, 0.09)]
    run = runs[runs["learner"] == "dae(base.kind=naive-bayes)"].iloc[1]
    assert levels["0.3, 0.09"][1] == f"{run['accuracy']:.2f} ({run['alarms']:.1f})"
    page = (tmp_path / "out/report/index.html").read_text()
    assert all(f"{score} of DAE" in page for score in ("Accuracy", "Precision", "Recall", "F1"))
    assert (tmp_path / "out/report/figures/dae-alarms.pdf").exists()


def test_the_block_ensembles_tables_come_from_the_results_alone(tmp_path):
    concepts = [{"kind": "agrawal", "function": number} for number in (1, 2)]
    learner = {"kind": "block-ensemble", "trees": 2, "retraining": "never", "block": [50, 100]}
    sweep = {
        "instances": 700,
        "streams": [{"kind": "drift", "concepts": concepts, "positions": 400}],
        "learners": [learner, {"kind": "majority"}],
    }
    rhosweep.run(sweep, tmp_path / "out", **QUIET)
    (tmp_path / "alone").mkdir()
    (tmp_path / "out/results.h5").rename(tmp_path / "alone/results.h5")
    report = rhosweep.report(tmp_path / "alone", figures=False)
    found = json.loads(report.runs["findings"].iloc[0])
    members = table_in(report, "block-members-accuracy")
    assert members == {name: [pytest.approx(value)] for name, value in found["accuracy"].items()}
    assert list(table_in(report, "block-by-block")) == ["50", "100"]
    assert 449 in [drift["index"] for drift in found["drifts"]]
    assert "at instance 449" in (tmp_path / "alone/report/index.html").read_text()
    assert (tmp_path / "out/report/figures/block-settings.png").exists()


def test_the_block_sweep_reads_the_real_files(real_data):
    plan = make_plan("block-ensemble", data=real_data, streams="adult,spambase")
    adult, spambase = (parse_stream(s.parameters, Path())[1].open(1, 200) for s in plan.streams)
    assert adult.schema.features[1].name == "workclass"
    assert 0.25 < spambase.read(200).labels.mean() < 0.55


def test_missing_data_is_named_with_what_to_do(sentences, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"lacks adult\.data, spambase\.data, .*--data DIR"):
        make_plan("block-ensemble")
    with pytest.raises(InputError, match="is not a folder"):
        make_plan("dae", data="nowhere")
    (yelp,) = sentences.glob("*/yelp*")
    (sentences / f"{yelp.name}.gz").write_bytes(gzip.compress(yelp.read_bytes()))
    yelp.unlink()
    plan = make_plan("dae", data=sentences, streams="yelp", learners="no-change")
    assert plan.streams[0].instances == 170


def test_joined_files_follow_each_other_and_must_have_the_same_columns(tmp_path):
    (tmp_path / "a.csv").write_text("size,sky,y\n1,clear,no\n2,grey,yes\n")
    (tmp_path / "b.csv").write_text("size;sky;y\n3;grey;maybe\n4;dark;no\n")
    (tmp_path / "c.csv").write_text("Y,Sky,SIZE\nmaybe,grey,3\nno,dark,4\n")
    for then in ("b.csv", "c.csv"):
        table = {"kind": "joined", "path": "a.csv", "then": [then]}
        features, labels = parse_stream(table, tmp_path)[1].open(1, None).read(9)
        assert features.tolist() == [[1, 0], [2, 1], [3, 1], [4, 2]]
        assert labels.tolist() == [1, 2, 0, 1]
    for text, message in [
        ("size,y\n3,no\n4,yes\n", r"only a\.csv has the column 'sky'"),
        ("size,sky,wind,y\n3,grey,1,no\n4,dark,2,no\n", r"only c\.csv has the column 'wind'"),
        ("size,sky,y\n3,1,no\n4,2,yes\n", r"numeric column 'sky' where a\.csv has the nominal"),
    ]:
        (tmp_path / "c.csv").write_text(text)
        with pytest.raises(InputError, match=rf"c\.csv: cannot be joined.*{message}"):
            parse_stream(table, tmp_path)[1].check()
