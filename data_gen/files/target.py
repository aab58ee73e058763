"""Which column is the target, and its classes or why it has none."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rhosweep.data_gen.files.levels import Coder, merge_spellings
from rhosweep.data_gen.files.table import TARGET_NAMES, Batch, Column, Table, fault, quoted
from rhosweep.errors import InputError

MOST_CLASSES = 10_000
MOST_NUMERIC_CLASSES = 50
_FEW_CLASSES = 10
_ADVICE = "Name a column of classes as `target`, or this one in `nominal` if its values are classes"


class TargetFault(InputError):
    """The file can be read, but it has no target, or one that is no set of classes."""


def default_target(table: Table, notes: list[str]) -> Column:
    """The last column. One that is named like a label must not stay a feature beside it."""
    last = table.columns[-1]
    labels = [column for column in table.columns if column.name.casefold() in TARGET_NAMES]
    if not labels or last is labels[-1]:
        return last
    rivals = [*labels, last] if _holds_classes(table.select([last])) else labels
    if len(rivals) > 1:
        names = " or ".join(quoted(column.name) for column in (rivals[0], rivals[-1]))
        raise TargetFault(*fault(table.path, f"the target could be {names}; set `target`").args)
    notes.append(f"taking {quoted(labels[0].name)} as the target: the last column has no classes")
    return labels[0]


def _holds_classes(table: Table) -> bool:
    try:
        target = Target(table)
        labelled = (batch.where(~batch.missing(0)) for batch in table.batches())
        target.classes(sum(len(target.codes(batch)) for batch in labelled))
    except TargetFault:
        return False
    return True


class Target:
    """The last column of a table, coded as it is read."""

    def __init__(self, table: Table) -> None:
        self.notes: list[str] = []
        self._table = table
        self._column = column = table.columns[-1]
        self._coder = Coder(pa.large_string() if column.is_spelt else pa.float64())
        if column.kind == "date":
            raise self._refusal(f"holds dates, not classes. {_ADVICE}")
        if column.levels and len(column.levels) > MOST_CLASSES:
            raise self._refusal(f"has more classes than the limit of {MOST_CLASSES:,}")

    def codes(self, batch: Batch) -> NDArray[np.int32]:
        """Provisional labels for rows that all have one."""
        if self._column.is_spelt:
            values = batch.words[batch.cells.shape[1] - 1]
        else:
            cells = batch.cells[:, -1] + 0.0  # -0 is 0.
            if (continuous := np.isinf(cells) | (cells != np.floor(cells))).any():
                cause = f"is continuous: {cells[continuous.argmax()]} is not a whole number"
                raise self._refusal(f"{cause}. {_ADVICE}", batch.lines[continuous.argmax()])
            values = pa.array(cells)
        codes = np.concatenate([self._coder.add(values), self._coder.finish()])
        most, kind = MOST_CLASSES, "is free text"
        if self._column.kind == "numeric":
            most, kind = MOST_NUMERIC_CLASSES, "is continuous"
        elif self._column.remark:  # Numbers that were taken for ids or codes.
            most, kind = MOST_NUMERIC_CLASSES, f"holds {self._column.remark}"
        if len(self._coder.levels) > most:
            raise self._refusal(f"{kind}: it has over {most:,} values. {_ADVICE}")
        return codes

    def classes(self, labelled: int) -> tuple[tuple[str, ...], NDArray[np.int32]]:
        """The classes, and the final label for each provisional one.

        They are sorted: in order of appearance, the first row's label would always be 0.
        """
        column, found = self._column, self._coder.levels
        if column.is_spelt and (merged := merge_spellings(found, column, self.notes)):
            found = merged[0].take(merged[1])
        names = found.to_pylist()
        if not column.is_spelt:
            names = [column.levels[int(n)] if column.levels else str(int(n)) for n in names]
        distinct = set(names)
        if not distinct:
            raise self._refusal("is missing in every row")
        if len(distinct) == 1:
            raise self._refusal(f"has a single class, {quoted(names[0])}")
        if not column.levels and len(distinct) > max(_FEW_CLASSES, labelled / 2):
            cause = f"has {len(distinct):,} values in {labelled:,} rows, too many to be classes"
            raise self._refusal(f"{cause}. Name a column of classes as `target`")
        classes = column.levels or tuple(sorted(distinct, key=str if column.is_spelt else int))
        label_of = {name: label for label, name in enumerate(classes)}
        return classes, np.array([label_of[name] for name in names], np.int32)

    def _refusal(self, cause: str, line: int | None = None) -> TargetFault:
        return TargetFault(*self._table.fault(self._column, f"the target {cause}", line).args)
