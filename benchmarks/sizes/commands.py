"""The commands, each beside its Python call, and the calls that have no command."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import rhosweep
from benchmarks.process import RHOSWEEP, measure
from benchmarks.sizes.inputs import made


class Command(NamedTuple):
    """`rhosweep NAME INPUT --OPTION VALUE`, which is `rhosweep.NAME(INPUT, OPTION=VALUE)`."""

    name: str
    inputs: tuple[str, ...]
    """Each is `made` at the size in hand, or follows `=` as it is."""
    unit: str
    small: int
    usual: int
    options: Callable[[int], dict[str, Any]] = lambda size: {}
    out: str | None = None
    """The suffix of what it writes."""

    def arguments(self, scratch: Path, size: int) -> tuple[list[object], dict[str, Any]]:
        inputs = [
            name[1:] if name.startswith("=") else made(scratch, name, size) for name in self.inputs
        ]
        out = {} if self.out is None else {"out": scratch / f"out-{time.time_ns()}{self.out}"}
        return list(inputs), self.options(size) | out


def _seeds(runs: int) -> dict[str, Any]:
    return {"seeds": runs // 20, "streams": "LED_a,RBF_f"}


def _short_runs(runs: int) -> dict[str, Any]:
    return _seeds(runs) | {"instances": 10_000}


def _instances(count: int) -> dict[str, Any]:
    return {"instances": count}


_READ = {"arff": 500_000, "csv": 500_000, "csv.gz": 500_000, "parquet": 500_000}
_READ |= {"jsonl": 100_000, "xlsx": 20_000}
_DOMAINS = ("reviews.7.csv", "reviews.8.csv", "reviews.9.csv")

COMMANDS = {
    "plan": Command("plan", ("=paper",), "runs", 20, 600, _seeds),
    "sbatch": Command("sbatch", ("=paper",), "runs", 20, 600, _seeds, out=""),
    "run, two long runs": Command("run", ("sweep.toml",), "instances", 1000, 10**6, out=""),
    "run, short runs": Command("run", ("=paper",), "runs", 20, 120, _short_runs, out=""),
    "status": Command("status", ("results",), "runs", 30, 600),
    "report": Command("report", ("results",), "runs", 30, 600),
    "merge": Command("merge", ("results",), "runs", 30, 600, out=""),
    "rho": Command("rho", ("timings.csv",), "rows", 30, 600),
    **{
        f"generate .{suffix}": Command(
            "generate", ("=AGR_g",), "rows", 1000, 10**6, _instances, out=f".{suffix}"
        )
        for suffix in ("arff", "csv", "parquet")
    },
    **{
        f"inspect .{suffix}": Command("inspect", (f"rows.{suffix}",), "rows", 1000, usual)
        for suffix, usual in _READ.items()
    },
    "context": Command("context", _DOMAINS[:2], "reviews", 200, 5000),
    "context-experiments": Command("context-experiments", _DOMAINS, "reviews", 200, 1000),
}

ANALYSES: dict[str, Callable[[Any], object]] = {
    **{
        name: lambda runs, name=name: getattr(rhosweep, name)(runs)
        for name in (
            *("verdict", "rho_intervals", "grid_sensitivity", "against_default", "pareto_front"),
            *("friedman", "wilcoxon", "anova", "timing_audit", "drift_recovery"),
            "detection_scores",
        )
    },
    "mcnemar": lambda runs: rhosweep.mcnemar(runs[runs["lambda"] == 2], runs[runs["lambda"] == 5]),
}


def command_cost(command: Command, scratch: Path, size: int) -> tuple[float, int]:
    inputs, options = command.arguments(scratch, size)
    flags = [f"--{key}={value}" for key, value in options.items()]
    cost = measure(*RHOSWEEP, command.name, *inputs, *flags)
    return cost.seconds, cost.peak_bytes


def call_seconds(label: str, scratch: Path) -> float:
    """Of the Python call on the small input, after one on another input has imported all."""
    command = COMMANDS[label]
    quiet = {"progress": False} if command.name in ("run", "sbatch") else {}
    for size in (2 * command.small, command.small):
        inputs, options = command.arguments(scratch, size)
        started = time.perf_counter()
        getattr(rhosweep, command.name.replace("-", "_"))(*inputs, **options, **quiet)
    return time.perf_counter() - started


def analysis_seconds(folder: Path, names: list[str]) -> dict[str, float]:
    """Of `load` with all parts and of each analysis of what it gives, the second time."""
    seconds = {}
    for _ in range(2):
        started = time.perf_counter()
        runs = rhosweep.load(folder, parts=["curves", "events", "correct"])
        seconds["load"] = time.perf_counter() - started
        for name in ANALYSES.keys() & names:
            started = time.perf_counter()
            ANALYSES[name](runs)
            seconds[name] = time.perf_counter() - started
    return seconds
