"""The test-then-train loop of one run, a step at a time."""

import math
import time
from dataclasses import dataclass, field
from typing import Self

from rhosweep.data_gen.stream import chunk_rows
from rhosweep.jobs.replay import Replay
from rhosweep.jobs.scores import Scorer
from rhosweep.learners.learner import Learner, LearnerSettings

_CURVE_POINTS = 200
_SHORTEST_WINDOW = 100
_FIRST_STEP_ROWS = 256
_STEP_SECONDS = 0.5


@dataclass
class Prequential:
    """All the state of a run. Between steps it pickles, if its learner does."""

    learner: Learner
    scorer: Scorer
    position: int = 0
    cpu_seconds: float = 0.0
    wall_seconds: float = 0.0
    step_rows: int = _FIRST_STEP_ROWS
    places: list[tuple[str, str]] = field(default_factory=list)
    """The host and CPU model of each process that has worked on it."""

    @classmethod
    def start(cls, settings: LearnerSettings, replay: Replay, seed: int) -> Self:
        window = max(_SHORTEST_WINDOW, math.ceil(replay.instances / _CURVE_POINTS))
        return cls(settings.build(replay.schema, seed), Scorer(len(replay.schema.classes), window))

    def step(self, replay: Replay) -> None:
        """Test and train on the next instances. Only that one call is on the clocks."""
        chunk = replay.read(self.position, min(self.step_rows, chunk_rows(replay.schema)))
        labels = chunk.labels.copy()  # The chunk is the learner's to change.
        staged = self.learner.stage(chunk)

        wall_before, cpu_before = time.perf_counter(), time.process_time()
        predictions = self.learner.test_then_train(staged)
        cpu, wall = time.process_time() - cpu_before, time.perf_counter() - wall_before

        self.scorer.update(labels, predictions)
        self.position += len(labels)
        self.cpu_seconds += cpu
        self.wall_seconds += wall
        # Steps stay short enough for progress and signals, however slow the learner is.
        growth = min(8.0, _STEP_SECONDS / max(wall, 1e-9))
        self.step_rows = max(1, int(len(labels) * growth))
