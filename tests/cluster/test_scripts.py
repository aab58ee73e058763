"""What needs no Slurm: settings, packing, scripts and the reading of logs."""

import dataclasses
import datetime
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rhosweep
from rhosweep.jobs.pilot import Estimate
from rhosweep.jobs.slurm.causes import cause_of
from rhosweep.jobs.slurm.client import _parsed, is_submit_limit
from rhosweep.jobs.slurm.packing import array_sizes, packed
from rhosweep.jobs.slurm.settings import SlurmSettings
from rhosweep.jobs.slurm.submission import TaskRecord
from rhosweep.jobs.slurm.units import as_time, megabytes, minutes
from tests.cluster.driving import RHOSWEEP, command
from tests.sweep.made_up import made_up_plan
from tests.sweep.toys import toy_sweep

BASH = shutil.which("bash")
SLURM_2_6 = {
    *("job-name", "array", "nodes", "ntasks", "ntasks-per-node", "cpus-per-task", "time", "mem"),
    *("exclusive", "signal", "output", "open-mode", "requeue"),
}

pytestmark = pytest.mark.usefixtures("no_slurm")


def written(sweep=None, out="out", **table):
    paths = rhosweep.sbatch(sweep or toy_sweep(), out, slurm=table, pilot=False, progress=False)
    for path in paths:
        subprocess.run([BASH, "-n", path], check=True)
    return {path.stem: path.read_text() for path in paths}


def stand_in(monkeypatch, **actions):
    """For Slurm's commands, where the real ones would need an accounting database."""
    for name, action in {"scontrol": ":", **actions}.items():
        Path(name).write_text(f"#!/bin/sh\n{action}\n")
        Path(name).chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()))


def directives(script):
    return dict(re.findall(r"^#SBATCH --([\w-]+)=?(.*)", script, re.MULTILINE))


def test_without_slurm_submit_says_so_and_runs_nothing():
    with pytest.raises(rhosweep.InputError, match="no Slurm here"):
        rhosweep.submit(toy_sweep(), "out")
    assert not Path("out").exists()


def test_sanam_gets_only_what_slurm_2_6_has():
    scripts = written(toy_sweep(seeds=40), site="SANAM", max_parallel=5)
    for name in ("array", "reduce", "mpi"):
        assert set() < directives(scripts[name]).keys() <= SLURM_2_6
    assert directives(scripts["array"])["array"] == "0-4"
    assert directives(scripts["mpi"])["ntasks-per-node"] == "16"
    assert not re.search(r"--parsable|--test-only|B:|--wait|TASK_COUNT", "".join(scripts.values()))


def test_every_directive_can_be_removed():
    keys = directives("".join(written().values()))
    del keys["array"]
    scripts = written(directives=dict.fromkeys(keys, False))
    assert directives("".join(scripts.values())).keys() == {"array"}


def test_a_site_file_the_sweep_and_options_add_up_in_that_order():
    Path("site.toml").write_text(
        '\ufeffpartition = "a"\r\naccount = 42\r\nqos = "q"\r\nsetup = "module load x"\r\n'
        'templates = "own"\r\n[directives]\r\nconstraint = "c"\r\nmem_per_cpu = "1G"\r\n'
    )
    Path("own").mkdir()
    Path("own/mpi.sbatch.j2").write_text("#!/bin/sh\n# ${#x} {{ request.time }}\n{{ command }}\n")
    sweep = {**toy_sweep(), "slurm": {"site": "site.toml", "partition": "b", "qos": "r"}}
    scripts = written(sweep, qos="s", setup=["echo y"], exclusive=True, time="2h", threads=4)
    found = directives(scripts["array"])
    assert [found[key] for key in ("partition", "account", "qos")] == ["b", "42", "s"]
    assert (found["constraint"], found["exclusive"], found["cpus-per-task"]) == ("c", "", "4")
    assert ("mem" in found, found["mem-per-cpu"]) == (False, "1G")
    assert "module load x\necho y\n" in scripts["reduce"]
    assert scripts["mpi"].startswith("#!/bin/sh\n# ${#x} 02:00:00\n")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"partitoin": "a"}, "Did you mean 'partition'"),
        ({"time": "soon"}, "time: should be a time"),
        ({"time": "999999999d"}, "not '999999999d'"),
        ({"memory": 4}, "memory: should be like '4G'"),
        ({"site": "sanan"}, "Did you mean 'sanam'"),
        ({"site": "absent.toml"}, "cannot read the site profile"),
        ({"partition": "a\nrm x"}, "one line"),
        ({"directives": {"comment": "a\nrm x"}}, "one line"),
        ({"directives": {"a b": 1}}, "long name"),
        ({"directives": {"array": "1-2"}}, "set by pack"),
        ({"directives": {"wait": True}}, "not for a script"),
        ({"directives": {"clusters": "a,b"}}, "one cluster"),
        ({"templates": "absent"}, "has none of"),
    ],
)
def test_bad_settings_are_named_and_nothing_is_written(table, message):
    with pytest.raises(rhosweep.InputError, match=message):
        written(**table)
    assert not Path("out").exists()


