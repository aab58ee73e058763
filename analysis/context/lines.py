"""Telling a file of one text a line from a table, and its heading from its texts."""

import re
from collections.abc import Collection
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from rhosweep.data_gen.files.text import read_lines

_QUOTED = re.compile(r'"[^"]*"')
_BETWEEN_CELLS = re.compile(r"\t|[,;|](?! )")
_MOST_HEADING_WORDS = 2
_MOST_TITLE_ROWS = 10


def is_prose(path: Path, encoding: str | None, names: Collection[str]) -> bool:
    """In prose, a space follows a comma. A broken table must not pass for it.

    `names` are the headings that texts or labels could have, in lower case.
    """
    start = next(read_lines(path, encoding)).text
    lines = [line for line in _QUOTED.sub("x", start).split("\n") if line.strip()]
    if not lines:
        return False
    first = [cell for cell in re.split("[,;|]", lines[0]) if cell.strip()]
    if first[1:] and all(map(_is_short, first)) and any(_plain(cell) in names for cell in first):
        return False
    # Writers drop some of those spaces, whereas a table has a separator in every line.
    share = sum(bool(_BETWEEN_CELLS.search(line)) for line in lines) / len(lines)
    return share <= (0.8 if _is_txt(path) else 0.2)


def split_heading(
    path: Path, lines: pa.ChunkedArray, header: bool | None, names: Collection[str]
) -> tuple[str, pa.ChunkedArray]:
    """The heading, if there is one, and the texts below it."""
    first = lines[:_MOST_TITLE_ROWS].to_pylist()
    named = [row for row, line in enumerate(first) if _plain(line) in names]
    if header is False or not (named or header or (_is_short(first[0]) and not _is_txt(path))):
        return "", lines
    row = min(named, default=0)
    # Files that were joined end to end repeat their heading.
    return first[row], lines[row:].filter(pc.not_equal(lines[row:], first[row]))


def _is_txt(path: Path) -> bool:
    return ".txt" in map(str.lower, path.suffixes)


def _plain(text: str) -> str:
    return text.strip(' "').casefold()


def _is_short(text: str) -> bool:
    return len(text.split()) <= _MOST_HEADING_WORDS
