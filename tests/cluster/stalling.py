"""A learner whose every prediction depends on its past, and which can be held in mid-run."""

import os
import threading
import time
from pathlib import Path

import numpy as np
from pydantic import Field

from rhosweep.learners.learner import Learner, LearnerSettings
from tests.cluster.driving import eventually
from tests.sweep.toys import STREAM


def stalling_sweep(gate=None, seeds=2, **learner):
    """While the folder `gate` lacks a file `open`, λ = 2 of seed 1 crawls."""
    gate = gate and str(gate)
    kind = "tests.cluster.stalling:StallSettings"
    return {
        "instances": 50_000,
        "seeds": seeds,
        "streams": [{"kind": STREAM, "name": "coin"}],
        "learners": [{"kind": kind, "lambda": [1, 2, 3], "gate": gate, **learner}],
    }


def stalled_workers(gate, count=1):
    """Their process ids, once there are so many."""
    eventually(lambda: len(list(gate.glob("*.stalled"))) >= count)
    return [int(path.stem) for path in gate.glob("*.stalled")]


class StallSettings(LearnerSettings):
    lambda_value: float = Field(1, alias="lambda")
    gate: str | None = None
    pickles: bool = True

    def build(self, schema, seed):
        return Stall(self, seed)


class Stall(Learner):
    def __init__(self, settings, seed):
        self.settings, self.seed, self.heads, self.steps = settings, seed, 0, 0
        self.lock = None if settings.pickles else threading.Lock()

    def test_then_train(self, chunk):
        gate, lambda_value = self.settings.gate, self.settings.lambda_value
        self.steps += 1
        held = gate and (self.seed, lambda_value) == (1, 2) and self.steps > 1
        if held and not Path(gate, "open").exists():
            Path(gate, f"{os.getpid()}.stalled").touch()
            time.sleep(0.6)  # Each step is then shorter than the last.
        heads = self.heads + np.cumsum(chunk.labels) - chunk.labels
        self.heads += int(chunk.labels.sum())
        return (chunk.features[:, 0] > 0.5 + heads % 7 / (20 * lambda_value)).astype(np.int32)
