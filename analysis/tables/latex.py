"""Tables as booktabs LaTeX, which pdfLaTeX compiles whatever the names in them."""

import functools
import math
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, repeat, starmap
from typing import NamedTuple

from rhosweep.analysis.tables.table import Cell, Table
from rhosweep.analysis.wording import printable

_PREAMBLE = "% Written by rhosweep. Needs \\usepackage{booktabs}.\n"
_ROWS = 40


class _Size(NamedTuple):
    commands: str
    room: float
    """The width of the article class's text, in digits of this size. So is `gap`."""
    gap: float


_SIZES = (
    _Size(r"\small", 73, 2.6),
    _Size(r"\footnotesize\setlength{\tabcolsep}{3pt}", 79, 1.42),
    _Size(r"\scriptsize\setlength{\tabcolsep}{2.5pt}", 84, 1.26),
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
    fitting = [size for size in _SIZES if sum(widths) + size.gap * len(widths) <= size.room]
    size, wrap, rows = (fitting or _SIZES[1:])[0], math.inf, _ROWS
    if not fitting:  # Each part repeats the names, so long ones must leave room for numbers.
        words = range(table.text_columns)
        wrap = max(size.room / 2 / len(words), *(_longest_word(table, at) for at in words))
        lines = math.ceil(max(widths[at] for at in words) / wrap)
        rows = max(1, _ROWS // (lines + 1)) if lines > 1 else _ROWS
        widths = [min(width, wrap) if at in words else width for at, width in enumerate(widths)]
    bodies = [
        tabular(replace(part, values=part.values[start : start + rows]), wrap)
        for part in table.side_by_side([width + size.gap for width in widths], size.room)
        for start in range(0, len(part.values), rows)
    ]
    first = rf"\caption{{{escaped(table.caption)}}}\label{{tab:{table.name}}}"
    captions = chain([first], repeat(r"\caption{Continued.}"))
    return [
        "\n".join(
            [
                r"\begin{table}[htbp]",
                rf"\centering{size.commands}",
                caption,
                body + r"\end{table}",
                "",
            ]
        )
        for caption, body in zip(captions, bodies, strict=False)
    ]


def tabular(table: Table, wrap: float = math.inf) -> str:
    """The whole table, for a float of the user's own. Words wider than `wrap` take more lines."""

    def written(column: int, cell: Cell) -> str:
        text = rf"\textbf{{{escaped(cell.text)}}}" if cell.best else escaped(cell.text)
        if column < table.text_columns and _width(cell) > wrap:
            return rf"\parbox[t]{{{wrap * 0.53:.1f}em}}{{\raggedright {text}\strut}}"
        return text

    rows = [[Cell(text) for text in table.headings], *table.rows]
    head, *body = (" & ".join(starmap(written, enumerate(row))) + r" \\" for row in rows)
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


def _longest_word(table: Table, column: int) -> float:
    texts = [table.headings[column], *(row[column].text for row in table.rows)]
    return max(_width(Cell(word)) for text in texts for word in text.split(" "))


def _width(cell: Cell) -> float:
    """In digits, roughly."""
    return sum(map(_character_width, cell.text)) * (_BOLD if cell.best else 1)


@functools.cache
def _character_width(char: str) -> float:
    if "U+" in _character(char):
        return 9
    return _WIDTHS.get(char, 1.55 if char.isupper() else 1 if char.isdigit() else 1.08)
