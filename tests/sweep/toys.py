"""A stream and a learner simple enough to check by hand, which misbehave on request."""

import os
import signal
import time
from pathlib import Path

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_info

from rhosweep.data_gen.generators.base import GeneratedStream
from rhosweep.data_gen.schema import Feature, Schema
from rhosweep.data_gen.stream import Drift, StreamSettings
from rhosweep.learners.learner import EVENT, Learner, LearnerSettings

STREAM = "tests.sweep.toys:CoinSettings"
LEARNER = "tests.sweep.toys:GuessSettings"


def toy_sweep(stream=(), instances=1000, seeds=1, **learner):
    return {
        "instances": instances,
        "seeds": seeds,
        "streams": [{"kind": STREAM, "name": "coin", **dict(stream)}],
        "learners": [{"kind": LEARNER, "name": "guess", "lambda": [1, 2, 3], **learner}],
    }


def coin(seed, instances):
    """The feature and the label of every instance."""
    x = np.random.default_rng(seed).random(instances)
    return x, (x > 0.5).astype(np.int32)


def guesses(x, lambda_value):
    return (x > 0.5 + 0.4 / lambda_value).astype(np.int32)


def note(log, text):
    if log:
        with Path(log).open("a") as file:
            file.write(f"{text}\n")


class CoinSettings(StreamSettings):
    log: str | None = None
    seconds: float = 0
    broken_seed: int | None = None

    def open(self, seed, instances):
        if seed == self.broken_seed:
            raise RuntimeError("no such coin")
        random = np.random.default_rng(seed)

        def fill(features, labels):
            time.sleep(self.seconds)
            features[:, 0] = random.random(len(labels))
            labels[:] = features[:, 0] > 0.5
            if len(labels) > 1:
                note(self.log, f"coin {seed}")

        schema = Schema((Feature("x"),), ("tails", "heads"))
        return GeneratedStream(schema, fill, instances, (Drift(instances // 2, 1),))


class GuessSettings(LearnerSettings):
    lambda_value: float = Field(1, alias="lambda", gt=0)
    log: str | None = None
    seconds_off_clock: float = 0
    seconds_on_clock: float = 0
    fault: str | None = None
    """What goes wrong at λ = 2, unless the file `cure` exists."""
    faulty_seed: int | None = None
    cure: str | None = None

    def build(self, schema, seed):
        time.sleep(self.seconds_off_clock)
        return Guess(self, seed)


class Guess(Learner):
    def __init__(self, settings, seed):
        self.settings, self.seed, self.seen = settings, seed, 0

    def stage(self, chunk):
        time.sleep(self.settings.seconds_off_clock)
        return chunk

    def test_then_train(self, chunk):
        settings = self.settings
        predictions = guesses(chunk.features[:, 0], settings.lambda_value)
        if not self.seen:
            note(settings.log, f"{self.seed} {settings.lambda_value:g} {os.getpid()}")
            time.sleep(settings.seconds_on_clock)
        cured = settings.cure and Path(settings.cure).exists()
        if settings.lambda_value == 2 and settings.faulty_seed in (None, self.seed) and not cured:
            predictions = self._misbehave(chunk, predictions)
        self.seen += len(predictions)
        return predictions

    def _misbehave(self, chunk, predictions):
        match self.settings.fault:
            case "raise":
                raise ZeroDivisionError("a bad idea")
            case "exit":
                raise SystemExit(0)
            case "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            case "hang":
                note(self.settings.log, f"hanging {os.getpid()}")
                time.sleep(60)
            case "short":
                return predictions[1:]
            case "scribble":
                print("chatter")
                chunk.features[:] = chunk.labels[:] = 0
        return predictions

    def events(self):
        return np.array([(5, 0, 1), (7, 0, 3), (9, 1, 3)], EVENT)

    def counters(self):
        threads = max((pool["num_threads"] for pool in threadpool_info()), default=1)
        return {"model_bytes": 8, "threads": threads}
