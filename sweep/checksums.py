"""CRC-32s by which a stored file shows that it is as it was written.

HDF5's own checksums would not do: they leave out the heap of texts, where a zeroed sector sends
the library into an endless loop. So a file is checked before HDF5 sees any of it.
"""

import contextlib
import json
import os
import re
import time
import zlib
from typing import Any, BinaryIO

SEAL_BYTES = 512
"""The size of the user block, a start of the file that HDF5 leaves to others."""
_SEAL = b"rhosweep-results size=%d head=%d head_crc32=%d rest_crc32=%d\n"
_READ_BYTES = 2**18
# A file's times are coarse: one written this recently may change again and look the same.
_SETTLING_SECONDS = 2

_sound: set[tuple[int, ...]] = set()
"""The files that this process has checked whole. A report opens each several times."""


class DamageError(OSError):
    """A file differs from what was written."""


def seal(raw: BinaryIO, head: int) -> None:
    """Fill the user block of a finished file, with one checksum up to `head` and one after it."""
    size = raw.seek(0, os.SEEK_END)
    sums = _crc32(raw, SEAL_BYTES, head), _crc32(raw, head, size)
    raw.seek(0)
    raw.write(_SEAL % (size, head, *sums))


def check_seal(raw: BinaryIO, head_only: bool) -> None:
    raw.seek(0)
    if not (found := re.match(_SEAL.replace(b"%d", rb"(\d{1,18})"), raw.read(SEAL_BYTES))):
        raise DamageError("it has no checksums")
    size, head, of_head, of_rest = map(int, found.groups())
    status = os.fstat(raw.fileno())
    state = status.st_dev, status.st_ino, status.st_ctime_ns, of_rest
    if not (
        head <= size == status.st_size
        and _crc32(raw, SEAL_BYTES, head) == of_head
        and (head_only or state in _sound or _crc32(raw, head, size) == of_rest)
    ):
        raise DamageError("it does not match its checksums")
    if not head_only and time.time() - status.st_ctime > _SETTLING_SECONDS:
        _sound.add(state)


def _crc32(raw: BinaryIO, start: int, stop: int) -> int:
    raw.seek(start)
    crc = 0
    for at in range(start, stop, _READ_BYTES):
        crc = zlib.crc32(raw.read(min(_READ_BYTES, stop - at)), crc)
    return crc


def sealed_json(table: dict[str, Any]) -> bytes:
    """`table` as JSON, with a last key `crc32` that covers all text before it."""
    text = json.dumps(table).encode().removesuffix(b"}")
    return b'%s, "crc32": %d}\n' % (text, zlib.crc32(text))


def checked_json(content: bytes) -> Any:
    """What `sealed_json` was given. The earliest files of format 1 have no checksum."""
    text, _, end = content.rpartition(b', "crc32": ')
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        if end.rstrip() == b"%d}" % zlib.crc32(text):
            return json.loads(text + b"}")
        if "crc32" not in (unsealed := json.loads(content)):
            return unsealed
    raise DamageError("it is not JSON that matches its checksum")
