"""The declarations above `@data`."""

import re
from collections.abc import Iterator
from pathlib import Path

from rhosweep.data_gen.files.arff.dates import strptime_format
from rhosweep.data_gen.files.arff.tokens import CLOSE, OPEN, tokenize
from rhosweep.data_gen.files.table import MOST_COLUMNS, Column, fault, quoted
from rhosweep.data_gen.files.text import Lines

LONGEST_HEADER = 64_000_000

_DATA = re.compile(r"^[ \t]*@data(?![^\s,%])", re.IGNORECASE | re.MULTILINE)
_RELATION = re.compile(r"^[ \t]*@relation\b.*", re.IGNORECASE | re.MULTILINE)
_STRAY_LINE = re.compile(r"^[ \t,]*(?!@attribute\s)([^\s,%].*)", re.IGNORECASE | re.MULTILINE)


def read_header(path: Path, blocks: Iterator[Lines]) -> tuple[Column, ...]:
    """The columns that the file declares."""
    columns: list[Column] = []
    length, blank = 0, True
    for text, first in blocks:
        data = _DATA.search(text)
        header = text[: data.start()] if data else text
        length, blank = length + len(header), blank and not text.strip()
        if length > LONGEST_HEADER:
            raise fault(path, f"the header is over the limit of {LONGEST_HEADER:,} characters")
        columns += _declared_columns(path, Lines(_RELATION.sub("", header), first))
        if len(columns) > MOST_COLUMNS:
            raise fault(path, f"more attributes than the limit of {MOST_COLUMNS:,}")
        if data and not columns:
            raise fault(path, "no @attribute is declared above @data")
        if data:
            return tuple(columns)
    raise fault(path, "the file is empty" if blank else "not a whole ARFF file: it has no @data")


def skip_header(blocks: Iterator[Lines]) -> Iterator[Lines]:
    """All that follows `@data`."""
    for text, first in blocks:
        if data := _DATA.search(text):
            yield Lines(text[data.end() :], first + text.count("\n", 0, data.end()))
            yield from blocks


def _declared_columns(path: Path, block: Lines) -> Iterator[Column]:
    # The lines above a stray one come first: a relational attribute is what explains an @end.
    stray = _STRAY_LINE.search(block.text)
    text = block.text[: stray.start()] if stray else block.text
    tokens = tokenize(path, Lines(text, block.first))
    words, kinds = tokens.words.to_pylist(), tokens.kinds.tobytes()
    for start, stop in zip(*tokens.line_bounds(), strict=True):
        try:
            yield _column(words[start + 1 : stop], kinds[start + 1 : stop])
        except ValueError as error:
            raise fault(path, str(error), tokens.lines[start]) from None
    if stray:
        cause = f"not ARFF: expected @relation, @attribute or @data, found {quoted(stray[1])}"
        cause += "; a title or comment starts with %"
        raise fault(path, cause, block.first + text.count("\n"))


def _column(words: list[str], kinds: bytes) -> Column:
    """One declaration. What follows the type, such as a range or a weight, is ignored."""
    if len(words) < 2 or kinds[0] in (OPEN, CLOSE):
        raise ValueError("@attribute needs a name and a type on the same line")
    name, type_name = words[:2]
    attribute = f"attribute {quoted(name)}"
    if kinds[1] == OPEN:
        end = kinds.find(CLOSE)
        if end < 0 or OPEN in kinds[2:end]:
            raise ValueError(f"the values of {attribute} need a closing }} on the same line")
        if end == 2:
            raise ValueError(f"{attribute} declares no values")
        return Column(name, "nominal", tuple(dict.fromkeys(words[2:end])))
    match type_name.lower():
        case "numeric" | "real" | "integer":
            return Column(name, "numeric")
        case "string":
            return Column(name, "text")
        case "date" if len(words) == 2 or kinds[2] == OPEN:
            return Column(name, "date")
        case "date":
            strptime_format(words[2])  # Refuses a bad one here, where the line is known.
            return Column(name, "date", date_format=words[2])
        case "relational":
            raise ValueError(f"{attribute} is relational; flatten it to one instance a row")
    raise ValueError(
        f"{attribute} has the unknown type {quoted(type_name)}; the types are numeric, real, "
        "integer, string, date and {a,b}, and a name with spaces needs quotes"
    )
