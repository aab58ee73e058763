"""The packages that a result depends on."""

import functools
import platform
from importlib import metadata

from rhosweep import __version__

_LIBRARIES = ("numpy", "numba", "llvmlite", "river", "h5py")


@functools.cache
def versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    return {"rhosweep": __version__, "python": platform.python_version(), **libraries}
