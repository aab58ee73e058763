"""The worker that every back end calls: it runs the blocks of one task into one attempt."""

import contextlib
import random
import traceback
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from rhosweep.data_gen.registry import parse_stream
from rhosweep.data_gen.schema import Feature, Schema
from rhosweep.data_gen.stream import Stream
from rhosweep.errors import InputError
from rhosweep.jobs.prequential import Prequential
from rhosweep.jobs.record import block_columns, run_result
from rhosweep.jobs.replay import Replay
from rhosweep.learners.registry import parse_learner
from rhosweep.sweep.attempt import Attempt
from rhosweep.sweep.identity import settings_fingerprint
from rhosweep.sweep.plan import Block, PlannedStream, Variant

_MOST_CAUSE_CHARACTERS = 500


class Working(NamedTuple):
    """Should the process die now, these runs are to blame. They are `position` instances in."""

    run_ids: list[str]
    position: int = 0


class Saved(NamedTuple):
    """These runs are in the store now, as results or as failures."""

    run_ids: list[str]


def run_task(folder: Path, blocks: Sequence[Block]) -> Generator[Working | Saved, None, None]:
    """Run `blocks`, pausing between steps to say how far it is.

    Closing the generator saves the finished runs and stops. A run's exception is stored as its
    failure. Only the store's own `OSError` is raised.
    """
    attempt = Attempt(folder)
    try:
        with threadpool_limits(1):
            for block in blocks:
                for working in _run_block(block, attempt):
                    if saved := attempt.publish_if_due():
                        yield Saved(saved)
                    yield working
    finally:
        saved = attempt.publish()
    yield Saved(saved)


def compile_learner(variant: Variant) -> Iterator[None]:
    """Fill the kernel cache. What goes wrong here will again in a run, and be reported there."""
    with contextlib.suppress(Exception):
        parse_learner(variant.parameters).build(Schema((Feature("x"),), ("0", "1")), seed=1)
    yield


def compile_streams(streams: Sequence[PlannedStream]) -> Iterator[None]:
    """Like `compile_learner`, for generators. Files were read when they were planned."""
    for stream in streams:
        if stream.parameters["kind"] != "file":
            with contextlib.suppress(Exception):
                open_stream(stream, 1, stream.instances).read(1)
        yield


def open_stream(stream: PlannedStream, seed: int, instances: int) -> Stream:
    return parse_stream(stream.parameters, Path())[1].open(seed, instances)


def one_line(error: BaseException) -> str:
    """An exception as the cause of a failure."""
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return " ".join(f"{kind}{error}".split()).removesuffix(":")[:_MOST_CAUSE_CHARACTERS]


def _run_block(block: Block, attempt: Attempt) -> Iterator[Working]:
    producing = Working(block.run_ids())
    yield producing
    with _failing(producing, attempt):
        _refuse_changed_stream(block.stream)
        with Replay(open_stream(block.stream, block.seed, block.stream.instances)) as replay:
            for _ in replay.fill():
                yield producing
            _refuse_changed_stream(block.stream)  # It may have changed while it was read.
            shared = block_columns(block, replay)
            # So that a machine that warms up or slows down favours no λ over all seeds.
            order = random.Random(f"{block.stream.fingerprint} {block.seed}")
            for variant in order.sample(block.variants, len(block.variants)):
                yield from _run(block, variant, replay, shared, attempt)


def _run(
    block: Block, variant: Variant, replay: Replay, shared: dict[str, str], attempt: Attempt
) -> Iterator[Working]:
    working = Working([block.run_id(variant)])
    yield working
    with _failing(working, attempt):
        settings = parse_learner(variant.parameters)
        if settings_fingerprint(settings) != variant.fingerprint:
            raise InputError("the learner's code has changed since the sweep was planned")
        run = Prequential.start(settings, replay, block.seed)
        run.step(replay)
        while run.position < replay.instances:
            yield working._replace(position=run.position)
            run.step(replay)
        attempt.add(run_result(block, variant, run, {**shared, "engine": settings.engine()}))
    yield working._replace(position=block.stream.instances)


@contextlib.contextmanager
def _failing(working: Working, attempt: Attempt) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        for run_id in working.run_ids:
            attempt.add_failure(run_id, one_line(error), traceback.format_exc())


def _refuse_changed_stream(stream: PlannedStream) -> None:
    if settings_fingerprint(parse_stream(stream.parameters, Path())[1]) != stream.fingerprint:
        source = stream.parameters.get("path", f"the stream {stream.name!r}")
        raise InputError(f"{source} has changed since the sweep was planned")
