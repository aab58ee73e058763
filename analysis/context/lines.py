"""A file of one text a line, in which a reader of tables would find separators and titles."""

import contextlib
import csv
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from rhosweep.analysis.context.settings import ContextSettings
from rhosweep.data_gen.files.text import detect_encoding, read_lines

_QUOTED = re.compile(r'"[^"]*"')
_BETWEEN_CELLS = re.compile(r"\t|[,;|]\S")
_MOST_HEADING_WORDS = 2
_MOST_TITLE_ROWS = 10


class LineFile:
    """`names` are the headings that its texts or labels could have, in lower case."""

    def __init__(self, path: Path, settings: ContextSettings, names: Collection[str]) -> None:
        self._path, self._header, self._names = path, settings.header, names
        self._encoding = settings.encoding or detect_encoding(path)
        self._is_txt = path.name.lower().removesuffix(".gz").endswith(".txt")

    @property
    def is_prose(self) -> bool:
        """In prose, a space follows a comma. A broken table must not pass for it."""
        start = next(read_lines(self._path, self._encoding)).text
        lines = [line for line in _QUOTED.sub("x", start).split("\n") if line.strip()]
        if not lines:
            return False
        first = [cell for cell in re.split("[,;|]", lines[0]) if cell.strip()]
        if first[1:] and all(map(_is_short, first)) and any(map(self._is_name, first)):
            return False
        # Writers drop some of those spaces, whereas a table has a separator in every line.
        share = sum(bool(_BETWEEN_CELLS.search(line)) for line in lines) / len(lines)
        return share <= (0.8 if self._is_txt else 0.2)

    def read(self) -> tuple[str, list[str]]:
        """The heading, if there is one, and the texts."""
        texts = self._cells() or [line for line in self._lines() if line.strip()]
        if self._header is False:
            return "", texts
        named = (row for row, text in enumerate(texts[:_MOST_TITLE_ROWS]) if self._is_name(text))
        if (row := next(named, None)) is None:
            if not self._header and (self._is_txt or not _is_short(texts[0])):
                return "", texts
            row = 0
        # Files that were joined end to end repeat their heading.
        return texts[row].strip(), [text for text in texts[row + 1 :] if text != texts[row]]

    def _cells(self) -> list[str] | None:
        """Those of a CSV file with one column, where quotes may hold several lines together."""
        for separator in "" if self._is_txt else ",;\t":
            with contextlib.suppress(csv.Error):
                lines = (line + "\n" for line in self._lines())
                rows = list(csv.reader(lines, delimiter=separator, strict=True))
                if not any(any(row[1:]) for row in rows):
                    return [row[0] for row in rows if row and row[0].strip()]
        return None

    def _lines(self) -> Iterator[str]:
        for block in read_lines(self._path, self._encoding):
            yield from block.text.removesuffix("\n").split("\n")

    def _is_name(self, text: str) -> bool:
        return text.strip(' "').casefold() in self._names


def _is_short(text: str) -> bool:
    return len(text.split()) <= _MOST_HEADING_WORDS
