"""Where converted files are kept.

A file is converted into a temporary folder, since a sweep's folder is made only once all input has
proved good. The sweep then takes a copy, which its workers find. Names come from content and
options, so a file found under the right name in any folder is the right one.
"""

import contextlib
import functools
import hashlib
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING

from rhosweep.data_gen.files.description import Description

if TYPE_CHECKING:
    import h5py

CACHE = "cache"
# A file's times are coarse: one written this recently may change again and look the same.
_SETTLING_SECONDS = 2

_folders: list[Path] = []


def look_in(sweep_folder: Path) -> None:
    """Let this process use the converted files that a sweep's folder holds."""
    look_also_in([sweep_folder.absolute() / CACHE])


def look_also_in(others: Iterable[Path]) -> None:
    """Likewise for the `folders()` of another process."""
    for folder in reversed(list(others)):
        _folders[:] = [folder, *(known for known in _folders if known != folder)]


def folders() -> list[Path]:
    return list(_folders)


def find_or_convert(name: str, convert: Callable[[IO[bytes]], object]) -> tuple[Path, Description]:
    """The converted file of this name. One that is absent or damaged is made anew."""
    for folder in _folders:
        with contextlib.suppress(OSError, KeyError, ValueError, TypeError):
            if (folder / name).exists():
                return _described(folder / name)
    scratch = Path(_scratch().name)
    look_also_in([scratch])
    with tempfile.TemporaryDirectory(dir=scratch) as private:
        with Path(private, name).open("x+b") as file:
            convert(file)
        Path(private, name).replace(scratch / name)
    return _described(scratch / name)


def hand_over(converted: Path, copy: Path) -> None:
    """Free the temporary file that a sweep has copied, which a killed process would leave."""
    if _scratch.cache_info().currsize and converted.parent == Path(_scratch().name):
        # A link, since a stream that was opened earlier may still come back to the file.
        link = converted.with_suffix(".link")
        link.symlink_to(copy)
        link.replace(converted)


@contextlib.contextmanager
def opened(path: Path) -> Iterator["h5py.File"]:
    import h5py

    try:
        # A published file never changes, and some cluster file systems have no locks.
        with h5py.File(path, "r", locking=False, rdcc_nbytes=2**17) as cache:
            yield cache
    except OSError as error:
        raise OSError(f"cannot read {path}; delete it, and it is made anew ({error})") from None


def source_hash(path: Path) -> str:
    """The hash of a user's file as it is now. A process reads an unchanged one once."""
    from rhosweep.data_gen.files.text import content_hash

    state = file_state(path)
    if time.time() - state[-1] / 1e9 < _SETTLING_SECONDS:
        return content_hash(path)
    return _remembered_hash(path, state)


def file_state(path: Path) -> tuple[int, ...]:
    from rhosweep.data_gen.files.text import reading

    with reading(path):
        status = path.stat()
    return status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns


def name_for(key: str) -> str:
    return f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.h5"


@functools.lru_cache(maxsize=256)
def _remembered_hash(path: Path, state: tuple[int, ...]) -> str:
    from rhosweep.data_gen.files.text import content_hash

    return content_hash(path)


def _described(path: Path) -> tuple[Path, Description]:
    with opened(path) as cache:
        return path, Description.from_json(cache["description"][()])


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="rhosweep-")
