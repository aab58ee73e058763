"""What is stored of a finished run."""

import functools
import json
import platform
import socket
import time
from importlib import metadata
from typing import Any

import numpy as np

from rhosweep import __version__
from rhosweep.jobs.prequential import Prequential
from rhosweep.jobs.replay import Replay
from rhosweep.learners.learner import EVENT, EventKind
from rhosweep.machine import cpu_model
from rhosweep.sweep.attempt import RunResult
from rhosweep.sweep.plan import Block, Variant
from rhosweep.sweep.result_file import as_records

_LIBRARIES = ("numpy", "numba", "llvmlite", "river", "h5py")


def block_columns(block: Block, replay: Replay) -> dict[str, str]:
    """The columns that all runs of a block share."""
    schema = replay.schema
    return {
        "host": socket.gethostname(),
        "cpu_model": cpu_model(),
        "versions": _versions(),
        "stream_parameters": _compact(block.stream.parameters),
        "drifts": _compact([{"position": d.position, "width": d.width} for d in replay.drifts]),
        "schema": _compact(
            {
                "features": [feature.name for feature in schema.features],
                "levels": {f.name: f.levels for f in schema.features if f.levels is not None},
                "target": schema.target,
                "classes": schema.classes,
            }
        ),
    }


def run_result(
    block: Block, variant: Variant, run: Prequential, provenance: dict[str, str]
) -> RunResult:
    events = np.array(run.learner.events(), EVENT)
    row = {
        "id": block.run_id(variant),
        **block.names(variant),
        "instances": run.position,
        **run.scorer.scores(),
        "cpu_seconds": run.cpu_seconds,
        "wall_seconds": run.wall_seconds,
        "warnings": np.count_nonzero(events["kind"] == EventKind.WARNING),
        "replacements": np.count_nonzero(events["kind"] == EventKind.REPLACEMENT),
        "finished": time.time(),
        "parameters": _compact(variant.parameters),
        **provenance,
    }
    for name, count in run.learner.counters().items():
        row.setdefault(name, int(count))
    curves = {
        name: curve if name == "instances" else curve.astype(np.float32)
        for name, curve in run.scorer.curves().items()
    }
    return RunResult(row, as_records(curves), events, run.scorer.correct_bits())


@functools.cache
def _versions() -> str:
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    return _compact({"rhosweep": __version__, "python": platform.python_version(), **libraries})


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), default=int)
