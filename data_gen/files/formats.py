"""The one place that picks a file's format."""

import re
from dataclasses import replace
from pathlib import Path

from rhosweep.data_gen.files import arff
from rhosweep.data_gen.files.inference import typed_table
from rhosweep.data_gen.files.options import NO_SEPARATOR, ReadOptions
from rhosweep.data_gen.files.table import Table
from rhosweep.data_gen.files.text import (
    BLOCK_CHARACTERS,
    WESTERN,
    detect_encoding,
    open_text,
    reading,
)

_PARQUET_MAGIC = b"PAR1"
_WORKBOOK_MAGICS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARFF = re.compile(r"(?:[\s\ufeff]|%.*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
_JSON = re.compile(r'[\s\ufeff]*+(?:\[\s*+)?\{\s*+["}]')


def read_table(path: Path, options: ReadOptions) -> Table:
    """The typed columns of any file that rhosweep reads, in the file's order."""
    with reading(path), path.open("rb") as file:
        magic = file.read(len(_PARQUET_MAGIC))
    if magic == _PARQUET_MAGIC:
        from rhosweep.data_gen.files.parquet import read_parquet

        return typed_table(path, read_parquet(path), options)
    if magic in _WORKBOOK_MAGICS:
        from rhosweep.data_gen.files.spreadsheet import read_spreadsheet

        return typed_table(path, read_spreadsheet(path, options), options)
    encoding = options.encoding or detect_encoding(path)
    table = _read_text(path, options.model_copy(update={"encoding": encoding}))
    if encoding == WESTERN and not options.encoding:
        note = "reading it as Windows-1252, since it is not Unicode; for another, set `encoding`"
        return replace(table, notes=(*table.notes, note))
    return table


def _read_text(path: Path, options: ReadOptions) -> Table:
    with open_text(path, options.encoding) as text:
        # A line of prose may begin like any format.
        start = "" if options.separator == NO_SEPARATOR else text.read(BLOCK_CHARACTERS)
    name = path.name.lower().removesuffix(".gz")
    if name.endswith(".arff") or _ARFF.match(start):
        return arff.read_table(path, options)
    if name.endswith((".jsonl", ".ndjson", ".json")) or _JSON.match(start):
        from rhosweep.data_gen.files.json_records import read_json

        return typed_table(path, read_json(path, options), options)
    from rhosweep.data_gen.files.delimited import read_delimited

    return typed_table(path, read_delimited(path, options), options)
