"""ARFF, the format of Weka and MOA: text → tokens → rows → values."""

from collections.abc import Iterator
from pathlib import Path

from rhosweep.data_gen.files.arff.header import read_header, skip_header
from rhosweep.data_gen.files.arff.rows import place_cells
from rhosweep.data_gen.files.arff.tokens import tokenize
from rhosweep.data_gen.files.arff.values import Converter
from rhosweep.data_gen.files.table import Batch, Table
from rhosweep.data_gen.files.text import read_lines


def read_table(path: Path, encoding: str) -> Table:
    """Read the header now, and the rows when they are asked for."""
    columns = read_header(path, read_lines(path, encoding))

    def batches() -> Iterator[Batch]:
        converter = Converter(path, columns)
        for lines in skip_header(read_lines(path, encoding)):
            yield from converter.batches(place_cells(path, columns, tokenize(path, lines)))

    return Table(path, columns, batches)
