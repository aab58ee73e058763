"""ARFF, the format of Weka and MOA: text → tokens → rows → values."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from rhosweep.data_gen.files.arff.header import read_header, skip_header
from rhosweep.data_gen.files.arff.rows import place_cells
from rhosweep.data_gen.files.arff.tokens import tokenize
from rhosweep.data_gen.files.arff.values import Converter
from rhosweep.data_gen.files.columns import as_arrow
from rhosweep.data_gen.files.options import ReadOptions
from rhosweep.data_gen.files.table import Batch, Column, Table, fault
from rhosweep.data_gen.files.text import read_lines


def read_table(path: Path, options: ReadOptions) -> Table:
    """Read the header now, and the rows when they are asked for."""
    declared = read_header(path, read_lines(path, options.encoding))
    columns = [column._replace(place=place) for place, column in enumerate(declared)]
    retyped = set()
    for place, kind in options.kinds(path, [column.name for column in columns]).items():
        if kind == "numeric" != declared[place].kind:
            cause = f"it is declared as {declared[place].kind}, so it cannot be numeric"
            raise fault(path, cause, column=(place, declared[place].name))
        if kind != declared[place].kind:
            columns[place] = Column(declared[place].name, kind, place=place)
            retyped.add(place)

    def read(wanted: Sequence[Column]) -> Iterator[Batch]:
        places = [column.place for column in wanted]
        converter = Converter(path, declared, places)
        for lines in skip_header(read_lines(path, options.encoding)):
            for batch in converter.batches(place_cells(path, declared, tokenize(path, lines))):
                spelt = {i: as_arrow(declared[i], batch, i).cast(pa.string()) for i in retyped}
                yield batch._replace(words=batch.words | spelt).select(places)

    return Table(path, tuple(columns), read, ("ARFF",))
