"""The ways in, on a real Slurm whose MaxArraySize is 4."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import rhosweep
from rhosweep.jobs.activity import Heartbeat
from rhosweep.sweep.manifest import write_manifest
from rhosweep.sweep.planner import make_plan
from tests.cluster.conftest import local_cluster
from tests.cluster.driving import (
    RHOSWEEP,
    accuracies,
    as_file,
    causes,
    command,
    drained,
    eventually,
    slurm,
    submit,
)
from tests.cluster.stalling import stalled_workers, stalling_sweep
from tests.sweep.test_planner import ARFF
from tests.sweep.toys import toy_sweep

pytestmark = pytest.mark.usefixtures("cluster")

FOREST = ["paper", "--streams=SEA,AGR", "--lambdas=1,6", "--seeds=2", "--instances=3000"]
AWKWARD = 'it\'s "my" $(touch run) `touch run` #1 é'
LIMITED_SBATCH = """#!{python}
import os, re, subprocess, sys
array = re.search(r"--array=0-(\\d+)", " ".join(sys.argv))
queued = len(subprocess.check_output(["squeue", "-h", "-r", "-t", "PD,R"]).splitlines())
if queued + (int(array[1]) + 1 if array else 1) > {limit}:
    sys.exit("sbatch: error: QOSMaxSubmitJobPerUserLimit")
