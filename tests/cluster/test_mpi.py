"""`run --mpi` under mpiexec, without Slurm."""

import os
import subprocess
import time
from pathlib import Path

import pytest

import rhosweep
from tests.cluster.driving import PATIENCE, RHOSWEEP, as_file, command, eventually
from tests.cluster.stalling import stalled_workers, stalling_sweep
from tests.sweep.toys import toy_sweep


@pytest.fixture
def on_ranks(mpiexec, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return [*mpiexec, "-n", "3", *RHOSWEEP, "run", "s.toml", "--out=out", "--mpi"]


def test_a_worker_that_dies_costs_one_run_and_one_rank_reports(on_ranks):
    as_file(toy_sweep(seeds=6, fault="kill", faulty_seed=2), "s.toml")
    done = command(*on_ranks)
    assert (done.returncode, done.stdout.count("Resampling effectiveness")) == (1, 1)
    status = rhosweep.status("out")
    assert (status.done, status.failed) == (17, 1)


def test_a_learner_may_import_mpi4py(on_ranks):
    Path("mine.py").write_text("from mpi4py import MPI\nfrom tests.sweep.toys import GuessSettings")
    as_file(toy_sweep(seeds=3, kind="mine:GuessSettings"), "s.toml")
    done = command(*on_ranks)
    assert (done.returncode, rhosweep.status("out").done) == (0, 9), done.stderr


def test_bad_input_ends_every_rank_with_one_message(on_ranks):
    Path("s.toml").write_text("seedz = 1")
    done = command(*on_ranks)
    assert (done.returncode, done.stderr.count("seedz"), "Traceback" in done.stderr) == (
        2,
        1,
        False,
    )


def test_a_store_that_cannot_be_written_ends_every_rank(on_ranks):
    rhosweep.run(toy_sweep(), "out", progress=False)
    Path("out/failures").touch()
    as_file(toy_sweep(seeds=6, fault="raise"), "s.toml")
    done = command(*on_ranks)
    assert (done.returncode, done.stderr.count("cannot save results")) == (1, 1)


def test_free_ranks_take_the_other_blocks_and_then_sleep(on_ranks, tmp_path):
    def cpu_seconds(pid):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    as_file(stalling_sweep(tmp_path, seeds=8), "s.toml")
    with subprocess.Popen(on_ranks, stdout=subprocess.DEVNULL) as launcher:
        try:
            stalled_workers(tmp_path)
            eventually(lambda: rhosweep.status("out").done >= 21)
            ranks = command("pgrep", "-P", launcher.pid).stdout.split()
            before = [cpu_seconds(rank) for rank in ranks]
            time.sleep(2)
            used = [cpu_seconds(rank) - then for rank, then in zip(ranks, before, strict=True)]
        finally:
            (tmp_path / "open").touch()
        assert launcher.wait(PATIENCE) == 0
    assert len(used) == 3
    assert max(used) < 0.3
