"""Where trials run, and which of them need not run again."""

import json
import multiprocessing
import sys
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path

import rhosweep
from benchmarks.forest import trial
from benchmarks.forest.trial import Figures, Table
from rhosweep.data_gen.registry import parse_stream
from rhosweep.learners.registry import parse_learner
from rhosweep.machine import cpu_model
from rhosweep.sweep.identity import settings_fingerprint
from rhosweep.sweep.plan import fingerprint

STREAMS = ["LED", "SEA", "AGR", "RTG", "RBF", "HYPER"]


class Bench:
    """`instances` is a million in the full form. All other lengths scale with it."""

    def __init__(self, folder: Path, data: Path, streams: list[str], instances: int, workers: int):
        self.folder, self.data, self.streams = folder, data, streams
        self.instances, self.workers = instances, workers
        # A process forked from a small server does not inherit this one's peak memory.
        context = multiprocessing.get_context("forkserver")
        self.pool = ProcessPoolExecutor(workers, context, max_tasks_per_child=1)
        self._ours: dict[str, Future[Figures]] = {}

    def ours(self, learner: Table, stream: str | Table, instances: int | None) -> Future[Figures]:
        """Measured anew in each run of the benchmark, once however many parts ask."""
        key = json.dumps([{"lambda": 6, **learner}, stream, instances], sort_keys=True)
        if key not in self._ours:
            self._ours[key] = self.pool.submit(trial.run, learner, stream, instances, True)
        return self._ours[key]

    def peer(self, learner: Table, stream: str | Table, instances: int | None) -> Future[Figures]:
        """Measured once for each CPU model, and kept."""
        who = settings_fingerprint(parse_learner(learner))
        what = settings_fingerprint(parse_stream(stream, Path())[1])
        name = fingerprint([who, what, instances, cpu_model()])
        path = self.folder / "trials" / f"{name}.json"
        if not path.exists():
            return self.pool.submit(_run_and_keep, path, learner, stream, instances)
        kept: Future[Figures] = Future()
        kept.set_result(Figures(**json.loads(path.read_text())))
        return kept

    def swept(self, kind: str) -> dict[tuple[str, float], Figures]:
        """A peer's runs of `peers.toml`, by stream and λ."""
        return {
            (run["stream"], run["lambda"]): Figures(
                run["instances"],
                run["accuracy"],
                trial.loop_seconds(run, run["cpu_seconds"]),
                run["cpu_seconds"],
                int(run["model_bytes"]),
            )
            for run in self._sweep(kind)
        }

    def _sweep(self, kind: str) -> list[Table]:
        folder = self.folder / kind
        outcome = rhosweep.run(
            Path(__file__).with_name("peers.toml"),
            folder,
            workers=self.workers,
            instances=self.instances,
            streams=self.streams,
            learners=[kind],
        )
        if outcome.status.failed:
            sys.exit(f"a peer failed: see `rhosweep status {folder}`")
        runs = rhosweep.load(folder)
        if set(runs["cpu_model"]) != {cpu_model()}:
            sys.exit(f"{folder} was timed on another CPU: choose another --out")
        return runs.to_dict("records")


def _run_and_keep(path: Path, learner: Table, stream: str | Table, length: int | None) -> Figures:
    figures = trial.run(learner, stream, length, False)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".part").write_text(json.dumps(figures._asdict()))
    path.with_suffix(".part").replace(path)
    return figures
