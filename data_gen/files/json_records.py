"""JSON objects, one after another or in an array. A nested object's keys become `outer.inner`."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from rhosweep.data_gen.files.options import ReadOptions
from rhosweep.data_gen.files.spellings import surely_decimal, without_missing
from rhosweep.data_gen.files.spool import MOST_BATCH_BYTES, Spool, Untyped, refuse_too_wide
from rhosweep.data_gen.files.table import batch_rows, fault
from rhosweep.data_gen.files.text import BLOCK_CHARACTERS, LONGEST_LINE, open_text

_BETWEEN = re.compile(r"[\s,\ufeff]*")
_LONGEST_KEYWORD = len("-Infinity")
_SHAPE = "JSON needs an object for each row, on lines or in an array"
# Numbers stay as they are written, to be typed as any other cell is.
_DECODER = json.JSONDecoder(parse_float=surely_decimal, parse_int=str, parse_constant=str)
_encode = json.JSONEncoder(ensure_ascii=False).encode


@dataclass
class _Pending:
    """The values of some rows, end to end, and the key of each."""

    values: list[Any] = field(default_factory=list)
    keys: list[int] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    characters: int = 0

    def write(self, spool: Spool, options: ReadOptions) -> None:
        words = without_missing(_strings(self.values), options.missing)
        keys, columns = np.unique(np.array(self.keys, int), return_inverse=True)
        places = np.full((len(keys), len(self.lines)), -1, np.int32)
        places[columns, np.repeat(np.arange(len(self.lines)), self.counts)] = np.arange(len(words))
        taken = (words.take(pa.array(own, mask=own < 0)) for own in places)
        spool.append(dict(zip(keys.tolist(), taken, strict=True)), np.array(self.lines))


def read_json(path: Path, options: ReadOptions) -> Untyped:
    """Read every object. A key that one lacks is missing there."""
    order: list[str] = []
    keys: dict[str, int] = {}
    spool, pending = Spool(), _Pending()
    last_names: list[str] = []
    own_keys, most_rows = [], batch_rows(0)
    for row, line, characters in _objects(path, options.encoding):
        if (names := list(row)) != last_names:
            _add_keys(path, names, keys, order)
            last_names, own_keys = names, [keys[name] for name in names]
            most_rows = batch_rows(len(keys))
        if len(pending.lines) >= most_rows or pending.characters >= MOST_BATCH_BYTES:
            pending.write(spool, options)
            pending = _Pending()
        pending.values += row.values()
        pending.keys += own_keys
        pending.counts.append(len(row))
        pending.lines.append(line)
        pending.characters += characters
    is_lone = len(pending.lines) == 1 and not spool.filled
    if is_lone and (list in map(type, pending.values) or all("." in name for name in order)):
        raise fault(path, f"{_SHAPE}, and this is one object around all the data")
    if pending.lines:
        pending.write(spool, options)
    # An object that is null in some rows has no column of its own.
    outer = {name.rpartition(".")[0] for name in order if "." in name}
    named = {keys[n]: n for n in order if n not in outer or keys[n] in spool.filled}
    return Untyped(named, spool, ("JSON",))


def _objects(path: Path, encoding: str | None) -> Iterator[tuple[dict[str, Any], int, int]]:
    """Each object, its line and its length. Those that share a line are counted on from it."""
    text, start, end, line, number, in_array = "", 0, 0, 1, 0, False
    with open_text(path, encoding) as file:
        while True:
            before, start = start, _BETWEEN.match(text, end).end()  # type: ignore[union-attr]
            line += text.count("\n", before, start)
            if text.startswith("]" if in_array else "[", start):
                end, in_array = start + 1, not in_array
                continue
            try:
                row, end = _DECODER.raw_decode(text, start)
                if type(row) is not dict:
                    raise fault(path, f"{_SHAPE}, and this is no object", line)
                number = max(number + 1, line)
                yield _flat(row) if text.find("{", start + 1, end) > 0 else row, number, end - start
            except RecursionError:
                raise fault(path, f"{_SHAPE}, and this is nested too deeply", line) from None
            except json.JSONDecodeError as error:
                text, start, end = text[start:], 0, 0
                if not _is_cut_short(error):
                    raise fault(path, f"{_SHAPE}: {error.msg}", line) from None
                if len(text) > LONGEST_LINE:
                    cause = f"{_SHAPE}, and this is over the limit of {LONGEST_LINE:,} characters"
                    raise fault(path, cause, line) from None
                if more := file.read(max(BLOCK_CHARACTERS, len(text))):
                    text += more
                elif text or in_array:
                    raise fault(
                        path, f"{_SHAPE}, and this is not whole: {error.msg}", line
                    ) from None
                else:
                    return


def _is_cut_short(error: json.JSONDecodeError) -> bool:
    return len(error.doc) - error.pos <= _LONGEST_KEYWORD or error.msg.startswith("Unterminated")


def _flat(row: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for name, value in row.items():
        if type(value) is dict:
            flat.update(_flat(value, f"{prefix}{name}."))
        else:
            flat[prefix + name] = value
    return flat


def _add_keys(path: Path, names: list[str], keys: dict[str, int], order: list[str]) -> None:
    """Put each new key before the known one that follows it, so that a last column stays last."""
    refuse_too_wide(path, len(keys) + sum(name not in keys for name in names))
    new: list[str] = []
    for name in names:
        if name not in keys:
            keys[name] = len(keys)
            new.append(name)
        elif new:
            at = order.index(name)
            order[at:at], new = new, []
    order += new


def _strings(values: list[Any]) -> pa.Array:
    flags = {True: "true", False: "false"}
    texts = [flags[v] if type(v) is bool else _encode(v) if type(v) is list else v for v in values]
    try:
        return pa.array(texts, pa.string())
    except UnicodeError:  # Truncated posts end in half of an escaped emoji.
        return pa.array([text and text.encode(errors="replace") for text in texts], pa.string())
