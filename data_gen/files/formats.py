"""The one place that picks a file's format."""

import re
from pathlib import Path

from rhosweep.data_gen.files import arff
from rhosweep.data_gen.files.inference import typed_table
from rhosweep.data_gen.files.options import NO_SEPARATOR, ReadOptions
from rhosweep.data_gen.files.table import Table
from rhosweep.data_gen.files.text import BLOCK_CHARACTERS, open_text, reading

_PARQUET_MAGIC = b"PAR1"
_WORKBOOK_MAGICS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARFF = re.compile(r"(?:[\s\ufeff]|%.*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
_JSON = re.compile(r'[\s\ufeff]*+(?:\[\s*+)?\{\s*+["}]')


def read_table(path: Path, options: ReadOptions) -> Table:
    """The typed columns of any file that rhosweep reads, in the file's order."""
    match _format_of(path, options):
        case "arff":
            return arff.read_table(path, options)
        case "parquet":
            from rhosweep.data_gen.files.parquet import read_parquet

            cells = read_parquet(path)
        case "workbook":
            from rhosweep.data_gen.files.spreadsheet import read_spreadsheet

            cells = read_spreadsheet(path, options)
        case "json":
            from rhosweep.data_gen.files.json_records import read_json

            cells = read_json(path, options)
        case _:
            from rhosweep.data_gen.files.delimited import read_delimited

            cells = read_delimited(path, options)
    return typed_table(path, cells, options)


def _format_of(path: Path, options: ReadOptions) -> str:
    with reading(path), path.open("rb") as file:
        magic = file.read(len(_PARQUET_MAGIC))
    if magic == _PARQUET_MAGIC:
        return "parquet"
    if magic in _WORKBOOK_MAGICS:
        return "workbook"
    with open_text(path, options.encoding) as text:
        # A line of prose may begin like any format.
        start = "" if options.separator == NO_SEPARATOR else text.read(BLOCK_CHARACTERS)
    name = path.name.lower().removesuffix(".gz")
    if name.endswith(".arff") or _ARFF.match(start):
        return "arff"
    if name.endswith((".jsonl", ".ndjson", ".json")) or _JSON.match(start):
        return "json"
    return "delimited"
