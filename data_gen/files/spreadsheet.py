"""A sheet of a workbook, as the text that its cells would have in a CSV file."""

import itertools
import zipfile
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

MOST_UNZIPPED_BYTES = 2_000_000_000
_BLOCK_CELLS = 2**17


def read_spreadsheet(path: Path, options: ReadOptions) -> Untyped:
    """The sheet that the user names, or else the only one that holds a table."""
    try:
        _refuse_huge(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet = _choose(path, workbook, options.sheet)
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        advice = "Delete stray cells far from the table, or unpack a zip archive"
        raise fault(path, f"not a readable workbook ({error}). {advice}") from None
    names, spool, layout = read_grid(path, _rows(sheet), options)
    return Untyped(names, spool, (f"sheet {quoted(sheet.name)}", *layout))


def _refuse_huge(path: Path) -> None:
    """calamine loads a workbook whole, and ends the process if it cannot."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist())
        if size > MOST_UNZIPPED_BYTES:
            cause = f"unzipped, it is over the limit of {MOST_UNZIPPED_BYTES:,} bytes"
            raise fault(path, f"{cause} for a workbook; use a CSV file")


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
