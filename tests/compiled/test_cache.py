"""The kernel cache, under the conditions that break numba's own."""

import os
import subprocess
import sys

import pytest

CALLEE = """
from rhosweep.compiled.jit import kernel

@kernel
def step(x):
    return x + {}
"""
CALLER = """
from numba import types
from rhosweep.compiled.jit import entry_point
from toy.callee import step

@entry_point(types.int64)
def caller(x):
    return step(x)
"""
USE = "from toy.caller import caller; print(caller()(1), sum(caller().stats.cache_hits.values()))"


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, text in {"__init__": "", "callee": CALLEE.format(1), "caller": CALLER}.items():
        (tmp_path / f"toy/{name}.py").write_text(text)
    return tmp_path


def start(folder, cache="cache", **variables):
    environment = os.environ | variables | {"RHOSWEEP_CACHE": str(folder / cache)}
    command = [sys.executable, "-B", "-c", USE]
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True)


def result_and_hits(process):
    return tuple(map(int, process.communicate()[0].split()))


def test_racing_processes_publish_one_entry_that_an_edited_callee_outdates(toy):
    assert [result_and_hits(process)[0] for process in [start(toy), start(toy)]] == [2, 2]
    assert len(list((toy / "cache").iterdir())) == 1
    assert result_and_hits(start(toy)) == (2, 1)
    (toy / "toy/callee.py").write_text(CALLEE.format(5))
    assert result_and_hits(start(toy)) == (6, 0)


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_truncated_entry_is_made_again(toy, pattern):
    result_and_hits(start(toy))
    [file] = (toy / "cache").rglob(pattern)
    file.write_bytes(b"")
    assert result_and_hits(start(toy)) == (2, 0)
    assert result_and_hits(start(toy)) == (2, 1)


def test_kernels_run_where_nothing_is_writable(toy):
    assert result_and_hits(start(toy, cache="toy/caller.py/cache")) == (2, 0)


def contents(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_a_warm_entry_is_only_read_even_if_its_source_was_touched(toy):
    result_and_hits(start(toy))
    before = contents(toy / "cache")
    os.utime(toy / "toy/caller.py", (0, 0))
    assert result_and_hits(start(toy)) == (2, 1)
    assert contents(toy / "cache") == before


@pytest.mark.parametrize(
    ("variable", "value", "later_hits"),
    [
        ("NUMBA_DISABLE_JIT", "1", 1),
        ("NUMBA_CACHE_LOCATOR_CLASSES", "InTreeCacheLocator", 1),
        ("NUMBA_OPT", "0", 0),
        ("NUMBA_BOUNDSCHECK", "1", 0),
    ],
)
def test_users_settings_of_numba_neither_break_kernels_nor_outlast_their_process(
    toy, variable, value, later_hits
):
    assert result_and_hits(start(toy, **{variable: value})) == (2, 0)
    assert result_and_hits(start(toy)) == (2, later_hits)
