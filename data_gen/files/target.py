"""Which column is the target, and which classes it has."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.files.table import Batch, Table, fault, quoted
from rhosweep.data_gen.stream import MOST_INSTANCES
from rhosweep.errors import InputError, unknown

MOST_CLASSES = 10_000
MOST_NUMERIC_CLASSES = 50
_FEW_CLASSES = 10
_ADVICE = "Name a column of classes as the target, or declare this one's classes as nominal values"


@dataclass(frozen=True)
class Census:
    """What reading a whole file tells about its target."""

    classes: tuple[str, ...]
    labelled: int
    unlabelled: int


def find_target(table: Table, target: int | str) -> int:
    """The index of the column with that name, in any letter case, or else at that position."""
    names = [column.name for column in table.columns]
    if isinstance(target, str):
        found = [i for i, name in enumerate(names) if name == target] or [
            i for i, name in enumerate(names) if name.casefold() == target.strip().casefold()
        ]
        if len(found) > 1:
            both = f"columns {found[0] + 1} and {found[1] + 1}"
            raise fault(table.path, f"the target {quoted(target)} fits {both}; give its position")
        if found:
            return found[0]
    if re.fullmatch("-?[0-9]{1,9}", str(target)):
        if 1 <= abs(position := int(target)) <= len(names):
            return position - 1 if position > 0 else position + len(names)
        positions = f"Positions go from 1 to {len(names)}, or back from -1"
        raise fault(table.path, f"{unknown('target', str(target), names)}. {positions}")
    raise fault(table.path, str(unknown("target", str(target), names)))


def declared_classes(table: Table, target: int) -> tuple[str, ...] | None:
    """The classes, if they are known without reading the rows."""
    column = table.columns[target]
    if column.kind == "date":
        raise _refusal(table, target, f"holds dates, not classes. {_ADVICE}")
    if column.levels and len(column.levels) > MOST_CLASSES:
        raise _refusal(table, target, f"has more classes than the limit of {MOST_CLASSES:,}")
    return column.levels


def take_census(table: Table, target: int) -> Census:
    """Read every row, and refuse a target that is not a set of at least two classes."""
    declared = declared_classes(table, target)
    numeric = table.columns[target].kind == "numeric"
    most = MOST_NUMERIC_CLASSES if numeric else MOST_CLASSES
    counts: Counter[str] = Counter()
    rows = 0
    for batch in table.batches():
        rows += len(batch.cells)
        names, indices = class_names(table, target, batch)
        for name, count in zip(names, np.bincount(indices).tolist(), strict=True):
            counts[name] += count
        if len(counts) > most:
            kind = "is continuous" if numeric else "is free text"
            raise _refusal(table, target, f"{kind}: it has over {most:,} values. {_ADVICE}")
        if rows > MOST_INSTANCES:
            raise fault(table.path, f"more rows than the limit of {MOST_INSTANCES:,}")

    labelled = counts.total()
    if not rows:
        raise fault(table.path, "the file has no rows of data")
    if not labelled:
        raise _refusal(table, target, "is missing in every row")
    if len(counts) == 1:
        raise _refusal(table, target, f"has a single class, {quoted(next(iter(counts)))}")
    if not declared and len(counts) > max(_FEW_CLASSES, labelled / 2):
        cause = f"has {len(counts):,} values in {labelled:,} rows, too many to be classes"
        raise _refusal(table, target, f"{cause}. {_ADVICE}")
    classes = declared or sorted(counts, key=int if numeric else str)
    return Census(tuple(classes), labelled, rows - labelled)


def class_names(table: Table, target: int, batch: Batch) -> tuple[list[str], NDArray[np.intp]]:
    """The names of the classes in `batch`, and an index into them for each labelled row."""
    column, cells = table.columns[target], batch.cells[:, target]
    labelled = ~np.isnan(cells)
    if (continuous := labelled & (np.isinf(cells) | (cells != np.floor(cells)))).any():
        row = continuous.argmax()
        cause = f"is continuous: {cells[row]} is not a whole number. {_ADVICE}"
        raise _refusal(table, target, cause, batch.lines[row])
    distinct, indices = np.unique(cells[labelled], return_inverse=True)
    numbers = map(int, distinct.tolist())
    if column.kind == "numeric":
        return [str(number) for number in numbers], indices
    names = column.levels or batch.texts
    return [names[number] for number in numbers], indices


def _refusal(table: Table, target: int, cause: str, line: int | None = None) -> InputError:
    return fault(table.path, f"the target {cause}", line, (target, table.columns[target].name))
