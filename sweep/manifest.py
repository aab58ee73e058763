"""A sweep's folder, and the manifest that says which plan it is about.

Every plan ever run in a folder stays under `plans/`, so a job reads the plan that it was started
for, whatever has happened to the sweep file or the manifest since.
"""

import logging
import os
from pathlib import Path

from rhosweep.errors import InputError
from rhosweep.sweep.checksums import DamageError, checked_json, sealed_json
from rhosweep.sweep.plan import Plan
from rhosweep.sweep.publish import publish

MANIFEST = "manifest.json"
PLANS = "plans"
ATTEMPTS = "attempts"
FAILURES = "failures"
ACTIVE = "active"
CHECKPOINTS = "checkpoints"
FRAMES = "frames"
SUBMISSIONS = "slurm"
RESULTS = "results.h5"
REPORT = "report"

_FORMAT = "rhosweep-plan"
_FORMAT_VERSION = 1

_log = logging.getLogger(__name__)


def write_manifest(folder: Path, plan: Plan, with_data: bool = True) -> None:
    """Make `plan` the current one of `folder`, which is created if need be."""
    from rhosweep.sweep.data_files import keep_converted_files

    refuse_foreign_files(folder)
    if os.path.lexists(folder / MANIFEST) and (earlier := _plan_in(folder, folder / MANIFEST)):
        for name in plan.edited_since(earlier):
            _log.warning("The code or data of %s has changed, so its runs are done anew.", name)
    header = {"format": _FORMAT, "format_version": _FORMAT_VERSION}
    content = sealed_json({**header, "slurm": plan.slurm, "limits": plan.limits, **plan.to_json()})
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if with_data:
            keep_converted_files(folder, plan)
        publish(folder / MANIFEST, content)
        publish(folder / PLANS / f"{plan.id}.json", content)
    except OSError as error:
        raise InputError(f"cannot write to the folder {folder}: {error.strerror}") from None


def read_plan(folder: Path, plan_id: str | None = None) -> Plan:
    """The current plan of `folder`, or an earlier one by its id."""
    path = folder / PLANS / f"{plan_id}.json" if plan_id else folder / MANIFEST
    if plan := _plan_in(folder, path):
        return plan
    if _has_plans(folder):
        raise InputError(
            f"{path} is damaged. Running the sweep again writes it anew and keeps all results"
        )
    raise InputError(f"{path} is damaged, or is not a plan written by rhosweep")


def _plan_in(folder: Path, path: Path) -> Plan | None:
    try:
        saved = checked_json(path.read_bytes())
        if saved["format"] != _FORMAT:
            return None
        refuse_newer_format(path, saved["format_version"], _FORMAT_VERSION)
        return Plan.from_json(saved)
    except (DamageError, KeyError, TypeError):
        return None
    except OSError as error:
        raise InputError(
            f"{folder} is not a sweep's folder: cannot read {path.name}: {error.strerror}"
        ) from None


def _has_plans(folder: Path) -> bool:
    return any((folder / PLANS).glob("[0-9a-f]" * 24 + ".json"))


def refuse_newer_format(path: Path, found: int, known: int) -> None:
    if found > known:
        raise InputError(
            f"{path} has format version {found}, and this rhosweep reads up to {known}: "
            "upgrade rhosweep"
        )


def refuse_foreign_files(folder: Path) -> None:
    ours = (RESULTS, REPORT, PLANS, ATTEMPTS, FAILURES, ACTIVE, CHECKPOINTS, SUBMISSIONS)
    taken = [name for name in ours if os.path.lexists(folder / name)]
    # Looked for last because it is written first: another `run` may be starting here too.
    if os.path.lexists(folder / MANIFEST):
        taken = [] if _plan_in(folder, folder / MANIFEST) else [MANIFEST]
    if taken and not _has_plans(folder):
        raise InputError(
            f"{folder} is not a sweep's folder, and a sweep would write over its {taken[0]!r}: "
            "choose another folder"
        )
