"""A real `run`, stopped in the middle of a run that hangs."""

import contextlib
import json
import os
import signal
import subprocess
import sys

import pytest

import rhosweep
from tests.cluster.driving import REPOSITORY, eventually
from tests.jobs.test_local import tried
from tests.sweep.toys import LEARNER, STREAM


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


@pytest.fixture
def hanging(tmp_path):
    """The parent and its worker, once seed 1 is done and λ = 2 of seed 2 hangs."""
    log = tmp_path / "log"
    log.touch()
    (tmp_path / "scratch").mkdir()
    (tmp_path / "s.toml").write_text(f"""
        instances = 1000
        seeds = 3
        streams = [{{ kind = "{STREAM}" }}]
        [[learners]]
        kind = "{LEARNER}"
        lambda = [1, 2, 3]
        fault = "hang"
        faulty_seed = 2
        log = {json.dumps(str(log))}
        cure = {json.dumps(str(tmp_path / "cure"))}
    """)
    with subprocess.Popen(
        [sys.executable, "-m", "rhosweep", "run", "s.toml", "--out", "out", "--workers", "1"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(REPOSITORY), "TMPDIR": str(tmp_path / "scratch")},
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        try:
            yield parent, int(eventually(lambda: log.read_text().partition("hanging")[2].strip()))
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(parent.pid, signal.SIGKILL)


def finish(folder):
    (folder / "cure").touch()
    assert rhosweep.run(folder / "s.toml", folder / "out", workers=1).status.done == 9
    assert [tried(folder / "log")["1", value] for value in "123"] == [1, 1, 1]


@pytest.mark.parametrize("stop", ["Ctrl-C", "kill", "kill -9"])
def test_a_stopped_parent_leaves_nothing_behind_but_results(tmp_path, hanging, stop):
    parent, worker = hanging
    if stop == "Ctrl-C":
        os.killpg(parent.pid, signal.SIGINT)
    else:
        parent.send_signal(signal.SIGTERM if stop == "kill" else signal.SIGKILL)
    _, errors = parent.communicate(timeout=40)
    assert "Traceback" not in errors
    if stop == "Ctrl-C":
        assert (parent.returncode, "Finished runs are kept" in errors) == (130, True)
    eventually(lambda: not is_alive(worker))
    assert not list((tmp_path / "scratch").iterdir())
    status = rhosweep.status(tmp_path / "out")
    assert status.done >= 3
    assert status.missing == 9 - status.done
    finish(tmp_path)


def test_status_follows_a_live_run_whose_worker_is_then_killed(tmp_path, hanging):
    parent, worker = hanging
    eventually(lambda: rhosweep.status(tmp_path / "out").running == 1)
    status = rhosweep.status(tmp_path / "out")
    assert status.queued >= 3
    assert status.missing == 0
    os.kill(worker, signal.SIGKILL)
    _, errors = parent.communicate(timeout=40)
    assert (parent.returncode, "1 run failed" in errors) == (1, True)
    assert rhosweep.status(tmp_path / "out").done == 8
    finish(tmp_path)
