"""From settings to a stream. A process reads an unchanged file's header, hash and census once."""

import functools
import logging
import time
from typing import Any

from rhosweep.data_gen.files import arff
from rhosweep.data_gen.files.settings import FileSettings
from rhosweep.data_gen.files.stream import FileStream, features_of
from rhosweep.data_gen.files.table import Table
from rhosweep.data_gen.files.target import Census, declared_classes, find_target, take_census
from rhosweep.data_gen.files.text import content_hash, detect_encoding, reading
from rhosweep.data_gen.schema import Schema

# A file's times are coarse: one written this recently may change again and look the same.
_SETTLING_SECONDS = 2

_log = logging.getLogger(__name__)


def read_table(settings: FileSettings) -> Table:
    """The one place that picks a file's format."""
    return arff.read_table(settings.path, settings.encoding or detect_encoding(settings.path))


class Source:
    """One state of one file, under one set of options."""

    def __init__(self, settings: FileSettings) -> None:
        self._settings = settings
        self._table = read_table(settings)
        self._target = find_target(self._table, settings.target)
        self._features = features_of(self._table, self._target, settings.text_columns)

    def open(self, instances: int | None) -> FileStream:
        """A stream from the first row. Classes that are not declared cost a pass over the file."""
        table, target = self._table, self._target
        classes = declared_classes(table, target) or self._census.classes
        schema = Schema(self._features, classes, table.columns[target].name)
        return FileStream(table, target, schema, self._settings.text_columns, instances)

    def check(self) -> int:
        """Read every row, and count those with a label."""
        labelled, unlabelled = self._census.labelled, self._census.unlabelled
        if unlabelled:
            share = f"{unlabelled:,} of {labelled + unlabelled:,}"
            _log.warning("%s: leaving out the rows with no label, %s", self._table.path, share)
        return labelled

    @functools.cached_property
    def identity(self) -> dict[str, Any]:
        """The hash of the file's content, and the options that bear on this file."""
        columns = enumerate(self._table.columns)
        hashed = any(column.kind == "text" and i != self._target for i, column in columns)
        return {
            "sha256": content_hash(self._table.path),
            "target": self._target + 1,
            "text_columns": self._settings.text_columns if hashed else None,
            "encoding": self._settings.encoding,
        }

    @functools.cached_property
    def _census(self) -> Census:
        return take_census(self._table, self._target)


def source_of(settings: FileSettings) -> Source:
    """The file as it is now."""
    with reading(settings.path):
        status = settings.path.stat()
    if time.time() - status.st_ctime < _SETTLING_SECONDS:
        return Source(settings)
    return _remembered(settings, (status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns))


@functools.lru_cache(maxsize=8)
def _remembered(settings: FileSettings, state: tuple[int, ...]) -> Source:
    return Source(settings)
