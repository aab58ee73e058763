"""Prints the tables. All work is done in other processes, so that this one stays small."""

import argparse
import multiprocessing
import shutil
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import benchmarks.sizes
from benchmarks.markdown import markdown
from benchmarks.process import RHOSWEEP, measure
from benchmarks.sizes import cluster, commands
from benchmarks.sizes.inputs import made

Rows = Iterator[dict[str, str]]
Wanted = Callable[[str], bool]


def apart(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def microseconds(seconds: float) -> str:
    rounded = float(f"{1e6 * seconds:.3g}")
    return f"{rounded:,g}"


def command_rows(scratch: Path, wanted: Wanted) -> Rows:
    starts = {"python -c 'import numpy'": ("-c", "import numpy"), "--help": (*RHOSWEEP, "--help")}
    for label, arguments in starts.items():
        if wanted(label):
            seconds = min(measure(*arguments).seconds for _ in range(3))
            yield {"Command": f"`{label}`", "Usual size": "", "Small s": f"{seconds:.2f}"}
    for label, command in commands.COMMANDS.items():
        if wanted(label):
            call = apart(commands.call_seconds, label, scratch)  # First, since it fills caches.
            sizes = command.small, command.usual, 10 * command.usual
            (small, _), (usual, _), (large, peak) = (
                commands.command_cost(command, scratch, size) for size in sizes
            )
            yield {
                "Command": "`{}`{}{}".format(*label.partition(",")),
                "Usual size": f"{command.usual:,} {command.unit}",
                "Small s": f"{small:.2f}",
                "Small, in Python": f"{call:.3f}",
                "Usual s": f"{usual:.2f}",
                "10× s": f"{large:.2f}",
                "Growth": f"{large / usual:.1f}×",
                "Peak GB": f"{peak / 1e9:.2f}",
            }


def cluster_rows(scratch: Path, wanted: Wanted) -> Rows:
    if wanted("submit cancel") and shutil.which("sbatch"):
        for command, seconds in cluster.seconds_by_size(scratch).items():
            yield {"On a local Slurm": f"`{command}`"} | {
                f"{runs:,} runs, s": f"{taken:.2f}" for runs, taken in seconds.items()
            }


def analysis_rows(scratch: Path, wanted: Wanted) -> Rows:
    if names := list(filter(wanted, ["load", *commands.ANALYSES])):
        timed = {
            runs: apart(commands.analysis_seconds, made(scratch, "results", runs), names)
            for runs in (150, 600, 6000)
        }
        for name in names:
            seconds = {f"{runs:,} runs, s": f"{timed[runs][name]:.3f}" for runs in timed}
            growth = timed[6000][name] / timed[600][name]
            yield {"Call": f"`{name}`", **seconds, "Growth": f"{growth:.1f}×"}


def learner_rows(scratch: Path, wanted: Wanted) -> Rows:
    from benchmarks.sizes import learners

    for kind, learner in learners.LEARNERS.items():
        if wanted(kind):
            sizes = learners.SMALL, learner.usual, 10 * learner.usual
            (small, _), (usual, _), (large, peak) = (
                apart(learners.in_a_sweep, kind, size) for size in sizes
            )
            single = learner.classifier and apart(learners.one_by_one, learner.classifier)
            yield {
                "Learner": f"`{kind}`",
                "Usual size": f"{learner.usual:,}",
                "Small µs": microseconds(small),
                "Usual µs": microseconds(usual),
                "10× µs": microseconds(large),
                "Growth": f"{10 * large / usual:.1f}×",
                "Peak GB": f"{peak / 1e9:.2f}",
                "`learn_one` µs": microseconds(single) if single else "",
            }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=benchmarks.sizes.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*")
    words = parser.parse_args().words or [""]
    with tempfile.TemporaryDirectory() as scratch:
        for part in (command_rows, cluster_rows, analysis_rows, learner_rows):
            if rows := list(part(Path(scratch), lambda name: any(w in name for w in words))):
                print(markdown(rows), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
