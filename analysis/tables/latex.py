"""Tables as booktabs LaTeX, which pdfLaTeX compiles whatever the names in them."""

import functools
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, repeat

from rhosweep.analysis.tables.table import Cell, Table
from rhosweep.analysis.wording import printable

_PREAMBLE = "% Written by rhosweep. Needs \\usepackage{booktabs}.\n"
_ROWS = 40
# What is tried in turn to fit the text block of the article class: the commands, and in digits
# the block's width and the gap between columns.
_SIZES = (
    (r"\small", 73, 2.6),
    (r"\footnotesize\setlength{\tabcolsep}{3pt}", 79, 1.42),
    (r"\scriptsize\setlength{\tabcolsep}{2.5pt}", 84, 1.26),
)
_WIDTHS = {
    **dict.fromkeys(" .,:;'()[]ilfjtrs-", 0.75),
    **dict.fromkeys("mw%+−±×=<>_", 1.7),
    **dict.fromkeys("MW", 2.1),
}
_BOLD = 1.16
_FLOATS_AT_ONCE = 12
_SYMBOLS = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    **{char: f"{{{char}}}" for char in "[]*-`'"},
    **{char: rf"\texttt{{\char{ord(char)}}}" for char in '\\^~"'},
    **{char: f"${char}$" for char in "<>|"},
    **{"λ": r"$\lambda$", "ρ": r"$\rho$", "×": r"$\times$", "±": r"$\pm$", "–": "--", "−": "$-$"},
    **{"“": "``", "”": "''"},
    **{char: char for char in "ßæÆøØœŒłŁ"},
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def together(texts: Iterable[list[str]]) -> str:
    """A file of the `floats` of one table or more."""
    every = [text for floats in texts for text in floats]
    # LaTeX holds only so many unplaced floats.
    for at in range(_FLOATS_AT_ONCE, len(every), _FLOATS_AT_ONCE):
        every[at] = f"\\clearpage\n{every[at]}"
    return "\n".join([_PREAMBLE, *every])


def floats(table: Table) -> list[str]:
    """One with its caption and label, in smaller letters if need be, or as many as it takes."""
    columns = zip(map(Cell, table.headings), *table.rows, strict=True)
    widths = [max(map(_width, set(column))) for column in columns]
    size, room, gap = next(
        (s for s in _SIZES if sum(widths) + s[2] * len(widths) <= s[1]), _SIZES[1]
    )
    parts = table.side_by_side([width + gap for width in widths], room)
    bodies = [
        tabular(replace(part, values=part.values[start : start + _ROWS]))
        for part in parts
        for start in range(0, len(part.values), _ROWS)
    ]
    first = rf"\caption{{{escaped(table.caption)}}}\label{{tab:{table.name}}}"
    captions = chain([first], repeat(r"\caption{Continued.}"))
    return [
        "\n".join(
            [r"\begin{table}[htbp]", rf"\centering{size}", caption, body + r"\end{table}", ""]
        )
        for caption, body in zip(captions, bodies, strict=False)
    ]


def tabular(table: Table) -> str:
    """The whole table, for a float of the user's own."""
    rows = [[Cell(text) for text in table.headings], *table.rows]
    head, *body = (" & ".join(map(_cell, row)) + r" \\" for row in rows)
    aligned = ("l" * table.text_columns).ljust(len(table.headings), "r")
    lines = [rf"\begin{{tabular}}{{{aligned}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def escaped(text: str) -> str:
    r"""Characters that the standard fonts lack become their code point.

    >>> print(escaped("a_b% é 日"))
    a\_b\% \'{e} {[}U+65E5{]}
    """
    return "".join(map(_character, printable(text)))


@functools.cache
def _character(char: str) -> str:
    if char in _SYMBOLS or char.isascii():
        return _SYMBOLS.get(char, char)
    parts = unicodedata.normalize("NFD", char)
    letter, mark = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and mark in _ACCENTS:
        return f"\\{_ACCENTS[mark]}{{{letter}}}"
    return escaped(f"[U+{ord(char):04X}]")


def _width(cell: Cell) -> float:
    """In digits, roughly."""
    return sum(map(_character_width, cell.text)) * (_BOLD if cell.best else 1)


@functools.cache
def _character_width(char: str) -> float:
    if "U+" in _character(char):
        return 9
    return _WIDTHS.get(char, 1.55 if char.isupper() else 1 if char.isdigit() else 1.08)


def _cell(cell: Cell) -> str:
    return rf"\textbf{{{escaped(cell.text)}}}" if cell.best else escaped(cell.text)
