"""A file, gzipped or not, as blocks of whole lines."""

import contextlib
import gzip
import hashlib
import io
import json
import stat
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rhosweep.data_gen.files.table import fault, quoted

LONGEST_LINE = 16_000_000
BLOCK_CHARACTERS = 2**19
_GZIP_MAGIC = b"\x1f\x8b"


class Lines(NamedTuple):
    """Whole lines, separated by LF whatever the file has, and the number of the first."""

    text: str
    first: int


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong in reading `path` into an `InputError`."""
    try:
        # A file is read several times, so a pipe would come up empty or block for ever.
        if not stat.S_ISREG(path.stat().st_mode):
            raise fault(path, "this is a folder, pipe or device, not a file")
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise fault(path, f"the gzip file is truncated or damaged ({error})") from None
    except OSError as error:
        raise fault(path, f"cannot read the file: {error.strerror}") from None
    except UnicodeDecodeError as error:
        near = error.object[max(0, error.start - 20) : error.end + 20].decode(errors="replace")
        cause = f"this is not {error.encoding} text, near {quoted(near)}. Save it as UTF-8, or set "
        raise fault(path, f"{cause}`encoding`, such as cp1252 for Western Windows") from None
    except UnicodeError as error:
        raise fault(path, f"cannot decode the text; change `encoding` ({error})") from None


def content_hash(path: Path) -> str:
    """The SHA-256 of the unzipped bytes, since gzip stores a name and a time among its own."""
    with reading(path), _open_bytes(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextlib.contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[io.TextIOWrapper]:
    """With no `encoding`, the file is UTF-8, or UTF-16 or UTF-32 as its first bytes show."""
    with reading(path), _open_bytes(path) as file:
        yield io.TextIOWrapper(file, encoding or json.detect_encoding(file.peek(4)))


def read_lines(path: Path, encoding: str | None) -> Iterator[Lines]:
    """The whole file, a block at a time."""
    first = 1
    with open_text(path, encoding) as decoded:
        while text := decoded.read(BLOCK_CHARACTERS):
            rest_of_line = decoded.readline(LONGEST_LINE)
            if len(rest_of_line) == LONGEST_LINE:
                cause = f"the line is longer than the limit of {LONGEST_LINE:,} characters"
                raise fault(path, cause, first + text.count("\n"))
            text += rest_of_line
            if (nul := text.find("\0")) >= 0:
                raise fault(path, "a NUL byte: this is not text", first + text.count("\n", 0, nul))
            # Files that were joined end to end each bring a byte-order mark.
            yield Lines(text.removeprefix("\ufeff").replace("\n\ufeff", "\n"), first)
            first += text.count("\n")


def _open_bytes(path: Path) -> gzip.GzipFile | io.BufferedReader:
    with path.open("rb") as file:
        gzipped = file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
    return gzip.open(path) if gzipped else path.open("rb")