os.execv({sbatch!r}, sys.argv)
"""


def test_all_back_ends_give_the_forest_the_same_accuracies(mpiexec):
    local, submitted, scripted, ranked = (Path(f"{AWKWARD} {n}") for n in range(4))
    assert command(*RHOSWEEP, "run", *FOREST, "--out", local).returncode == 0
    expected = accuracies(local)
    assert len(set(expected.values())) > 4

    waited = command(*RHOSWEEP, "submit", *FOREST, "--out", submitted, "--wait")
    assert (waited.returncode, "best λ" in waited.stdout) == (0, True), waited.stderr
    assert "best λ" in next(submitted.glob("slurm/*/reduce-*.log")).read_text()
    assert len(list(submitted.glob("attempts/*"))) == 1  # The pilot found them short.

    options = ["--no-pilot", "--site=sanam", "--pack=run", "--memory=1G"]
    slurm(*RHOSWEEP, "sbatch", *FOREST, "--out", scripted, *options)
    assert rhosweep.status(scripted).missing == 8
    assert slurm("bash", scripted / "submit.sh").count("Submitted") == 3
    assert drained(scripted).done == 8
    assert len(list(scripted.glob("attempts/*"))) == 8

    slurm(*mpiexec, "-n", 2, *RHOSWEEP, "run", *FOREST, "--out", ranked, "--mpi")
    for folder in (submitted, scripted, ranked):
        assert accuracies(folder / "results.h5") == expected
    assert not Path("run").exists()


def test_ten_tasks_are_split_into_arrays_that_keep_to_max_parallel():
    found = submit(toy_sweep(seeds=10), "out", max_parallel=3)
    assert (len(found.jobs), found.tasks) == (4, 10)
    running = []

    def watch():
        states = slurm("squeue", "-h", "-r", "-o", "%T").split()
        running.append(states.count("RUNNING"))
        return not states

    eventually(watch)
    assert 1 <= max(running) <= 3
    assert rhosweep.status("out").done == 30


def test_under_a_submit_limit_tasks_are_packed_to_fit(tmp_path, monkeypatch):
    """Such limits need an accounting database, so a wrapper of sbatch imposes one."""
    wrapper = tmp_path / "bin" / "sbatch"
    wrapper.parent.mkdir()
    text = LIMITED_SBATCH.format(python=sys.executable, limit=6, sbatch=shutil.which("sbatch"))
    wrapper.write_text(text)
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}:{os.environ['PATH']}")
    assert submit(toy_sweep(seeds=10), "out", directives={"begin": "now+3600"}).tasks == 5
    assert rhosweep.status("out").queued == 30
    assert len(slurm("squeue", "-h", "-r").splitlines()) == 6
    assert "JobHeld" not in slurm("squeue", "-h", "-o", "%r")
    with pytest.raises(OSError, match="leaves no room"):
        submit(toy_sweep(), "other")


def test_a_small_clusters_limits_are_kept_and_its_stop_is_seen(monkeypatch):
    limits = ("MaxJobCount=5", "SchedulerParameters=batch_sched_delay=0,max_array_tasks=2")
    with monkeypatch.context() as patch:
        with local_cluster(*limits) as conf:
            patch.setenv("SLURM_CONF", str(conf))
            assert submit(toy_sweep(seeds=10), "out").tasks == 3
            assert drained("out").done == 30
            copy = shutil.copy(conf, "stopped.conf")
        patch.setenv("SLURM_CONF", copy)
        with pytest.raises(OSError, match="controller is down"):
            rhosweep.cancel("out")


def test_a_shells_defaults_give_way_to_the_scripts(monkeypatch):
    defaults = {"WAIT": "1", "ARRAY_INX": "0-2", "TIMELIMIT": "7", "PARTITION": "none"}
    defaults |= {"OUTPUT": "elsewhere", "MEM_PER_NODE": "1T", "WCKEY": "kept"}
    for name, value in defaults.items():
        monkeypatch.setenv(f"SBATCH_{name}", value)
    table = {"partition": "main", "directives": {"hold": True}}
    submit(toy_sweep(), "a", **table)
    slurm("bash", rhosweep.sbatch(toy_sweep(), "b", slurm=table, pilot=False, progress=False)[0])
    shown = slurm("squeue", "-h", "-r", "-o", "%l %w").splitlines()
    assert sorted(shown) == ["11:00 kept"] * 2 + ["2:00:00 kept"] * 2
    assert "elsewhere" not in slurm("scontrol", "show", "job")


def test_a_run_whose_job_died_on_another_host_holds_nothing_back(monkeypatch):
    job = slurm("sbatch", "--parsable", "--wrap", "sleep 600").strip()
    eventually(lambda: slurm("squeue", "-h", "-t", "R"))
    plan = make_plan(toy_sweep())
    write_manifest(Path("out"), plan)
    with monkeypatch.context() as node:
        node.setenv("SLURM_JOB_ID", job)
        node.setattr("socket.gethostname", lambda: "another")
        heartbeat = Heartbeat(Path("out"), plan.id)
    with heartbeat:
        assert rhosweep.status("out").queued == 3
        slurm("scancel", job)
        assert submit(toy_sweep(), "out", directives={"hold": True}).runs == 3


@pytest.mark.parametrize("table", [{"threads": 64}, {"partition": "none"}, {"memory": "1T"}])
def test_an_impossible_request_queues_nothing(table):
    with pytest.raises(rhosweep.InputError, match="Slurm refuses"):
        submit(toy_sweep(), "out", **table)
    assert not slurm("squeue", "-h")
    assert not Path("out").exists()


def test_a_pilot_that_fails_queues_nothing():
    with pytest.raises(OSError, match="--no-pilot"):
        rhosweep.submit(toy_sweep({"broken_seed": 1}), "out", progress=False)
    assert not slurm("squeue", "-h")


def test_only_what_is_neither_done_nor_queued_is_queued_and_cancel_spares_others():
    later = {"directives": {"begin": "now+3600"}}
    rhosweep.run(toy_sweep(), "out", progress=False)
    stranger = submit(toy_sweep(), "other", **later)
    assert submit(toy_sweep(seeds=3), "out", **later).runs == 6
    assert submit(toy_sweep(seeds=3), "out", **later).jobs == []
    assert submit(toy_sweep(seeds=4), "out", **later).runs == 3
    status = rhosweep.status("out")
    assert status.counts == {"done": 3, "running": 0, "queued": 9, "failed": 0, "missing": 0}

    shutil.copytree("out", "copy")
    assert (rhosweep.cancel("copy"), rhosweep.status("copy").missing) == (0, 9)
    assert rhosweep.cancel("out") == 5
    assert set(slurm("squeue", "-h", "-o", "%F").split()) == set(stranger.jobs)
    status = rhosweep.status("out")
    assert (status.failed, causes(status), status.jobs) == (9, {"cancelled"}, [])


def test_jobs_keep_to_what_was_submitted_and_notice_what_changed(tmp_path):
    held = {"directives": {"hold": True}}
    data = tmp_path / "d.arff"
    data.write_text(ARFF)
    jobs = submit(as_file(toy_sweep(), "s.toml"), "edited", **held).jobs
    jobs += submit({**toy_sweep(), "streams": [str(data)]}, "data", **held).jobs
    jobs += submit(toy_sweep(), "upgraded", **held).jobs
    jobs += submit(toy_sweep(), "setup", setup="echo no such module; exit 3", **held).jobs
    as_file(toy_sweep(instances=5, seeds=9), "s.toml")
    data.write_text(ARFF.replace("2,b", "3,b"))
    terms = next(Path("upgraded").glob("slurm/*/submission.json"))
    terms.write_text(re.sub(r'"numpy": "[^"]*"', '"numpy": "0.1"', terms.read_text()))
    for job in jobs:
        slurm("scontrol", "release", job)

    assert drained("edited").done == 3
    assert rhosweep.load("edited")["instances"].tolist() == [1000] * 3
    expected = {"data": "has changed", "upgraded": "numpy was 0.1", "setup": "no such module"}
    for folder, cause in expected.items():
        failures = [run.failure for run in rhosweep.status(folder).failures]
        assert [cause in one.cause and Path(one.log).is_file() for one in failures] == [True] * 3


def test_waiting_ends_with_the_sweeps_status_and_names_the_log():
    as_file(toy_sweep(fault="raise"), "s.toml")
    done = command(*RHOSWEEP, "submit", "s.toml", "--out=out", "--wait", "--no-pilot")
    assert done.returncode == 1
    assert re.search(r"1 run failed: ZeroDivisionError.*\n.*\n  log: out/slurm/", done.stderr)


def test_a_job_that_inherits_no_variables_still_passes_its_setup_on(tmp_path):
    """Only the task's own environment can tell it where its log is."""
    asked = {"export": "NONE", "error": str(tmp_path / "errors")}
    submit(toy_sweep(fault="raise"), "out", directives=asked)
    (failed,) = drained("out").failures
    assert "has 3 runs to do" in Path(failed.failure.log).read_text()


