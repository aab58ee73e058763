"""Tables as CSV, in which users' names stay text when a spreadsheet opens it."""

import csv
import io
import math
from typing import Any

from rhosweep.analysis.tables.table import Cell, Table
from rhosweep.spreadsheet import guarded


def csv_text(table: Table, form: str = ".10g") -> str:
    """Every row and column, with numbers in this `form` and not the table's own."""

    def written(value: Any) -> Any:
        if isinstance(value, Cell):
            return guarded(value.text)
        if isinstance(value, str):
            return guarded(value)
        if isinstance(value, float):
            return "" if math.isnan(value) else format(value, form)
        return value

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(map(written, row) for row in (table.headings, *table.values))
    return text.getvalue()
