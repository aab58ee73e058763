"""Small gzipped files that stand for huge ones are refused at the real limits, in little memory."""

import gzip
import subprocess
import sys

import pytest

from tests.files.reading import HEADER

# The start of a file, what it then repeats for 200 MB, and the refusal.
HUGE = {
    "line.csv": ("x,y\n1,a\n", "1,", "line is longer than the limit of 16,000,000"),
    "line.arff": (HEADER, "'',", "line is longer than the limit of 16,000,000"),
    "object.json": ('{"x": "', "a", "over the limit of 16,000,000"),
    "columns.csv": ("", "1," * 400_000 + "1\n", "more columns than the limit of 50,000"),
    "columns.arff": ("", "@attribute a real\n", "more attributes than the limit of 200,000"),
}
CHECK = """
import resource, sys
import rhosweep
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
for path in sys.argv[1:]:
    try:
        print(rhosweep.inspect(path).refusal)
    except rhosweep.InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_what_is_past_a_limit_is_refused_within_a_gigabyte(save, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    paths = []
    for name, (start, repeated, _) in HUGE.items():
        megabyte = gzip.compress((repeated * (10**6 // len(repeated))).encode())
        paths.append(save(gzip.compress(start.encode()) + megabyte * 200, f"{name}.gz"))
    done = subprocess.run([sys.executable, "-c", CHECK, *paths], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for (*_, expected), found in zip(HUGE.values(), done.stdout.splitlines(), strict=True):
        assert expected in found
