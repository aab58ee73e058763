"""What makes two settings the same, to the planner and to the worker that checks on it."""

import functools
import hashlib
import sys
from pathlib import Path

from rhosweep.data_gen.stream import StreamSettings
from rhosweep.learners.learner import LearnerSettings
from rhosweep.settings import Settings
from rhosweep.sweep.plan import fingerprint


def settings_fingerprint(settings: LearnerSettings | StreamSettings) -> str:
    """A hash of `settings.identity()`, and of the file that defines a user's own kind.

    Our own kinds raise their `algorithm_version`. Someone trying out an idea will not, and must
    not be shown the results of the code before their edit.
    """
    return fingerprint([settings.identity(), _own_code(settings) or None])


def find_modules_in(folder: str | None) -> None:
    """Let `my.module:MySettings` be found in `folder`, which hides no installed module."""
    if folder and folder not in sys.path:
        sys.path.append(folder)


def _own_code(settings: Settings) -> str:
    """Of nested parts too, such as a detector or an ensemble's base learner."""
    module = type(settings).__module__
    own = "" if module.startswith("rhosweep.") else _source_hash(module)
    return own + "".join(_own_code(part) for _, part in settings if isinstance(part, Settings))


def _source_hash(module: str) -> str:
    source = getattr(sys.modules[module], "__file__", None)
    return _file_hash(Path(source), Path(source).stat().st_mtime_ns) if source else ""


@functools.cache
def _file_hash(path: Path, _modified: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
