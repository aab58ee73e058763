"""The one place that picks a file's format."""

import re
from pathlib import Path

from rhosweep.data_gen.files import arff
from rhosweep.data_gen.files.inference import typed_table
from rhosweep.data_gen.files.options import NO_SEPARATOR, ReadOptions
from rhosweep.data_gen.files.spool import Untyped
from rhosweep.data_gen.files.table import Table
from rhosweep.data_gen.files.text import Lines, read_lines, reading

_PARQUET_MAGIC = b"PAR1"
_WORKBOOK_MAGICS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARFF = re.compile(r"(?:\s|%.*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
_JSON = re.compile(r'\s*+(?:\[\s*+)?\{\s*+["}]')


def read_table(path: Path, options: ReadOptions) -> Table:
    """The typed columns of any file that rhosweep reads, in the file's order."""
    with reading(path), path.open("rb") as file:
        magic = file.read(len(_PARQUET_MAGIC))
    source: Untyped
    if magic == _PARQUET_MAGIC:
        from rhosweep.data_gen.files.parquet import read_parquet

        return typed_table(path, read_parquet(path), options)
    if magic in _WORKBOOK_MAGICS:
        from rhosweep.data_gen.files.spreadsheet import read_spreadsheet

        return typed_table(path, read_spreadsheet(path, options), options)

    start = next(read_lines(path, options.encoding), Lines("", 1)).text
    name = path.name.lower().removesuffix(".gz")
    if options.separator == NO_SEPARATOR:
        start = ""  # A text may begin like any format.
    if name.endswith(".arff") or _ARFF.match(start):
        return arff.read_table(path, options)
    if name.endswith((".jsonl", ".ndjson", ".json")) or _JSON.match(start):
        from rhosweep.data_gen.files.json_lines import read_json_lines

        source = read_json_lines(path, options)
    else:
        from rhosweep.data_gen.files.delimited import read_delimited

        source = read_delimited(path, options)
    return typed_table(path, source, options)
