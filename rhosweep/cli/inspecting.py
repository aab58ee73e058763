"""`rhosweep inspect`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from rhosweep import api
from rhosweep.analysis.wording import counted, listed, printable
from rhosweep.cli.file_options import FILE_OPTIONS
from rhosweep.cli.options import examples, with_options
from rhosweep.errors import InputError

if TYPE_CHECKING:
    from rhosweep.data_gen.files.inspection import ColumnFacts, Inspection

_MOST_COLUMNS_SHOWN = 200
_WIDEST_NAME = 32
_WIDEST_EXAMPLES = 44


def add_to(app: Typer) -> None:
    epilog = examples("inspect data.csv", "inspect ratings.csv --target rating --order-by time")
    app.command(epilog=epilog)(with_options(inspect, FILE_OPTIONS))


def inspect(
    file: Annotated[str, Argument(metavar="FILE", help="CSV, TSV, ARFF, Parquet, JSONL or xlsx.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON, with every column.")] = False,
    **options: Any,
) -> None:
    """Show how a data file is read: rows, columns, types, classes and missing values."""
    found = api.inspect(file, **options)
    print(json.dumps(asdict(found)) if as_json else "\n".join(map(printable, _lines(found))))
    if found.refusal and not found.needs_target:
        raise InputError(found.refusal)


def _lines(found: "Inspection") -> list[str]:
    facts = {
        "read as": ", ".join(found.layout),
        "rows": f"{found.rows:,}",
        "columns": f"{len(found.columns):,}",
        "target": found.target,
    }
    if found.classes:
        counts = (f"{name} ({count:,})" for name, count in found.classes.items())
        facts["classes"] = f"{len(found.classes):,}: {listed(counts)}"
    lines = [f"{name:<9}{text}" for name, text in facts.items() if text is not None]
    lines += ["", *_table(found.columns)]
    remarks = [f"Note: {note}." for note in found.notes]
    if found.needs_target:
        remarks.append(f"A sweep would refuse {found.refusal}.")
    return [*lines, "", *remarks] if remarks else lines


def _table(columns: "list[ColumnFacts]") -> list[str]:
    shown = [
        (position, column)
        for position, column in enumerate(columns, 1)
        if position <= _MOST_COLUMNS_SHOWN or column.role == "target"
    ]
    rows = [["#", "column", "type", "role", "missing", "values"]]
    for position, column in shown:
        missing = "" if column.missing is None else f"{column.missing:,}"
        name = _cut(column.name, _WIDEST_NAME)
        rows.append([str(position), name, column.type, column.role, missing, _values(column)])
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    form = "  ".join(f"{{:{side}{width}}}" for side, width in zip("><<<><", widths, strict=True))
    lines = [form.format(*row).rstrip() for row in rows]
    if hidden := len(columns) - len(shown):
        lines.append(f"and {counted(hidden, 'more column')}, which --json lists")
    return lines


def _values(column: "ColumnFacts") -> str:
    if column.levels:
        more = ["…"] * (column.levels > len(column.examples))
        first = _cut(", ".join([*column.examples, *more]), _WIDEST_EXAMPLES)
        text = f"{counted(column.levels, 'level')}: {first}"
    else:
        text = _cut(" to ".join(column.examples), _WIDEST_EXAMPLES)
    return f"{text} ({column.remark})".lstrip() if column.remark else text


def _cut(text: str, width: int) -> str:
    text = printable(text[: width + 1])
    return text if len(text) <= width else f"{text[: width - 1]}…"
