"""What a result or a compiled kernel depends on besides its parameters."""

import functools
import hashlib
import importlib.util
import platform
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


def kernel_sources(package: str) -> list[Path]:
    """The files that go into the kernels of `package`: its own and the shared helpers."""
    files: list[Path] = []
    for name in (package, "rhosweep.compiled"):
        spec = importlib.util.find_spec(name)
        assert spec and spec.origin
        files += sorted(Path(spec.origin).parent.rglob("*.py"))
    return files


@functools.cache
def kernel_hash(package: str) -> str:
    """A hash of `kernel_sources(package)` that is the same wherever they are installed."""
    content = b"".join(path.read_bytes() for path in kernel_sources(package))
    return hashlib.sha256(content).hexdigest()[:16]
