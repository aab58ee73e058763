"""The cluster for trying things out."""

import contextlib
import subprocess
from pathlib import Path

from tests.cluster.conftest import local_cluster
from tests.cluster.driving import RHOSWEEP, command, eventually, slurm
from tests.jobs.test_interruptions import is_alive

LISTENING, LOOPBACK = "0A", "0100007F"


def listening_addresses(pid):
    sockets = set()
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            sockets.add(str(link.readlink()))
    lines = [line for t in Path("/proc/net").glob("tcp*") for line in t.read_text().splitlines()]
    rows = [row for row in map(str.split, lines) if f"socket:[{row[9]}]" in sockets]
    return [row[1].partition(":")[0] for row in rows if row[3] == LISTENING]


def test_it_listens_on_loopback_and_stops_its_own_processes_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        with local_cluster() as conf:
            monkeypatch.setenv("SLURM_CONF", str(conf))
            ours = [pid for f in conf.parent.glob("*.started") for pid in f.read_text().split()]
            assert [found for pid in ours for found in listening_addresses(pid)] == [LOOPBACK] * 3
            slurm("sbatch", "--wrap", "echo $$ > new; mv new job; exec sleep 600")
            eventually(Path("job").exists)
            ours.append(Path("job").read_text().strip())
            with (conf.parent / "slurmd.started").open("a") as file:
                print(stranger.pid, file=file)  # As if a pid had been used again.
        eventually(lambda: not any(map(is_alive, ours)))
        assert stranger.poll() is None


def test_a_folder_with_other_files_is_refused(slurm_conf):
    done = command(*RHOSWEEP, "local-slurm", "up", slurm_conf.parents[1])
    assert (done.returncode, "is not empty" in done.stderr) == (2, True)
