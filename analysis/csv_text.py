"""CSV in which users' names stay text when a spreadsheet opens it."""

import re

import pandas as pd

from rhosweep.analysis.wording import lambda_text

# Apostrophes before a formula get one more, so that `unguarded` undoes `guarded` exactly.
_FORMULA = re.compile(r"'*\s*[=+\-@]")


def guarded(text: str) -> str:
    """`text`, after an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text.removeprefix("'") if _FORMULA.match(text) else text


def csv_text(table: pd.DataFrame, float_format: str | None = None) -> str:
    """The columns of `table`, which include `lambda`, without its index."""
    texts = {
        name: table[name].map(lambda cell: guarded(cell) if isinstance(cell, str) else cell)
        for name in table.select_dtypes(exclude="number")
    }
    texts["lambda"] = table["lambda"].map(lambda_text, na_action="ignore")
    safe = pd.DataFrame({name: texts.get(name, table[name]) for name in table})
    return safe.to_csv(
        index=False,
        header=[guarded(name) for name in table],
        float_format=float_format,
        lineterminator="\n",
    )
