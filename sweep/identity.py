"""What makes two settings the same, to the planner and to the worker that checks on it."""

import contextlib
import functools
import hashlib
import importlib
import pkgutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rhosweep.data_gen.named_classes import RIVER, find
from rhosweep.data_gen.stream import StreamSettings
from rhosweep.errors import InputError
from rhosweep.learners.learner import LearnerSettings
from rhosweep.settings import OWN_MODULES, Settings, modified
from rhosweep.sweep.plan import fingerprint

_module_folders: list[str] = []
"""Those that we put on `sys.path`, the latest first."""


def settings_fingerprint(settings: LearnerSettings | StreamSettings) -> str:
    """A hash of `settings.identity()`, and of the files that define a user's own kinds.

    Our own kinds raise their `algorithm_version`. Someone trying out an idea will not, and must
    not be shown the results of the code before their edit.
    """
    own = [module for module in _modules_of(settings) if not module.startswith("rhosweep.")]
    return fingerprint([settings.identity(), "".join(map(_source_hash, own)) or None])


def find_modules_in(folder: str | None) -> None:
    """Let `my.module:MySettings` be found in `folder`, as it is now. It hides no installed one."""
    if folder and (folder in _module_folders or folder not in sys.path):
        _put_before_earlier_folders(folder)
    _reload_edited_modules()


def _put_before_earlier_folders(folder: str) -> None:
    """Two sweeps of one script may each have a `mine.py` beside them."""
    earlier = [one for one in _module_folders if one != folder and one in sys.path]
    _module_folders[:] = [folder, *earlier]
    sys.path[:] = [*(one for one in sys.path if one not in _module_folders), *_module_folders]
    here = {found.name for found in pkgutil.iter_modules([folder])} if earlier else set()
    for name in [name for name in sys.modules if name.partition(".")[0] in here]:
        # The entry of `sys.path` that it came from.
        source = Path(getattr(sys.modules[name], "__file__", None) or "")
        above = source.parents[name.count(".") + (source.stem == "__init__") :]
        if above and str(above[0]) in earlier:
            del sys.modules[name]


def _reload_edited_modules() -> None:
    """Or a notebook would plan with a class's old defaults, and its workers run the new code."""
    for name, then in list(OWN_MODULES.items()):
        if (now := modified(name)) not in (None, then):
            OWN_MODULES[name], module = now, sys.modules[name]
            with contextlib.suppress(OSError, AttributeError, TypeError):
                Path(module.__cached__).unlink()  # It looks current for a second after an edit.
            try:
                importlib.reload(module)
            except Exception:  # The import that a sweep asks for reports it.
                sys.modules.pop(name, None)


def _modules_of(part: Any) -> Iterator[str]:
    """Of nested parts too: a detector, a drift's concepts, the members of river's ensembles."""
    if isinstance(part, Settings):
        yield type(part).__module__
        part = [value for _, value in part]
    elif isinstance(part, Mapping):
        if ":" in (kind := str(part.get("kind"))) and not kind.startswith(RIVER):
            with contextlib.suppress(InputError, AttributeError):  # It only looks like a class.
                yield find(kind).__module__
        part = [part[key] for key in sorted(part, key=str)]
    for item in part if isinstance(part, list | tuple) else ():
        if not isinstance(item, str | int | float | None):
            yield from _modules_of(item)


def _source_hash(module: str) -> str:
    source = getattr(sys.modules.get(module), "__file__", None)
    return _file_hash(Path(source), modified(module)) if source else ""


@functools.cache
def _file_hash(path: Path, _modified: int | None) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
