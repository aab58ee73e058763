"""Tables on standard output."""

import math
from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from rhosweep.analysis.tables.table import Table
from rhosweep.analysis.wording import printable

_GAP = "  "


def show_table(table: Table) -> None:
    """Whole in a pipe, and on a terminal in as many parts as its width asks for.

    The best values have a star.
    """
    if table.caption:
        print(printable(table.caption))
    if not table.values:
        return
    console = Console()
    room = console.width + len(_GAP) if console.is_terminal else math.inf
    widths = [width + len(_GAP) for width in _widths(_texts(table))]
    rule = "-" if console.options.ascii_only else "─"
    parts = ("\n".join(_lines(part, rule)) for part in table.side_by_side(widths, room))
    text = "\n\n".join(parts)
    if console.is_terminal:
        styled = Text(text)
        styled.highlight_regex(r"(?<= )\*−?[\d.,]+", "bold")
        console.print(styled, soft_wrap=True)
    else:
        print(text)


def _lines(table: Table, rule: str) -> Iterator[str]:
    texts = _texts(table)
    widths = _widths(texts)
    for place, row in enumerate(texts):
        gaps = (" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True))
        cells = (
            text + gap if at < table.text_columns else gap + text
            for at, (text, gap) in enumerate(zip(row, gaps, strict=True))
        )
        yield _GAP.join(cells).rstrip()
        if place == 0:
            yield rule * (sum(widths) + len(_GAP) * (len(widths) - 1))


def _texts(table: Table) -> list[list[str]]:
    rows = (["*" * cell.best + cell.text for cell in row] for row in table.rows)
    return [[*map(printable, table.headings)], *rows]


def _widths(texts: list[list[str]]) -> list[int]:
    return [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
