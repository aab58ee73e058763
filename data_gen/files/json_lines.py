"""JSON Lines: an object a line. The keys of a nested object become `outer.inner`."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from rhosweep.data_gen.files.options import ReadOptions
from rhosweep.data_gen.files.spellings import surely_decimal, without_missing
from rhosweep.data_gen.files.spool import MOST_UNDECLARED_COLUMNS, Spool, Untyped, row_slices
from rhosweep.data_gen.files.table import fault
from rhosweep.data_gen.files.text import read_lines

# Numbers stay as they are written, to be typed as any other cell is.
_decode = json.JSONDecoder(parse_float=surely_decimal, parse_int=str, parse_constant=str).decode


def read_json_lines(path: Path, options: ReadOptions) -> Untyped:
    """Read every line. A key that a line lacks is missing there."""
    order: list[str] = []
    keys: dict[str, int] = {}
    spool = Spool()
    for text, first in read_lines(path, options.encoding):
        numbered = [pair for pair in enumerate(text.split("\n"), first) if pair[1].strip()]
        rows = [_row(path, line, number) for number, line in numbered]
        for row in rows:
            if not row.keys() <= keys.keys():
                _add_keys(path, list(row), keys, order)
        for part in row_slices(len(rows), len(keys)):
            own = rows[part]
            columns = {
                keys[n]: _strings([row.get(n) for row in own], options) for n in set().union(*own)
            }
            spool.append(columns, np.array([number for number, _ in numbered[part]], int))
    # An object that is null in some lines has no column of its own.
    outer = {name.rpartition(".")[0] for name in order if "." in name}
    names = {keys[n]: n for n in order if n not in outer or keys[n] in spool.filled}
    return Untyped(names, spool, ("JSON Lines",))


def _row(path: Path, line: str, number: int) -> dict[str, Any]:
    try:
        row = _decode(line)
        if isinstance(row, dict):
            return _flat(row) if "{" in line.lstrip()[1:] else row
        cause = "this is not an object"
    except json.JSONDecodeError as error:
        cause = f"{error.msg} at character {error.colno}"
    except RecursionError:
        cause = "it is nested too deeply"
    raise fault(path, f"JSON Lines needs one whole object on each line: {cause}", number)


def _flat(row: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for name, value in row.items():
        flat.update(
            _flat(value, f"{prefix}{name}.") if type(value) is dict else {prefix + name: value}
        )
    return flat


def _add_keys(path: Path, names: list[str], keys: dict[str, int], order: list[str]) -> None:
    """Put each new key before the known one that follows it, so that a last column stays last."""
    if len(keys.keys() | names) > MOST_UNDECLARED_COLUMNS:
        raise fault(path, f"more keys than the limit of {MOST_UNDECLARED_COLUMNS:,}")
    new: list[str] = []
    for name in names:
        if name not in keys:
            keys[name] = len(keys)
            new.append(name)
        elif new:
            at = order.index(name)
            order[at:at], new = new, []
    order += new


def _strings(values: list[Any], options: ReadOptions) -> pa.Array:
    try:
        words = pa.array(values, pa.string())
    except (pa.ArrowException, UnicodeError):
        words = pa.array([None if v is None else _text(v) for v in values], pa.string())
    return without_missing(words, options.missing)


def _text(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # Truncated posts end in half of an escaped emoji.
    return text.encode(errors="replace").decode()
