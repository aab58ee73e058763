"""How a file is read, and what stream it makes."""

import tempfile
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from rhosweep.data_gen.files.conversion import convert
from rhosweep.data_gen.files.formats import read_table
from rhosweep.data_gen.files.levels import Coder
from rhosweep.data_gen.files.settings import FileSettings
from rhosweep.data_gen.files.table import Column, Kind, Table, fault
from rhosweep.data_gen.files.target import TargetFault
from rhosweep.errors import InputError

_EXAMPLES = 4

Role = Literal["feature", "target", "dropped", "left out"]


@dataclass
class ColumnFacts:
    """One column of the file. Of one that cannot be read, only the name and type are known."""

    name: str
    type: Kind
    role: Role = "feature"
    missing: int | None = None
    levels: int | None = None
    examples: tuple[str, ...] = ()
    """The first levels or texts, or the least and the greatest value."""
    remark: str = ""


@dataclass
class Inspection:
    """What `rhosweep inspect` shows."""

    layout: tuple[str, ...]
    rows: int
    columns: list[ColumnFacts]
    target: str | None = None
    instances: int | None = None
    """The rows that have a label."""
    classes: dict[str, int] | None = None
    notes: tuple[str, ...] = ()
    refusal: str | None = None
    """Why a sweep would refuse the file with these options."""
    needs_target: bool = False
    """The file is sound, but it has no target unless one is named."""


def inspect_file(settings: FileSettings) -> Inspection:
    """Read the whole file. Only one whose rows cannot be read at all raises `InputError`."""
    table = read_table(settings.path, settings)
    found = Inspection(table.layout, *_survey(table))
    if not found.rows:
        raise fault(table.path, "the file has no rows of data")
    try:
        arranged = settings.arranged(table)
        *features, target = arranged.columns
        dropped = settings.dropped(table)
        for place in set(range(len(table.columns))) - {column.place for column in features}:
            found.columns[place].role = "dropped" if place in dropped else "left out"
        found.columns[target.place].role = "target"
        found.target = target.name
        with tempfile.TemporaryFile() as file:
            description = convert(arranged, settings.text_columns, file)
    except InputError as error:
        found.refusal = str(error)
        found.needs_target = isinstance(error, TargetFault) and settings.target is None
        return found
    for key in set(range(len(features))) - {column.key for column in description.columns}:
        found.columns[features[key].place].role = "left out"
    found.instances, found.notes = description.rows, settings.warnings(description)
    found.classes = dict(zip(description.classes, description.class_counts, strict=True))
    return found


def _survey(table: Table) -> tuple[int, list[ColumnFacts]]:
    columns = [column for column in table.columns if not column.problem]
    spelt = [index for index, column in enumerate(columns) if column.is_spelt]
    coders = {i: Coder(pa.large_string()) for i in spelt if columns[i].kind == "nominal"}
    examples: dict[int, list[str]] = {index: [] for index in spelt}
    rows, missing = 0, np.zeros(len(columns), int)
    least, most = np.full((2, len(columns)), np.nan)
    for batch in table.select(columns).batches():
        rows += len(batch.lines)
        absent = np.isnan(batch.cells).sum(axis=0)
        absent[spelt] = [batch.words[index].null_count for index in spelt]
        missing += absent
        least = np.fmin(least, np.fmin.reduce(batch.cells, initial=np.nan))
        most = np.fmax(most, np.fmax.reduce(batch.cells, initial=np.nan))
        for index in spelt:
            if index in coders:
                coders[index].add(batch.words[index])
            elif not examples[index]:
                examples[index] = batch.words[index].drop_null()[:1].to_pylist()

    facts = [ColumnFacts(c.name, c.kind, remark="cannot be read") for c in table.columns]
    for index, column in enumerate(columns):
        own = facts[column.place]
        own.missing, own.remark = int(missing[index]), column.remark or column.date_format or ""
        if coder := coders.get(index):
            coder.finish()
            own.levels, own.examples = len(coder.levels), (*coder.levels[:_EXAMPLES].to_pylist(),)
        elif column.levels:
            own.levels, own.examples = len(column.levels), column.levels[:_EXAMPLES]
        elif column.is_spelt:
            own.examples = tuple(examples[index])
        elif missing[index] < rows:
            own.examples = (_shown(column, least[index]), _shown(column, most[index]))
    return rows, facts


def _shown(column: Column, value: float) -> str:
    if column.kind == "date":
        return str(np.datetime_as_string(np.datetime64(int(value), "ms"), unit="auto"))
    return f"{value:.12g}"