def test_a_folder_that_slurm_would_read_as_a_pattern_is_refused():
    with pytest.raises(rhosweep.InputError, match="cannot write logs"):
        written(out="100%a")


def test_writing_scripts_again_loses_no_edit():
    first = rhosweep.sbatch(toy_sweep(), "out", pilot=False, progress=False)
    first[0].unlink()
    for path in first:
        path.write_text("edited")
    written()
    assert [path.read_text() for path in Path("out").glob("submit-before-*")] == ["edited"]
    assert first[1].read_text() == "edited"


def test_a_folder_stands_for_its_sweep():
    written({"streams": ["SEA"], "slurm": {"partition": "kept"}})
    done = command(*RHOSWEEP, "sbatch", "out", "--no-pilot")
    assert "10 runs to do" in done.stderr
    assert directives(Path(done.stdout.split()[1]).read_text())["partition"] == "kept"


def test_on_a_laptop_jobs_out_of_sight_are_not_called_dead():
    written()
    next(Path("out/slurm").iterdir()).joinpath("jobs.txt").write_text("7 0 1\n")
    status = rhosweep.status("out")
    assert (status.missing, "cannot be asked" in status.notes[0]) == (3, True)


def test_the_pilot_sets_time_and_memory_with_a_margin(monkeypatch):
    estimate = Estimate(1, 2**30, {("guess", "coin"): 1.2})  # An hour for the block.
    monkeypatch.setattr("rhosweep.jobs.slurm.order.run_pilot", lambda *_: (estimate, []))

    def asked(**table):
        found = directives(rhosweep.sbatch(toy_sweep(), "out", slurm=table)[1].read_text())
        return minutes(found["time"]), int(found["mem"])

    assert asked() == (190, 1792)
    assert asked(max_time="2h", node_memory="1500M") == (120, 1500)
    for replayed, megabytes_more in [(2**29, 512), (2**40, 4096)]:
        estimate = dataclasses.replace(estimate, replay_bytes=replayed)
        assert asked() == (190, 1792 + megabytes_more)


@given(
    seeds=st.integers(1, 30),
    rates=st.tuples(st.floats(1e-6, 1), st.floats(1e-6, 1)),
    pack=st.sampled_from(["auto", "block", "run"]),
    max_jobs=st.none() | st.integers(2, 20),
    most=st.integers(1, 9),
)
def test_packing_keeps_each_run_once_and_within_the_limits(seeds, rates, pack, max_jobs, most):
    blocks = list(made_up_plan(streams=("a", "b"), seeds=range(seeds)).blocks())
    estimate = Estimate(0, 0, {("arf", "a"): rates[0], ("arf", "b"): rates[1]})
    settings = SlurmSettings(pack=pack, max_jobs=max_jobs, max_array_size=most)
    tasks = packed(blocks, estimate, settings)
    held = [block for task in tasks for block in task]
    assert sorted(i for b in held for i in b.run_ids()) == sorted(
        i for b in blocks for i in b.run_ids()
    )
    assert {len(block.variants) for block in held} == {1 if pack == "run" else 3}
    if pack != "auto":
        assert len(tasks) == min(len(held), (max_jobs or 999) - 1)
    assert all(tasks) and len(tasks) < (max_jobs or 999)
    loads = [sum(map(estimate.seconds, task)) for task in tasks]
    assert max(loads) - min(loads) <= max(map(estimate.seconds, held)) + 1e-6
    sizes = array_sizes(len(tasks), settings)
    assert (sum(sizes), max(sizes) <= most) == (len(tasks), True)


def test_times_and_sizes_are_read_as_sbatchs_manual_has_them():
    times = {"90": 90, "1:30": 2, "2:00:00": 120, "1-2": 1560, "1-0:30": 1470, "1-0:0:1": 1441}
    times |= {45: 45, "1.5 Hours": 90, datetime.time(1, 30): 90}
    assert {text: minutes(text) for text in times} == times
    assert all(minutes(as_time(total)) == total for total in times.values())
    assert [megabytes(size) for size in (500, "4g", "1.5 GiB", "1TB")] == [500, 4096, 1536, 2**20]


def test_squeue_and_sacct_lines_are_read_element_by_element():
    listing = "7_[1-2,5%2]|CANCELLED by 0|None|a|b\n8|PENDING|Dependency|c\n9_3|RUNNING|None|d\n"
    found = [(job.label, job.name) for job in _parsed(listing)]
    assert found == [("7_1", "a|b"), ("7_2", "a|b"), ("7_5", "a|b"), ("8", "c"), ("9_3", "d")]


