"""Several plans as one sweep, with their results in one folder."""

import filecmp
import json
import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rhosweep.data_gen.files.cache import CACHE
from rhosweep.errors import InputError
from rhosweep.sweep.manifest import ATTEMPTS, PLANS, RESULTS, read_plan, write_manifest
from rhosweep.sweep.plan import MOST_RUNS, Plan, PlannedLearner
from rhosweep.sweep.publish import publish_copy
from rhosweep.sweep.store import finished_ids, keep_last_copies

_log = logging.getLogger(__name__)


def merge_folders(folders: Sequence[Path], out: Path) -> None:
    """Give `out` the union of their current plans or, of one folder, of all its plans that fit."""
    plan, *others = map(read_plan, folders)
    for folder, other in zip(folders[1:], others, strict=True):
        try:
            plan = _union(plan, other)
        except InputError as error:
            raise InputError(
                f"{folder} is another sweep: {error}. `report` compares them"
            ) from None
    plan = plan if others else _with_earlier_plans(folders[0], plan)
    write_manifest(out, plan, with_data=False)
    for folder in folders:
        if not folder.samefile(out):
            _copy_results(folder, out)


def _union(plan: Plan, other: Plan) -> Plan:
    """What has other names but the same runs is taken once."""
    streams = {stream.name: stream for stream in plan.streams}
    known = {(stream.fingerprint, stream.instances) for stream in plan.streams}
    for stream in other.streams:
        meaning = stream.fingerprint, stream.instances
        if (own := streams.get(stream.name)) and (own.fingerprint, own.instances) != meaning:
            raise InputError(f"its stream {stream.name!r} has other settings, data or length")
        if meaning not in known:
            streams[stream.name] = stream
    learners = {learner.label: learner for learner in plan.learners}
    label_of = {one.fingerprint: each.label for each in plan.learners for one in each.variants}
    for learner in other.learners:
        renamed = (label_of.get(one.fingerprint) for one in learner.variants)
        label = learner.label if learner.label in learners else next(filter(None, renamed), None)
        learners[label or learner.label] = _joined(learners[label], learner) if label else learner
    seeds = tuple(sorted({*plan.seeds, *other.seeds}))
    union = replace(
        plan, learners=tuple(learners.values()), streams=tuple(streams.values()), seeds=seeds
    )
    if union.run_count > MOST_RUNS:
        raise InputError(f"together they have over {MOST_RUNS:,} runs")
    return union


def _joined(learner: PlannedLearner, other: PlannedLearner) -> PlannedLearner:
    variants = {one.lambda_value: one for one in learner.variants}
    shared = [one for one in other.variants if one.lambda_value in variants]
    settings, others = (one.variants[0].parameters | {"lambda": None} for one in (learner, other))
    if settings != others or any(
        variants[one.lambda_value].fingerprint != one.fingerprint for one in shared
    ):
        raise InputError(f"its learner {learner.label!r} has other settings or code")
    # Only a λ in common shows that a user's class was not edited in between.
    if not shared and re.search(r'"kind": "(?!river:)[^"]*:', json.dumps(settings)):
        raise InputError(f"{learner.label!r} has no λ in both: run it with all in --lambdas")
    every = ({one.lambda_value: one for one in other.variants} | variants).values()
    return replace(learner, variants=tuple(sorted(every, key=lambda one: one.lambda_value or 0)))


def _with_earlier_plans(folder: Path, plan: Plan) -> Plan:
    """The latest come first, less their learners, streams and seeds that never ran."""
    stored = finished_ids(folder, quick=True)[0]
    for path in sorted((folder / PLANS).glob("[!.]*.json"), key=lambda one: -one.stat().st_mtime):
        try:
            blocks = read_plan(folder, path.stem).blocks()
            ran = [block for block in blocks if not stored.isdisjoint(block.run_ids())]
            learners = {block.learner.label: block.learner for block in ran}.values()
            streams = {block.stream.name: block.stream for block in ran}.values()
            seeds = {block.seed for block in ran}
            plan = _union(plan, Plan(tuple(learners), tuple(streams), tuple(seeds)))
        except InputError as error:
            _log.warning("Leaving out an earlier plan: %s.", error)
    return plan


def _copy_results(folder: Path, out: Path) -> None:
    for path in (folder / CACHE).glob("[!.]*.h5"):
        if not (out / CACHE / path.name).exists():
            publish_copy(path, out / CACHE / path.name)
    for path in (folder / ATTEMPTS).glob("[!.]*.h5"):
        copy = out / ATTEMPTS / path.name
        if copy.exists() and not filecmp.cmp(path, copy, shallow=False):
            # One of them was copied while it still grew. Runs stored twice count once.
            copy = copy.with_stem(f"{path.stem}-{path.stat().st_size}")
        if not copy.exists():
            publish_copy(path, copy)
    keep_last_copies(folder / RESULTS, out)
