"""A real Slurm for each test process, which only that process's tests use."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import rhosweep
from tests.cluster.driving import REPOSITORY, accuracies, eventually, slurm
from tests.cluster.stalling import stalling_sweep
from tests.requirements import require


@contextlib.contextmanager
def local_cluster(*config):
    """Two nodes of two cores. Gives the path of slurm.conf."""
    path = f"{os.environ['PATH']}:/usr/sbin"
    programs = ("slurmctld", "slurmd", "munged", "sbatch")
    require(all(shutil.which(one, path=path) for one in programs), "needs slurm-wlm and munge")
    command = [sys.executable, "-m", "rhosweep", "local-slurm"]
    # pytest's own folders are too long for a socket's path.
    with tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp") as scratch:
        for attempt in range(3):  # Its ports are drawn at random, and may be taken.
            folder = f"{scratch}/{attempt}"
            options = ["--cpus=2", *(f"--config={line}" for line in config)]
            up = subprocess.run([*command, "up", folder, *options], capture_output=True, text=True)
            if up.returncode == 0:
                break
        require(up.returncode == 0, f"Slurm does not start here: {up.stderr}")
        try:
            yield Path(folder, "slurm.conf")
        finally:
            subprocess.run([*command, "down", folder], check=True)


@pytest.fixture(scope="session")
def slurm_conf():
    # A loaded machine may keep a daemon waiting.
    with local_cluster("MaxArraySize=4", "MessageTimeout=30", "KillWait=15") as conf:
        yield conf


@pytest.fixture
def cluster(slurm_conf, monkeypatch, tmp_path):
    """Points Slurm's commands at the cluster, and leaves it empty."""
    monkeypatch.setenv("SLURM_CONF", str(slurm_conf))
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    monkeypatch.chdir(tmp_path)
    yield
    if jobs := slurm("squeue", "-h", "-o", "%F").split():
        slurm("scancel", *jobs)
    eventually(lambda: not slurm("squeue", "-h"))


@pytest.fixture
def no_slurm(monkeypatch, tmp_path):
    """A laptop."""
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def mpiexec(monkeypatch):
    """pip's MPICH on this host alone: this launcher and these transports open no port."""
    launcher = Path(sys.executable).with_name("mpiexec.gforker")
    require(launcher.exists(), "needs pip's mpich")
    monkeypatch.setenv("UCX_TLS", "self,sm")
    monkeypatch.setenv("FI_PROVIDER", "shm")
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    # It drops a rank's output from the first byte that is not ASCII.
    return ["env", "PYTHONIOENCODING=ascii", str(launcher)]


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    """The accuracies of `stalling_sweep` when nothing disturbs it."""
    folder = tmp_path_factory.mktemp("unbroken")
    rhosweep.run(stalling_sweep(), folder, workers=1, progress=False)
    found = accuracies(folder)
    assert len(set(found.values())) == len(found) == 6
    return found
