"""The commands that talk to Slurm, on a cluster of their own. Its jobs are held, so none runs."""

from collections import defaultdict
from pathlib import Path

from benchmarks.process import RHOSWEEP, measure


def seconds_by_size(scratch: Path) -> dict[str, dict[int, float]]:
    cluster = scratch / "slurm"
    seconds: dict[str, dict[int, float]] = defaultdict(dict)
    measure(*RHOSWEEP, "local-slurm", "up", cluster)
    try:
        for runs in (20, 600, 6000):
            out = scratch / f"submitted-{runs}"
            sweep = ("paper", "--streams=LED_a,RBF_f", f"--seeds={runs // 20}", "--directive=hold")
            steps = {"submit": (*sweep, "--out", out), "status": (out,), "cancel": (out,)}
            for name, arguments in steps.items():
                cost = measure(*RHOSWEEP, name, *arguments, SLURM_CONF=str(cluster / "slurm.conf"))
                seconds[name][runs] = cost.seconds
    finally:
        measure(*RHOSWEEP, "local-slurm", "down", cluster)
    return seconds
