import json
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from rhosweep.analysis.combine import load_sweeps
from rhosweep.analysis.page import scope
from rhosweep.analysis.stats.significance import friedman
from rhosweep.analysis.stats.tradeoffs import pareto_front
from rhosweep.errors import InputError
from tests.analysis.stored import make_plan, measured, report, store

NAMES = ["=1+1", "<script>", "a_b%", "$(id)", "my data", r"$\frac$ \input{x}", "[1] é 日本", "../*"]
DRIFTS = json.dumps([{"position": 500, "width": 8}])


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.texts, self.best, self.links = [], [], [], []
        self.feed((folder / "index.html").read_text())
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs).get("class")))
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        if data.strip() and self.tags[-1][0] != "style":
            self.texts.append(data)
            self.best += [data] * (self.tags[-1] == ("td", "best"))


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    plan = make_plan({"_<b>$^$/..": [1.0, 2.0, 6.0], "tree": [None]}, NAMES, seeds=5)
    folder = store(
        tmp_path_factory.mktemp("sweep"),
        plan,
        lambda run: {**measured(run), "drifts": DRIFTS},
        runs_per_file=99,
    )
    return report(folder, figures=True).out


def test_names_stay_text_on_a_page_that_needs_no_other_file(awkward):
    page = Page(awkward)
    assert set(NAMES) <= set(page.texts)
    assert not {"script", "b"} & {tag for tag, _ in page.tags}
    assert all(link.startswith(("data:", "#")) for link in page.links)


def test_each_figure_is_on_the_page_and_in_two_files(awkward):
    kinds = ("average", "accuracy", "time", "rho", "against-6", "curves", "ranks")
    stems = {*(f"1-b-{kind}" for kind in kinds), "curves", "ranks", "pareto"}
    for suffix, magic in (("png", b"\x89PNG"), ("pdf", b"%PDF")):
        files = list(awkward.glob(f"figures/*.{suffix}"))
        assert {path.stem for path in files} == stems
        assert all(path.read_bytes().startswith(magic) for path in files)
    assert Page(awkward).tags.count(("img", None)) == len(stems)


def test_names_stay_text_in_latex(awkward):
    text = (awkward / "tables.tex").read_text()
    assert r"a\_b\%" in text and r"\$(id)" in text and r"\input" not in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with booktabs")
def test_the_latex_compiles_and_fits_the_page(awkward, tmp_path):
    shutil.copy(awkward / "tables.tex", tmp_path)
    source = (
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables}\end{document}"
    )
    (tmp_path / "paper.tex").write_text(source)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"Overfull" not in log


def test_the_verdict_comes_first_and_best_cells_are_marked(tmp_path):
    page = Page(report(store(tmp_path, make_plan(streams=["SEA"], seeds=5))).out)
    assert page.texts.index("λ=2 is best.") < page.texts.index("Tables")
    assert page.best == ["78.00", "78.00 ± 1.58", "15.0", "82.00", "82.00"]


@pytest.mark.parametrize(
    ("skip", "words"),
    [(lambda run: True, "No run has finished"), (lambda run: run["lambda"] == 3, "8 of 12")],
)
def test_the_page_says_what_is_missing(tmp_path, skip, words):
    assert words in Page(report(store(tmp_path, make_plan(), skip=skip), figures=True).out).text


def test_a_large_sweep_is_cut_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(scope, "MOST_STREAMS", 1)
    folder = store(tmp_path, make_plan(), lambda run: {**measured(run), "drifts": DRIFTS})
    text = Page(report(folder).out).text
    assert "only the first 1 streams" in text and "SEA at 500" in text and "LED at" not in text


def test_only_files_of_an_earlier_report_are_cleared_away(awkward, tmp_path):
    out = shutil.copytree(awkward, store(tmp_path, make_plan()) / "report")
    mine = ["figures/mine.png", "figures/rho.png", "tables/mine.tex", "mine.csv"]
    for name in mine:
        (out / name).touch()
    report(tmp_path)
    assert all((out / name).exists() for name in mine)
    assert len(list(out.glob("figures/*"))) == 2 and not list(out.glob("tables/1-*"))


def test_another_basis_gets_a_folder_of_its_own(tmp_path):
    def measure(run):
        return {**measured(run), "kappa": 10 - run["lambda"], "work": run["lambda"]}

    usual = report(store(tmp_path, make_plan(), measure))
    other = report(tmp_path, metric="kappa", cost="work")
    assert (
        other.out == usual.out / "kappa-work"
        and "weighs kappa against work" in Page(other.out).text
    )
    assert (usual.rho.best("arf"), other.rho.best("arf")) == ([2], [1])
    with pytest.raises(InputError, match="Did you mean 'kappa'"):
        report(tmp_path, metric="kapa")


def test_sweeps_are_compared_on_the_streams_that_they_share(tmp_path):
    a, b, short = (tmp_path / name / "out" for name in ("a", "b", "short"))
    store(a, make_plan({"arf": [1.0]}, seeds=3))
    store(b, make_plan({"arf": [2.0]}, seeds=3))
    store(short, make_plan(streams=["SEA"], instances=500))
    runs = load_sweeps([a, b], ["correct"])
    assert friedman(runs).ranks.to_dict() == {"b/out/arf λ=2": 1, "a/out/arf λ=1": 2}
    assert [bits[0] for bits in runs["correct"]] == runs["seed"].tolist()
    apart = {"a/out/SEA", "LED", "short/out/SEA"}
    assert set(report(a, short, out=tmp_path / "both").runs["stream"]) == apart
    assert set(load_sweeps([a / "results.h5", short / "results.h5"])["stream"]) == apart
    for out, cause in ((None, "give --out"), (tmp_path, "neither empty nor a report")):
        with pytest.raises(InputError, match=cause):
            report(a, b, out=out)
    with pytest.raises(InputError, match="given twice"):
        load_sweeps([a, a])


@pytest.mark.parametrize(
    ("seeds", "words"),
    [(1, "6 streams. With so few, no Holm's p can fall"), (2, "λ=2, over 12 pairs of stream and")],
)
def test_a_test_that_could_find_nothing_is_not_passed_off_as_a_finding(tmp_path, seeds, words):
    assert words in Page(report(store(tmp_path, make_plan(streams="ABCDEF", seeds=seeds))).out).text


@pytest.mark.parametrize("other", ["fast", "slow"])
def test_learners_on_unlike_hardware_are_pointed_out(tmp_path, other):
    def measure(run):
        return {**measured(run), "cpu_model": "fast" if run["learner"] == "a" else other}

    found = report(store(tmp_path, make_plan({"a": [None], "b": [None]}), measure))
    assert ("different CPU models (fast; slow)" in Page(found.out).text) == (other == "slow")


def test_learners_are_compared_on_the_seeds_that_they_share(tmp_path):
    """Later seeds are easier, and the two learners are one and the same."""
    many, one = tmp_path / "many", tmp_path / "one"
    store(many, make_plan({"tree": [None]}, seeds=5))
    store(one, make_plan({"tree": [None]}, seeds=1))
    page = Page(report(many, one, out=tmp_path / "both").out)
    assert "count here: 1." in page.text and "51.00" in page.texts and "53.00" not in page.texts
    runs = load_sweeps([many, one])
    assert pareto_front(runs)["score"].tolist() == [51, 51]
    apart = runs.query("sweep == 'one' or seed > 1")
    assert pareto_front(apart)["score"].tolist() == [53.5, 51]
