"""The one Java virtual machine of a process, with MOA and our loop loaded."""

import functools
import importlib.util
import os
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from rhosweep.errors import InputError

_OPTIONS = (
    "-XX:+UseSerialGC",  # One core, like every other learner.
    "-XX:MarkSweepDeadRatio=0",  # A full collection leaves live objects only.
    "-XX:MaxRAMPercentage=75",
    "-XX:-UsePerfData",  # It would leave a file behind each worker.
    "-Xss8m",  # Java would cut Python's stack to 1 MB, which h5py's LZF alone overflows.
    "-Xrs",  # Signals stay the worker's.
    "-Djava.awt.headless=true",
)
_NO_JDK = "moa-arf needs a JDK, version 11 or later: install one, or set JAVA_HOME"


def moa_jar() -> Path:
    """The jar in CapyMOA's package, which is never imported: it would start its own JVM."""
    package = importlib.util.find_spec("capymoa")
    if not (package and package.origin and importlib.util.find_spec("jpype")):
        raise InputError("MOA is not installed: run pip install '.[moa]' in rhosweep's folder")
    return Path(package.origin).parent / "jar" / "moa.jar"


@functools.cache
def jvm_library() -> str:
    import jpype

    try:
        return str(jpype.getDefaultJVMPath())
    except (jpype.JVMNotFoundException, jpype.JVMNotSupportedException):
        raise InputError(_NO_JDK) from None


@functools.cache
def chunk_loop_class() -> Any:
    """Start the JVM, and compile and load `ChunkLoop.java`."""
    import jpype.config

    jar, source = moa_jar(), Path(__file__).with_name("ChunkLoop.java")
    with tempfile.TemporaryDirectory() as classes:
        if ours := not jpype.isJVMStarted():
            # Even with -Xrs the JVM would take SIGUSR2, by which submitit announces pre-emption.
            os.environ.setdefault("_JAVA_SR_SIGNUM", str(signal.SIGVTALRM.value))
            jpype.config.destroy_jvm = False
            jpype.startJVM(jvm_library(), *_OPTIONS, classpath=[jar, classes], interrupt=False)
        javac = Path(str(jpype.JClass("java.lang.System").getProperty("java.home")), "bin", "javac")
        if not javac.exists():
            raise InputError(_NO_JDK)
        if not ours:
            raise InputError("moa-arf cannot share a process with a JVM that other code started")
        subprocess.run([javac, "-proc:none", "-cp", jar, "-d", classes, source], check=True)
        return jpype.JClass("moa.classifiers.meta.ChunkLoop")
