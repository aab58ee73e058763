"""Tables as booktabs LaTeX, which pdfLaTeX compiles whatever the names in them."""

import unicodedata
from collections.abc import Iterable, Iterator

from rhosweep.analysis.page.content import Cell, Table
from rhosweep.analysis.wording import printable

_PREAMBLE = "% Written by rhosweep. Needs \\usepackage{booktabs}.\n"
# What fits the text block of the article class, in characters and rows.
_WIDTH, _GAP, _ROWS = 71, 2.6, 40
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


def latex_tables(tables: Iterable[Table]) -> str:
    floats = [text for table in tables for text in _floats(table)]
    # LaTeX holds only so many unplaced floats.
    for at in range(_FLOATS_AT_ONCE, len(floats), _FLOATS_AT_ONCE):
        floats[at] = f"\\clearpage\n{floats[at]}"
    return "\n".join([_PREAMBLE, *floats])


def escaped(text: str) -> str:
    r"""Characters that the standard fonts lack become their code point.

    >>> print(escaped("a_b% é 日"))
    a\_b\% \'{e} {[}U+65E5{]}
    """
    return "".join(map(_character, printable(text)))


def _character(char: str) -> str:
    if char in _SYMBOLS or char.isascii():
        return _SYMBOLS.get(char, char)
    parts = unicodedata.normalize("NFD", char)
    letter, mark = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and mark in _ACCENTS:
        return f"\\{_ACCENTS[mark]}{{{letter}}}"
    return escaped(f"[U+{ord(char):04X}]")


def _floats(table: Table) -> Iterator[str]:
    """One, or as many as it takes to fit the page."""
    caption = table.caption
    for columns in _column_groups(table):
        for start in range(0, len(table.rows), _ROWS):
            rows = [[Cell(text) for text in table.headings], *table.rows[start : start + _ROWS]]
            head, *body = (" & ".join(_cell(row[at]) for at in columns) + r" \\" for row in rows)
            aligned = "".join("l" if at < table.text_columns else "r" for at in columns)
            lines = [
                *(r"\begin{table}[htbp]", r"\centering\small", rf"\caption{{{escaped(caption)}}}"),
                *(rf"\begin{{tabular}}{{{aligned}}}", r"\toprule", head, r"\midrule", *body),
                *(r"\bottomrule", r"\end{tabular}", r"\end{table}", ""),
            ]
            yield "\n".join(lines)
            caption = "Continued."


def _column_groups(table: Table) -> list[list[int]]:
    widths = [
        _GAP + max(map(_width, [heading, *(row[at].text for row in table.rows)]))
        for at, heading in enumerate(table.headings)
    ]
    groups = [[0]]
    for at in range(1, len(widths)):
        if groups[-1][1:] and sum(widths[column] for column in [*groups[-1], at]) > _WIDTH:
            groups.append([0])
        groups[-1].append(at)
    return groups


def _width(text: str) -> float:
    """In digits, roughly."""
    return sum(11 if "U+" in _character(char) else 1.5 if char.isupper() else 1 for char in text)


def _cell(cell: Cell) -> str:
    return rf"\textbf{{{escaped(cell.text)}}}" if cell.best else escaped(cell.text)
