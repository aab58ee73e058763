"""CSV in which users' names stay text when a spreadsheet opens it."""

import pandas as pd

from rhosweep.analysis.wording import lambda_text
from rhosweep.spreadsheet import guarded


def csv_text(table: pd.DataFrame, float_format: str | None = None, along: str = "lambda") -> str:
    """The columns of `table`, which include `along`, without its index."""
    table = table.assign(**{along: table[along].map(lambda_text, na_action="ignore")})
    texts = {
        name: table[name].map(lambda cell: guarded(cell) if isinstance(cell, str) else cell)
        for name in table.select_dtypes(exclude="number")
    }
    safe = pd.DataFrame({name: texts.get(name, table[name]) for name in table})
    return safe.to_csv(
        index=False,
        header=[guarded(name) for name in table],
        float_format=float_format,
        lineterminator="\n",
    )