def test_a_reducer_that_fails_is_pointed_out():
    submit(toy_sweep(), "out")
    assert ["rhosweep report" in note for note in drained("out").notes] == [True]
    assert submit(toy_sweep(), "out").outcome.status.notes == []


def test_submitting_from_inside_a_job():
    as_file(toy_sweep(), "s.toml")
    options = ["s.toml", "--no-pilot", "--out"]
    lines = [[*RHOSWEEP, "submit", *options, "a"], [*RHOSWEEP, "sbatch", *options, "b"]]
    script = " && ".join([*map(shlex.join, lines), "bash b/submit.sh"])
    wrapped = shlex.join(["srun", "--cpu-bind=mask_cpu:0x2", "bash", "-c", script])
    slurm("sbatch", "--array=3", "--mem-per-cpu=900", "--cpus-per-task=2", "--wrap", wrapped)
    assert (drained("a").done, drained("b").done) == (3, 3)


def test_the_mpi_script_saves_its_work_on_the_signal_and_goes_on(tmp_path, mpiexec, unbroken):
    scripts = rhosweep.sbatch(stalling_sweep(tmp_path), "out", pilot=False, progress=False)
    job = slurm("sbatch", "--parsable", scripts[-1]).strip()
    stalled_workers(tmp_path)
    status = rhosweep.status("out")
    assert (status.jobs, status.missing) == ([job], 0)
    slurm("scancel", "--signal=USR1", job)
    eventually(lambda: "Restarts=1" in slurm("scontrol", "show", "job", job))
    (tmp_path / "open").touch()
    assert drained("out").done == 6
    assert accuracies("out/results.h5") == unbroken
    assert rhosweep.load("out")["resumes"].max() == 1


def test_a_launcher_that_makes_singletons_is_refused(mpiexec):
    done = command("srun", "--mpi=none", "-n2", *RHOSWEEP, "run", "paper", "--out=out", "--mpi")
    assert (done.returncode, done.stderr.count("does not match the library")) == (2, 2)
    assert not Path("out").exists()
