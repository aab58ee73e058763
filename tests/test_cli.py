import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

import rhosweep
from rhosweep.cli import main
from tests.sweep.toys import LEARNER

COMMANDS = ["plan", "run", "status", "report", "rho", "generate", "submit", "sbatch", "cancel"]
COMMANDS += ["merge", "context", "context-experiments"]
MY_MODULE = """
import numpy as np
from rhosweep.learners.learner import Learner, LearnerSettings

class Constant(Learner):
    def test_then_train(self, chunk):
        print("chatter")
        return np.full(len(chunk.labels), {label}, np.int32)

class Mine(LearnerSettings):
    def build(self, schema, seed):
        return Constant()
"""


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs a command line in an empty folder. Gives its exit status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def call(line):
        monkeypatch.setattr(sys, "argv", ["rhosweep", *line.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capfd.readouterr()

    return call


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_version(cli):
    assert cli("--version") == (0, f"rhosweep {rhosweep.__version__}\n", "")


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_ends_in_examples(cli, command):
    code, out, _ = cli(f"{command} --help")
    assert code == 0
    assert f"  rhosweep {command}" in out.partition("Examples:")[2]


def test_plan_counts_runs_and_writes_nothing(cli):
    code, out, errors = cli("plan paper --no-pilot --seeds 2 --streams SEA --streams LED,RTG")
    assert (code, errors, list(Path().iterdir())) == (0, "", [])
    assert "runs        60\n" in out
    assert "core-hours" not in out


def test_the_forest_scores_a_generated_file_as_it_does_the_stream(cli):
    assert cli("generate SEA --instances 2000 --seed 2 --out copy.arff")[:2] == (0, "")
    options = "--streams SEA,copy.arff --lambdas 1,6 --instances 2000 --seeds 2 --trees 3"
    code, table, errors = cli(f"run paper {options} --out out")
    assert (code, "Best λ overall" in table, "8 runs to do" in errors) == (0, True, True)
    runs = rhosweep.load("out").query("seed == 2").set_index(["stream", "lambda"])
    assert runs["accuracy"]["SEA"].equals(runs["accuracy"]["copy"])
    assert runs["accuracy"].min() > 70
    assert {"model_bytes", "warnings", "replacements"} <= set(runs)
    assert cli("report out")[:2] == (0, table)
    code, ranking, _ = cli("rho out/report/runs.csv --encoding utf-8")
    assert (code, "Best λ overall" in ranking, table.startswith(ranking)) == (0, True, True)
    assert cli("merge out --out pooled")[:2] == (0, table)
    assert cli("report out --streams copy --seeds 1 --no-figures --out few")[0] == 0
    assert [row["stream"] for row in rows_of("few/runs.csv")] == ["copy"] * 2
    assert list(rows_of("out/report/rho.csv")[0]) == ["learner", "lambda", "SEA", "copy", "Avg"]
    counts = {"total": 8, "done": 8, "running": 0, "queued": 0, "failed": 0, "missing": 0}
    assert json.loads(cli("status out --json")[1]).items() >= counts.items()


def test_a_learner_beside_the_sweep_file_is_rerun_when_edited(cli):
    def run(label):
        Path("mine.py").write_text(MY_MODULE.format(label=label))
        return python("-P", "-m", "rhosweep", "run", "s.toml", "--out", "out")

    Path("s.toml").write_text('instances = 500\nstreams = ["SEA"]\nlearners = ["mine:Mine"]')
    accuracies = []
    for label in ("0", "0 + 1"):
        finished = run(label)
        assert (finished.returncode, "chatter" in finished.stdout) == (0, False)
        accuracies += rhosweep.load("out")["accuracy"].tolist()
    assert sum(accuracies) == pytest.approx(100)

    failed = run("1 // 0")
    assert failed.returncode == 1
    assert "1 run failed: ZeroDivisionError" in failed.stderr
    assert "1 run failed: ZeroDivisionError" in cli("status out")[1]
    (failure,) = json.loads(cli("status out --json")[1])["failures"]
    assert "mine.py" in failure["details"]


def test_a_script_needs_no_main_guard(cli):
    Path("mine.py").write_text(MY_MODULE.format(label=0))
    Path("script.py").write_text(
        "import rhosweep\n"
        "print('once')\n"
        "sweep = {'streams': ['SEA'], 'learners': ['mine:Mine'], 'instances': 100, 'seeds': 2}\n"
        "print(rhosweep.run(sweep, 'out', workers=2, progress=False).status.done)\n"
    )
    finished = python("script.py")
    assert (finished.stdout, "once" in finished.stderr) == ("once\n2\n", False)


def test_help_and_status_import_nothing_heavy(cli):
    rhosweep.run({"streams": ["SEA"], "learners": [LEARNER], "instances": 10}, "out", workers=1)
    for arguments in (["--help"], ["status", "out"]):
        finished = python("-X", "importtime", "-m", "rhosweep", *arguments)
        imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
        assert (finished.returncode, "typer" in imported) == (0, True)
        assert not imported & {"numba", "pandas", "pyarrow", "scipy", "river", "rich"}


def test_rho_as_csv(cli):
    Path("t.csv").write_text("stream,lambda,accuracy,seconds\nS,1,70,10\nS,2,74,20\nS,3,75,60\n")
    expected = "stream,lambda,rho\nS,1,18.1818\nS,2,82.0000\nS,3,18.1818\n"
    assert cli("rho t.csv --csv") == (0, expected, "")


def test_a_locale_without_lambda_still_gets_its_table(cli, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    Path("t.csv").write_text("stream,lambda,accuracy,seconds\nS,1,70,10\nS,2,74,20\nS,3,75,60\n")
    finished = python("-m", "rhosweep", "rho", "t.csv")
    assert (finished.returncode, "*82.00" in finished.stdout) == (0, True)


def test_generate_never_writes_over_its_source(cli):
    cli("generate SEA --instances 100 --out s.arff")
    before = Path("s.arff").read_bytes()
    assert cli("generate s.arff --instances 5 --out ./s.arff")[0] == 2
    assert Path("s.arff").read_bytes() == before
    assert cli("generate s.arff --out s.csv")[0] == 0
    assert len(rows_of("s.csv")) == 100


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run papr --out out", "Did you mean 'paper'?"),
        ("run absent.toml --out out", "absent.toml"),
        ("run paper --out out --lambdas 0-3", "greater than 0"),
        ("run paper --out out --workers 0", "workers"),
        ("run paper --out out --seeds 20000", "limit is 1,000,000"),
        ("run paper --out out --streams SEE", "Did you mean 'SEA'?"),
        ("run paper --out out --streams bad.arff", "line 6"),
        ("run bad.arff --out out", "paper --streams bad.arff"),
        ("run paper --out bad.arff", "cannot write"),
        ("run paper", "--out DIR"),
        ("run paper --out=", "empty"),
        ("status out", "not a sweep's folder"),
        ("report out", "not a sweep's folder"),
        ("rho bad.arff", "no stream column"),
        ("rho absent.csv", "absent.csv"),
        ("generate SEA --out sea.xyz", "format"),
        ("generate SEA --out sea.csv --seed -1", "seed"),
        ("generate SEA --out sea.csv --instances many", "instances"),
    ],
)
def test_bad_input_is_one_line_and_status_2_before_any_work(cli, line, cause):
    Path("bad.arff").write_text("@relation r\n@attribute x real\n@attribute y {a}\n@data\n1,a\n2\n")
    code, out, errors = cli(line)
    assert (code, out, errors.count("\n")) == (2, "", 1)
    assert cause in errors
    assert [path.name for path in Path().iterdir()] == ["bad.arff"]


def test_running_out_of_memory_is_one_line(cli, monkeypatch):
    monkeypatch.setattr("rhosweep.api.status", lambda folder: bytearray(2**62))
    code, _, errors = cli("status out")
    assert (code, "out of memory" in errors, errors.count("\n")) == (1, True, 1)


@pytest.mark.parametrize("line", ["run", "run paper --out out --seed 2", "frobnicate"])
def test_bad_usage_is_status_2(cli, line):
    code, out, errors = cli(line)
    assert (code, out, "Usage:" in errors) == (2, "", True)
