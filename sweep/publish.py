"""Writing files that other processes, on other nodes, may read or write at the same time."""

import contextlib
import json
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO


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


def publish_json(path: Path, value: Any) -> None:
    with publishing(path) as file:
        file.write(json.dumps(value).encode() + b"\n")
