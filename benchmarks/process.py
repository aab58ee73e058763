"""What a fresh Python process costs, as a user would start it."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

RHOSWEEP = ("-m", "rhosweep")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    """Of the largest single process."""


def measure(*arguments: object, status: int = 0, **variables: str) -> Cost:
    """Run Python with these arguments. Keep the caller small: a child inherits its peak."""
    started = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        command = [sys.executable, *map(str, arguments)]
        child = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | variables)
        _, ended, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(ended)
        if child.returncode != status:
            log.seek(0)
            sys.exit(f"{' '.join(command)} ended with {child.returncode}\n{log.read().decode()}")
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak_bytes(usage))


def peak_bytes(usage: resource.struct_rusage) -> int:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
