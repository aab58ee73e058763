"""Facts of this machine and installation that results, kernels and requests depend on."""

import functools
import hashlib
import importlib.util
import platform
import re
import resource
import sys
from pathlib import Path


@functools.cache
def cpu_model() -> str:
    """The processor's marketing name where the system tells it, else its architecture."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    # Arm kernels give a part number and no name.
    for key in ("model name", "CPU part"):
        for line in lines:
            if line.startswith(key):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def peak_memory() -> int:
    """The most bytes that this process has had resident."""
    status = Path("/proc/self/status")
    # On Linux, getrusage counts the parent's memory too.
    if status.exists() and (found := re.search(r"VmHWM:\s*(\d+) kB", status.read_text())):
        return int(found[1]) * 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


@functools.cache
def kernel_hash(package: str) -> str:
    """Of the sources of `package` and the shared helpers, wherever they are installed."""
    digest = hashlib.sha256()
    for name in (package, "rhosweep.compiled"):
        spec = importlib.util.find_spec(name)
        assert spec and spec.origin
        for path in sorted(Path(spec.origin).parent.rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
