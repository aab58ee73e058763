"""What a plan will cost, judged from the first instances of a few of its runs."""

import itertools
import random
import statistics
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rhosweep.data_gen.files import cache
from rhosweep.data_gen.stream import CHUNK_BYTES
from rhosweep.jobs.exceptions import one_line
from rhosweep.jobs.pool import Died, Job, Pool
from rhosweep.jobs.prequential import Prequential
from rhosweep.jobs.replay import Replay
from rhosweep.jobs.worker import open_stream
from rhosweep.learners.forest.settings import ForestSettings
from rhosweep.learners.registry import parse_learner
from rhosweep.machine import peak_memory
from rhosweep.sweep.plan import Block, Plan, PlannedLearner, PlannedStream, Variant

_MOST_PAIRS = 24
_INSTANCES = 20_000
_SECONDS_PER_RUN = 0.5


@dataclass(frozen=True)
class Estimate:
    """Rough costs on this machine. Trees deepen as a stream goes on, which a pilot cannot see."""

    core_hours: float
    memory_bytes: int
    """Of one worker, in the most demanding run."""
    seconds_per_instance: dict[tuple[str, str], float]
    """By learner's label and stream's name, as a mean over λ."""
    replay_bytes: int = 0
    """What one worker keeps in `TMPDIR`, at most."""

    def seconds(self, block: Block) -> float:
        rate = self.seconds_per_instance[block.learner.label, block.stream.name]
        return rate * block.stream.instances * len(block.variants)


class _Cost(NamedTuple):
    seconds_per_instance: float
    memory_bytes: int
    replay_bytes: int


def run_pilot(plan: Plan, blocks: Sequence[Block] = ()) -> tuple[Estimate | None, list[str]]:
    """The estimate, unless every trial failed, and what went wrong in those that did.

    Given `blocks`, it is of their pairs of learner and stream alone.
    """
    wanted = {(block.learner.label, block.stream.name) for block in blocks}
    every = itertools.product(plan.learners, plan.streams)
    pairs = [(one, s) for one, s in every if not wanted or (one.label, s.name) in wanted]
    tried = pairs if len(pairs) <= _MOST_PAIRS else random.Random(0).sample(pairs, _MOST_PAIRS)
    caches = cache.folders()
    jobs: dict[Job, tuple[str, str]] = {
        partial(_try_pair, learner, stream, plan.seeds[0], caches): (learner.label, stream.name)
        for learner, stream in tried
    }
    costs: dict[tuple[str, str], _Cost] = {}
    problems = []
    with Pool(1, plan.module_folder) as pool:
        for job, message in pool.run(deque(jobs)):
            if job and isinstance(message, _Cost):
                costs[jobs[job]] = message
            elif job and isinstance(message, Died | str):
                cause = message.cause if isinstance(message, Died) else message
                problems.append(f"{' on '.join(jobs[job])}: {cause}")
    if not costs:
        return None, problems

    rates = {(one.label, s.name): _rate(one.label, s.name, costs) for one, s in pairs}
    seconds = sum(rates[one.label, s.name] * s.instances * len(one.variants) for one, s in pairs)
    memory = max(cost.memory_bytes for cost in costs.values())
    replayed = max(cost.replay_bytes for cost in costs.values())
    return Estimate(seconds * len(plan.seeds) / 3600, memory, rates, replayed), problems


def _rate(learner: str, stream: str, costs: dict[tuple[str, str], _Cost]) -> float:
    """The pair's own rate, else the mean of its learner's, its stream's or all."""
    alike = (
        [pair for pair in costs if pair == (learner, stream)]
        or [pair for pair in costs if pair[0] == learner]
        or [pair for pair in costs if pair[1] == stream]
        or list(costs)
    )
    return statistics.fmean(costs[pair].seconds_per_instance for pair in alike)


def _try_pair(
    learner: PlannedLearner, stream: PlannedStream, seed: int, caches: list[Path]
) -> Iterator[_Cost | str]:
    cache.look_also_in(caches)
    try:
        instances = min(stream.instances, _INSTANCES)
        with Replay(open_stream(stream, seed, instances)) as replay:
            for _ in replay.fill():
                pass
            # Time is close to linear in λ, so its two ends stand for the rest.
            ends = learner.variants[:: max(1, len(learner.variants) - 1)]
            trials = [_try_run(variant, replay, seed, stream.instances) for variant in ends]
    except Exception as error:
        yield one_line(error)
        return
    lambdas = [variant.lambda_value or 0 for variant in learner.variants]
    along = (statistics.fmean(lambdas) - lambdas[0]) / (lambdas[-1] - lambdas[0] or 1)
    rate = (1 - along) * trials[0].seconds_per_instance + along * trials[-1].seconds_per_instance
    yield _Cost(rate, max(trial.memory_bytes for trial in trials), trials[0].replay_bytes)


def _try_run(variant: Variant, replay: Replay, seed: int, full_length: int) -> _Cost:
    settings = parse_learner(variant.parameters)
    run = Prequential.start(settings, replay, seed)
    empty_bytes = run.learner.counters().get("model_bytes", 0)
    started = time.perf_counter()
    while run.position < replay.instances and run.wall_seconds < _SECONDS_PER_RUN:
        run.step(replay)
    rate = (time.perf_counter() - started) / run.position

    grown = run.learner.counters().get("model_bytes", 0) - empty_bytes
    still_to_grow = max(0, grown) * (full_length / run.position - 1)
    if isinstance(settings, ForestSettings):  # Each tree may have one in the background.
        still_to_grow = min(still_to_grow, 2 * settings.trees * settings.tree_memory_mib * 2**20)
    memory = int(peak_memory() + still_to_grow + 4 * CHUNK_BYTES)
    return _Cost(rate, memory, full_length * replay.bytes_per_instance)
