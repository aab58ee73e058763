"""Paths as users give them."""

import os
from pathlib import Path

from rhosweep.errors import InputError

PathLike = str | os.PathLike[str]


def user_path(given: PathLike) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"a path is text or a Path, not a {type(given).__name__}")
    # An unset shell variable must not stand for the current folder.
    if not os.fspath(given):
        raise InputError("a path is empty")
    # Unlike Path.expanduser, this leaves a file named ~draft.csv alone.
    return Path(os.path.expanduser(given))  # noqa: PTH111
