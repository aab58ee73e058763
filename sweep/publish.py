"""Writing files that other processes, on other nodes, may read or write at the same time."""

import contextlib
import json
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

_PRIVATE_FILES = f".*.{'[0-9a-f]' * 12}.tmp"
_ABANDONED_SECONDS = 3600


@contextlib.contextmanager
def publishing(path: Path) -> Iterator[BinaryIO]:
    """A private file that replaces `path`, whole, if the block ends well."""
    path.parent.mkdir(exist_ok=True)
    private = path.with_name(f".{path.name}.{secrets.token_hex(6)}.tmp")
    try:
        with private.open("x+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        private.replace(path)
    finally:
        private.unlink(missing_ok=True)


def publish(path: Path, content: bytes | memoryview) -> None:
    with publishing(path) as file:
        file.write(content)


def publish_copy(source: Path, path: Path) -> None:
    with source.open("rb") as original, publishing(path) as copy:
        shutil.copyfileobj(original, copy)


def publish_json(path: Path, value: Any) -> None:
    publish(path, json.dumps(value).encode() + b"\n")


def remove_abandoned(folder: Path) -> None:
    """Delete the private files of processes that were killed while they published."""
    for path in [*folder.glob(_PRIVATE_FILES), *folder.glob(f"*/{_PRIVATE_FILES}")]:
        with contextlib.suppress(OSError):  # Its owner may have just renamed it.
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()
