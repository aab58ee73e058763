"""The worker that every back end calls: it runs the blocks of one task into one attempt."""

import contextlib
import random
import time
import traceback
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any

from rhosweep.data_gen.files import cache
from rhosweep.data_gen.registry import parse_stream
from rhosweep.data_gen.schema import Feature, Schema
from rhosweep.data_gen.stream import Stream
from rhosweep.errors import InputError
from rhosweep.jobs.checkpoints import Checkpoints
from rhosweep.jobs.exceptions import one_line
from rhosweep.jobs.prequential import Prequential
from rhosweep.jobs.record import block_columns, run_result
from rhosweep.jobs.replay import Replay
from rhosweep.jobs.supervisor import Conditions, Saved, Working
from rhosweep.learners.registry import parse_learner
from rhosweep.machine import cpu_model
from rhosweep.sweep.attempt import Attempt, host_name
from rhosweep.sweep.identity import settings_fingerprint
from rhosweep.sweep.plan import Block, PlannedStream, Variant

# An attempt stays in memory and is rewritten whole, so a very long task starts another.
_MOST_HELD_BYTES = 64 * 2**20
_USUAL = Conditions()


def run_task(
    folder: Path, blocks: Sequence[Block], conditions: Conditions = _USUAL
) -> Generator[Working | Saved, None, None]:
    """Run `blocks`, pausing between steps to say how far it is.

    Closing the generator saves the finished runs, checkpoints the one in hand, and stops. A run's
    exception is stored as its failure. Only the store's own `OSError` is raised.
    """
    cache.look_in(folder)
    worker = _Worker(folder, conditions)
    try:
        for block in blocks:
            for working in worker.run_block(block):
                if saved := worker.publish(if_due=True):
                    yield Saved(saved)
                yield working
            if worker.attempt.held_bytes > _MOST_HELD_BYTES:
                yield Saved(worker.publish())
                worker.attempt = Attempt(folder, conditions.prefix, conditions.log)
    finally:
        saved = worker.publish()
        worker.checkpoint()
    yield Saved(saved)


def compile_learner(variant: Variant) -> Iterator[None]:
    """Fill the kernel cache. What goes wrong here will again in a run, and be reported there."""
    with contextlib.suppress(Exception):
        parse_learner(variant.parameters).build(Schema((Feature("x"),), ("0", "1")), seed=1)
    yield


def compile_streams(streams: Sequence[PlannedStream]) -> Iterator[None]:
    """Like `compile_learner`, for generators. Files were read when they were planned."""
    for stream in streams:
        if "path" not in stream.parameters:
            with contextlib.suppress(Exception):
                open_stream(stream, 1, stream.instances).read(1)
        yield


def open_stream(stream: PlannedStream, seed: int, instances: int) -> Stream:
    return parse_stream(stream.parameters, Path())[1].open(seed, instances)


class _Worker:
    def __init__(self, folder: Path, conditions: Conditions) -> None:
        self.attempt = Attempt(folder, conditions.prefix, conditions.log)
        self._conditions = conditions
        self._checkpoints = Checkpoints(folder)
        self._in_hand: tuple[str, str, Prequential] | None = None

    def publish(self, if_due: bool = False) -> list[str]:
        saved = self.attempt.publish_if_due() if if_due else self.attempt.publish()
        self._checkpoints.discard(saved)
        return saved

    def checkpoint(self) -> None:
        if self._in_hand:
            self._checkpoints.save(*self._in_hand)

    def run_block(self, block: Block) -> Iterator[Working]:
        producing = Working(block.run_ids())
        yield producing
        with self._failing(producing):
            _refuse_changed_stream(block.stream)
            with Replay(open_stream(block.stream, block.seed, block.stream.instances)) as replay:
                for _ in replay.fill():
                    yield producing
                _refuse_changed_stream(block.stream)  # It may have changed while it was read.
                shared = block_columns(block, replay, self._conditions.threads)
                for variant in _in_order(block):
                    yield from self._run(block, variant, replay, shared)

    def _run(
        self, block: Block, variant: Variant, replay: Replay, shared: dict[str, Any]
    ) -> Iterator[Working]:
        run_id = block.run_id(variant)
        working = Working([run_id])
        yield working
        with self._failing(working):
            settings = parse_learner(variant.parameters)
            if settings_fingerprint(settings) != variant.fingerprint:
                raise InputError("the learner's code has changed since the sweep was planned")
            code = f"{settings.engine()} {shared['versions']}"
            # Also before resuming, since building is what compiles off the clock.
            run = Prequential.start(settings, replay, block.seed)
            run = self._checkpoints.load(run_id, code) or run
            run.places.append((host_name(), cpu_model()))
            run.step(replay)
            self._in_hand = run_id, code, run
            last_saved = time.monotonic()
            while run.position < replay.instances:
                if time.monotonic() - last_saved >= self._conditions.checkpoint_seconds:
                    self.checkpoint()
                    last_saved = time.monotonic()
                yield working._replace(position=run.position)
                run.step(replay)
            provenance = {**shared, "engine": settings.engine()}
            self.attempt.add(run_result(block, variant, run, provenance))
        self._in_hand = None
        yield working._replace(position=block.stream.instances)

    @contextlib.contextmanager
    def _failing(self, working: Working) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            for run_id in working.run_ids:
                self.attempt.add_failure(run_id, one_line(error), traceback.format_exc())


def _in_order(block: Block) -> list[Variant]:
    """Shuffled, so that a machine that warms up or slows down favours no λ over all seeds.

    What is left of a block keeps the order of the whole, so a checkpointed run comes first.
    """
    every = block.learner.variants
    shuffled = random.Random(f"{block.stream.fingerprint} {block.seed}").sample(every, len(every))
    left = {variant.fingerprint for variant in block.variants}
    return [variant for variant in shuffled if variant.fingerprint in left]


def _refuse_changed_stream(stream: PlannedStream) -> None:
    if settings_fingerprint(parse_stream(stream.parameters, Path())[1]) != stream.fingerprint:
        source = stream.parameters.get("path", f"the stream {stream.name!r}")
        raise InputError(f"{source} has changed since the sweep was planned")
