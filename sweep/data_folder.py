"""How `--data DIR` brings a user's copies of the data files that a sweep names."""

import glob
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from rhosweep.data_gen.files.settings import CachedSettings
from rhosweep.data_gen.stream import StreamSettings
from rhosweep.errors import InputError
from rhosweep.paths import user_path

_DEPTHS = ("", "*/", "*/*/")


def found_in(folder: Path | None, entry: Any) -> Any:
    """An item of `streams`, with its `path` leading to the file of that name in `folder`.

    It may lie up to two folders down, and be gzipped. The nearest counts.
    """
    if folder is None or not (name := _file_name(entry)):
        return entry
    # Unlike Path's methods, these do not raise on a name that is too long.
    if not os.path.isdir(folder := user_path(folder).absolute()):  # noqa: PTH112
        raise InputError(f"data: {folder} is not a folder")
    for depth in _DEPTHS:
        for suffix in ("", ".gz"):
            fits = sorted(folder.glob(depth + glob.escape(name) + suffix))
            if len(fits) > 1:
                raise InputError(f"data: both {fits[0]} and {fits[1]} fit: give the folder of one")
            if fits:
                return {**entry, "path": fits[0]}
    return {**entry, "path": folder / name}


def _file_name(entry: Any) -> str:
    path = entry.get("path") if isinstance(entry, Mapping) else None
    return Path(path).name if isinstance(path, str) else ""


def require_files(streams: Iterable[StreamSettings], wanted: Iterable[Any]) -> None:
    """Name all the missing files at once, of those that the items `wanted` name."""
    names = set(map(_file_name, wanted))
    paths = [settings.path for settings in streams if isinstance(settings, CachedSettings)]
    absent = [path for path in paths if path.name in names and not os.path.lexists(path)]
    if absent:
        listed = ", ".join(dict.fromkeys(path.name for path in absent))
        raise InputError(
            f"{absent[0].parent} lacks {listed}: give the folder with your copy as --data DIR, "
            "or choose other data with --streams. docs/drift-papers.md says where it comes from"
        )
