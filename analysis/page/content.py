"""What a page is made of, whether it becomes HTML or LaTeX."""

import base64
from dataclasses import dataclass
from typing import NamedTuple


class Cell(NamedTuple):
    text: str
    best: bool = False


@dataclass(frozen=True)
class Table:
    """Its first column names the rows."""

    caption: str
    headings: list[str]
    rows: list[list[Cell]]
    text_columns: int = 1
    """How many of the first columns hold words, and so align left."""


@dataclass(frozen=True)
class Picture:
    name: str
    """Of its files under `figures/`, without a suffix."""
    caption: str
    png: bytes
    pdf: bytes

    @property
    def data_url(self) -> str:
        return f"data:image/png;base64,{base64.b64encode(self.png).decode()}"


Item = str | Table | Picture


@dataclass(frozen=True)
class Section:
    title: str
    items: list[Item]
    subject: str = ""
    """The learner that it is about, if the page has several."""


def plain_table(caption: str, headings: list[str], rows: list[list[str]], words: int = 1) -> Table:
    return Table(caption, headings, [[Cell(text) for text in row] for row in rows], words)
