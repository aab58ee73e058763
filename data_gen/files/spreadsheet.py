"""A sheet of a workbook, as the text that its cells would have in a CSV file."""

import fnmatch
import itertools
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from rhosweep.data_gen.files.grid import Rows, read_grid
from rhosweep.data_gen.files.options import ReadOptions
from rhosweep.data_gen.files.spellings import surely_decimal
from rhosweep.data_gen.files.spool import Untyped
from rhosweep.data_gen.files.table import fault, quoted
from rhosweep.errors import unknown

MOST_CELLS = 100_000_000
_BLOCK_CELLS = 2**17
_LAST_CELL = re.compile(r'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')


def read_spreadsheet(path: Path, options: ReadOptions) -> Untyped:
    """The sheet that the user names, or else the only one that holds a table."""
    try:
        _refuse_huge_sheets(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet = _choose(path, workbook, options.sheet)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise fault(
            path, f"not a readable workbook; unpack a zip archive first ({error})"
        ) from None
    names, spool, layout = read_grid(path, _rows(sheet), options)
    return Untyped(names, spool, (f"sheet {quoted(sheet.name)}", *layout))


def _refuse_huge_sheets(path: Path) -> None:
    """calamine allocates a sheet's whole rectangle, and ends the process if it cannot."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
            with archive.open(name) as sheet:
                corner = _LAST_CELL.search(sheet.read(2**12).decode(errors="replace"))
            letters, rows = corner.groups() if corner else ("A", 1)
            width = sum((ord(letter) - 64) * 26**i for i, letter in enumerate(letters[::-1]))
            if width * int(rows) > MOST_CELLS:
                cause = f"a sheet reaches {letters}{rows}, over the limit of {MOST_CELLS:,} cells"
                raise fault(path, f"{cause}; delete what is unused, or save it as CSV")


def _choose(path: Path, workbook: CalamineWorkbook, name: str | None) -> CalamineSheet:
    if name is not None:
        for own in workbook.sheet_names:
            if own.casefold() == name.casefold():
                return workbook.get_sheet_by_name(own, load_merged_cells=False)
        raise fault(path, str(unknown("sheet", name, workbook.sheet_names)))
    shown = (s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
    loaded = (workbook.get_sheet_by_name(own, load_merged_cells=False) for own in shown)
    sheets = [sheet for sheet in loaded if sheet.height]
    if not sheets:
        raise fault(path, "the file is empty")
    tables = [sheet for sheet in sheets if min(sheet.height, sheet.width) > 1] or sheets[:1]
    if len(tables) > 1:
        names = ", ".join(quoted(sheet.name) for sheet in tables)
        raise fault(path, f"several sheets hold tables; set `sheet` to one of {names}")
    return tables[0]


def _rows(sheet: CalamineSheet) -> Iterator[Rows]:
    rows, line = sheet.iter_rows() if sheet.height else iter(()), 1
    step = _BLOCK_CELLS // (sheet.width + 1) + 1
    while block := [list(map(_text, row)) for row in itertools.islice(rows, step)]:
        yield Rows(pa.array(block, pa.list_(pa.string())), np.arange(len(block)) + line)
        line += len(block)


def _text(cell: Any) -> str:
    return surely_decimal(repr(cell).removesuffix(".0")) if isinstance(cell, float) else str(cell)
