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
from rhosweep.sweep.manifest import ATTEMPTS, FRAMES, PLANS, RESULTS, read_plan, write_manifest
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
        plan,
        learners=tuple(learners.values()),
        streams=tuple(streams.values()),
        seeds=seeds,
        limits=other.limits | plan.limits,
    )
    if union.run_count > MOST_RUNS:
        raise InputError(f"together they have over {MOST_RUNS:,} runs")
    return union


def _joined(learner: PlannedLearner, other: PlannedLearner) -> PlannedLearner:
    own, others = ({v.lambda_value: v for v in one.variants} for one in (learner, other))
    if shared := own.keys() & others.keys():
        is_same = all(own[value].fingerprint == others[value].fingerprint for value in shared)
    elif learner.family and other.family:
        is_same = learner.family == other.family
    else:
        settings = [one.variants[0].parameters | {"lambda": None} for one in (learner, other)]
        is_same = settings[0] == settings[1]
        # Without a family, only a λ in common shows that a user's class was not edited.
        if is_same and re.search(r'"kind": "(?!river:)[^"]*:', json.dumps(settings)):
            raise InputError(f"{learner.label!r} has no λ in both: run it with all in --lambdas")
    if not is_same:
        raise InputError(f"its learner {learner.label!r} has other settings or code")
    every = sorted((others | own).values(), key=lambda one: one.lambda_value or 0)
    return replace(learner, variants=tuple(every), family=learner.family or other.family)


def _with_earlier_plans(folder: Path, plan: Plan) -> Plan:
    """The latest come first, less their learners, streams and seeds that never ran."""
    stored = finished_ids(folder, quick=True)[0]
    for path in sorted((folder / PLANS).glob("[!.]*.json"), key=lambda one: -one.stat().st_mtime):
        try:
            earlier = read_plan(folder, path.stem)
            ran = [block for block in earlier.blocks() if not stored.isdisjoint(block.run_ids())]
            learners = {block.learner.label: block.learner for block in ran}.values()
            streams = {block.stream.name: block.stream for block in ran}.values()
            seeds = {block.seed for block in ran}
            part = Plan(tuple(learners), tuple(streams), tuple(seeds), limits=earlier.limits)
            plan = _union(plan, part)
        except InputError as error:
            _log.warning("Leaving out an earlier plan: %s.", error)
    return plan


def _copy_results(folder: Path, out: Path) -> None:
    for path in [*(folder / CACHE).glob("[!.]*.h5"), *(folder / FRAMES).glob("[!.]*.parquet")]:
        if not (copy := out / path.relative_to(folder)).exists():
            publish_copy(path, copy)
    for path in (folder / ATTEMPTS).glob("[!.]*.h5"):
        copy = out / ATTEMPTS / path.name
        if copy.exists() and not filecmp.cmp(path, copy, shallow=False):
            # One of them was copied while it still grew. Runs stored twice count once.
            copy = copy.with_stem(f"{path.stem}-{path.stat().st_size}")
        if not copy.exists():
            publish_copy(path, copy)
    keep_last_copies(folder / RESULTS, out)
