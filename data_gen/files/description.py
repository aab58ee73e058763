"""What a converted file says about itself."""

import json
from typing import NamedTuple

from rhosweep.data_gen.files.table import Kind


class Stored(NamedTuple):
    """A column that the stream uses."""

    key: int
    """The name of its group, if it is spelt."""
    name: str
    kind: Kind
    declared_levels: tuple[str, ...] | None
    is_spelt: bool


class Description(NamedTuple):
    rows: int
    columns: tuple[Stored, ...]
    text_columns: int
    target: str
    classes: tuple[str, ...]
    class_counts: tuple[int, ...]
    sorted_by_class: bool
    notes: tuple[str, ...]
    """What was done to the file's content that its user should know of."""
    digest: str
    """A hash of the instances, which options that say the same in other words leave alone."""

    @classmethod
    def from_json(cls, text: bytes) -> "Description":
        found = cls(*_tuples(json.loads(text)))
        return found._replace(columns=tuple(Stored(*column) for column in found.columns))


def _tuples(values: list) -> tuple:
    return tuple(_tuples(value) if isinstance(value, list) else value for value in values)
