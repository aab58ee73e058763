"""A file, gzipped or not, as blocks of whole lines."""

import contextlib
import gzip
import hashlib
import io
import re
import stat
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import chardet

from rhosweep.data_gen.files.table import fault

LONGEST_LINE = 64_000_000
_BLOCK_CHARACTERS = 2**19
_SAMPLE_BYTES = 2**20
_GZIP_MAGIC = b"\x1f\x8b"
# Unicode, and what Windows saves. Given a free choice, chardet takes £ for a letter.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1257), 932, 949)),
    "gb18030",
)
_WORD = re.compile(rb"[^\s,;|\"']+")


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
    except UnicodeError as error:
        raise fault(path, f"cannot decode the text; set `encoding` ({error})") from None


def detect_encoding(path: Path) -> str:
    """chardet's answer for the first part of the file that is not ASCII."""
    with reading(path), _open_bytes(path) as file:
        blocks = iter(lambda: file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES), b"")
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    if b"\0" not in sample:
        # The ASCII around them would drown a few such words, and "да" become "äà".
        sample = b" ".join(dict.fromkeys(w for w in _WORD.findall(sample) if not w.isascii()))
    found = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=_SAMPLE_BYTES)
    if found["encoding"] is None:
        raise fault(path, "this is not a text file, plain or gzipped")
    return found["encoding"]


def content_hash(path: Path) -> str:
    """The SHA-256 of the unzipped bytes, since gzip stores a name and a time among its own."""
    with reading(path), _open_bytes(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_lines(path: Path, encoding: str) -> Iterator[Lines]:
    """The whole file, a block at a time."""
    first = 1
    with reading(path), _open_bytes(path) as file, io.TextIOWrapper(file, encoding) as decoded:
        while text := decoded.read(_BLOCK_CHARACTERS):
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
