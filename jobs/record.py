"""What is stored of a finished run."""

import json
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from rhosweep.jobs.prequential import Prequential
from rhosweep.jobs.provenance import versions
from rhosweep.jobs.replay import Replay
from rhosweep.learners.learner import EVENT, EventKind
from rhosweep.sweep.attempt import RunResult
from rhosweep.sweep.comparability import SEPARATOR
from rhosweep.sweep.plan import Block, Variant
from rhosweep.sweep.result_file import as_records

_MOST_LEVELS_STORED = 1_000


def block_columns(block: Block, replay: Replay, threads: int) -> dict[str, Any]:
    """The columns that all runs of a block share."""
    schema = replay.schema
    return {
        "thread_limit": threads,
        "versions": _compact(versions()),
        "stream_parameters": _compact(block.stream.parameters),
        "drifts": _compact([{"position": d.position, "width": d.width} for d in replay.drifts]),
        "schema": _compact(
            {
                "features": [feature.name for feature in schema.features],
                "levels": {f.name: _levels(f.levels) for f in schema.features if f.levels},
                "target": schema.target,
                "classes": schema.classes,
            }
        ),
    }


def run_result(
    block: Block, variant: Variant, run: Prequential, provenance: dict[str, Any]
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
        "host": SEPARATOR.join(dict.fromkeys(host for host, _ in run.places)),
        "cpu_model": SEPARATOR.join(dict.fromkeys(model for _, model in run.places)),
        "resumes": len(run.places) - 1,
        "finished": time.time(),
        "parameters": _compact(variant.parameters),
        "findings": _compact(run.learner.findings()),
        **provenance,
    }
    for name, count in run.learner.counters().items():
        row.setdefault(name, int(count))
    curves = {
        name: curve if name == "instances" else curve.astype(np.float32)
        for name, curve in run.scorer.curves().items()
    }
    return RunResult(row, as_records(curves), events, run.scorer.correct_bits())


def _levels(levels: Sequence[str]) -> Sequence[str] | int:
    """Of a column of ids, only how many there are: every attempt stores the schema."""
    return levels if len(levels) <= _MOST_LEVELS_STORED else len(levels)


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), default=int)