@pytest.mark.parametrize(
    ("state", "log", "cause"),
    [
        ("TIMEOUT", "", "time-out"),
        ("OUT_OF_MEMORY", "", "memory"),
        ("NODE_FAIL", "", "node lost"),
        ("FAILED", "srun: error: n1: task 0: Killed", "killed, cause unknown"),
        (
            None,
            "*** JOB 3 ON n1 CANCELLED AT 2025-01-01T00:00:00 DUE TO TIME LIMIT ***",
            "time-out",
        ),
        (None, "*** JOB 3 ON n1 CANCELLED AT 2025-01-01T00:00:00 ***", "cancelled"),
        (None, "*** JOB 3 ON n1 CANCELLED AT T DUE to SIGNAL Terminated ***", "cancelled"),
        (
            None,
            "*** JOB 3 ON n1 CANCELLED AT T DUE TO NODE FAILURE, SEE SLURMCTLD LOG",
            "node lost",
        ),
        (None, "error: Detected 1 oom-kill event(s) in StepId=3.0.", "memory"),
        ("CANCELLED", "Job 3 exceeded memory limit (2 > 1), being killed", "memory"),
        (None, None, "killed, cause unknown"),
    ],
)
def test_a_cause_comes_from_slurms_state_or_else_the_log(state, log, cause):
    assert cause_of(state, TaskRecord("3_0", None), log).partition(":")[0] == cause


@pytest.mark.parametrize(
    ("policy", "is_limit"),
    [
        ("QOSMaxSubmitJobPerUserLimit", True),
        ("AssocMaxSubmitJobLimit", True),
        ("MaxSubmitJobsPerAccount", True),
        ("", True),
        ("QOSMaxWallDurationPerJobLimit", False),
        ("AssocMaxMemPerJob", False),
    ],
)
def test_only_a_limit_on_queued_jobs_calls_for_packing(policy, is_limit):
    of_all = "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)"
    assert is_submit_limit(f"sbatch: error: {policy} allocation failure: {of_all}") == is_limit


def test_a_sweep_on_another_of_a_sites_clusters_is_followed_there(monkeypatch):
    with monkeypatch.context() as shell:
        shell.setenv("SBATCH_CLUSTERS", "far")
        found = directives(written()["array"])
    assert found["clusters"] == "far"
    there = '[ "$1" = --clusters=far ] || exit 0;'
    listing = f"[ -e cancelled ] || echo '7_0|PENDING|Priority|{found['job-name']}'"
    stand_in(monkeypatch, squeue=f"{there} {listing}", scancel=f"{there} : >cancelled")
    assert (rhosweep.status("out").queued, rhosweep.cancel("out")) == (3, 1)
    assert rhosweep.status("out").queued == 0


def test_default_times_keep_to_the_qos_and_a_job_over_a_limit_is_pointed_out(monkeypatch):
    stand_in(monkeypatch, sinfo="echo 'main*|1-00:00:00|4096|2'", sacctmgr="echo 00:05:00")
    found = {name: directives(script) for name, script in written(qos="debug").items()}
    assert found["array"]["time"] == found["reduce"]["time"] == "00:05:00"
    for reason, warned in [
        ("QOSMaxWallDurationPerJobLimit", True),
        ("QOSMaxJobsPerUserLimit", False),
    ]:
        stand_in(monkeypatch, squeue=f"echo '7_0|PENDING|{reason}|{found['array']['job-name']}'")
        assert ("never start" in rhosweep.status("out").notes[-1]) == warned


def test_the_command_lines_options_reach_the_scripts():
    options = ["--exclusive", "--directive=--comment=a b=c", "--directive=hold", "--without=mem"]
    options += ["--directive=requeue=false", "--directive=contiguous=True"]
    options += ["--setup=module load x", "--pack=run", "--seeds=1", "--no-pilot"]
    done = command(*RHOSWEEP, "sbatch", "paper", "--out=out", *options)
    script = Path(done.stdout.splitlines()[1]).read_text()
    found = directives(script)
    assert (found["array"], found["comment"]) == ("0-59", "'a b=c'")
    assert found.keys() & {"exclusive", "hold", "mem", "requeue"} == {"exclusive", "hold"}
    assert found["contiguous"] == ""
    assert "\nmodule load x\n" in script


@pytest.mark.parametrize("text", ["{% if %}", "{{ absent }}", "{{ request.mem + 'G' }}"])
def test_a_faulty_template_is_named_and_nothing_is_written(text):
    Path("array.sbatch.j2").write_text(text)
    with pytest.raises(rhosweep.InputError, match=r"array\.sbatch\.j2 is faulty"):
        written(templates=".")
    assert not Path("out").exists()
