"""Streams that come from files. Importing this opens no file and loads no reader."""

import json
import logging
from abc import abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from rhosweep.data_gen.files import cache
from rhosweep.data_gen.files.description import Description
from rhosweep.data_gen.files.file_order import newest_first, row_numbers
from rhosweep.data_gen.files.options import ColumnName, ColumnNames, ReadOptions
from rhosweep.data_gen.files.table import TARGET_NAMES, Column, Table, fault, quoted
from rhosweep.data_gen.stream import Stream, StreamSettings

_CACHE_VERSION = 4
"""Raised whenever the same file and options start to convert to something else."""

_log = logging.getLogger(__name__)


class CachedSettings(StreamSettings):
    """A stream made from files, once per sweep, and then read from the sweep's cache."""

    path: Path
    shuffle: bool = False
    """Each seed has its own order. Otherwise the seed changes nothing."""
    text_columns: int = Field(default=1024, ge=1, le=65_536)
    """How many word features stand for each text column."""
    text_weights: Literal["counts", "tf-idf"] = "counts"

    @abstractmethod
    def table(self) -> Table:
        """The features and, last, the target, with the rows in the stream's order."""

    def sources(self) -> list[Path]:
        """Every file that `table` reads."""
        return [self.path]

    def open(self, seed: int, instances: int | None) -> Stream:
        from rhosweep.data_gen.files.stream import FileStream

        shuffle_seed = seed if self.shuffle else None
        return FileStream(*self.converted(), instances, shuffle_seed, self.text_weights == "tf-idf")

    def check(self) -> int:
        """Convert the file, raising `InputError` at a fault. Return its labelled rows."""
        _, description = self.converted()
        for warning in self.warnings(description):
            _log.warning("%s: %s", self.path, warning)
        return description.rows

    def warnings(self, description: Description) -> tuple[str, ...]:
        if self.shuffle or not description.sorted_by_class:
            return description.notes
        cause = "the rows are sorted by class, so repeating the last label scores nearly 100%"
        return (*description.notes, f"{cause}: set `shuffle` or `order_by`")

    def identity(self) -> dict[str, Any]:
        return self.identity_of(self.converted()[1])

    def identity_of(self, description: Description) -> dict[str, Any]:
        has_text = any(column.kind == "text" for column in description.columns)
        return {
            "kind": self.kind,
            "algorithm_version": self.algorithm_version,
            "sha256": [cache.source_hash(path) for path in self.sources()],
            "instances": description.digest,
            "shuffle": self.shuffle,
            "words": [self.text_columns, self.text_weights] if has_text else None,
        }

    def write_converted(self, file: IO[bytes]) -> None:
        from rhosweep.data_gen.files.conversion import convert

        convert(self.table(), self.text_columns, file)

    def converted(self) -> tuple[Path, Description]:
        """The HDF5 file for the sources as they are now, which is made if need be."""
        states = [cache.file_state(path) for path in self.sources()]
        hashes = [cache.source_hash(path) for path in self.sources()]
        options = self.model_dump(mode="json", exclude={"path", "text_weights"})
        versions = [_CACHE_VERSION, self.algorithm_version]

        def write(file: IO[bytes]) -> None:
            self.write_converted(file)
            if states != [cache.file_state(path) for path in self.sources()]:
                raise fault(self.path, "the file changed while it was being read")

        key = json.dumps([versions, hashes, self.path.suffixes, options], sort_keys=True)
        return cache.find_or_convert(cache.name_for(key), write)


class FileSettings(CachedSettings, ReadOptions):
    """The rows of a data file."""

    remedy: ClassVar[str] = "correct it, or name the column in `nominal` or `drop`"

    kind: Literal["file"] = "file"
    target: ColumnName | None = None
    """None is as a rule the last column that is neither dropped nor ordered by."""
    drop: ColumnNames = ()

    @model_validator(mode="after")
    def _refuse_two_orders(self) -> Self:
        if self.shuffle and self.order_by is not None:
            raise ValueError("set `shuffle` or `order_by`, not both")
        return self

    def table(self) -> Table:
        from rhosweep.data_gen.files.formats import read_table

        return self.arranged(read_table(self.path, self))

    def check(self) -> int:
        rows, target = super().check(), self.converted()[1].target
        if self.target is None and target.casefold() not in TARGET_NAMES:
            note = f"predicting the last column, {quoted(target)}: `target` picks another"
            _log.warning("%s: %s", self.path, note)
        return rows

    def arranged(self, table: Table) -> Table:
        """The whole file's `table` without what is dropped, in order, and with the target last."""
        from rhosweep.data_gen.files.ordering import ordered_by
        from rhosweep.data_gen.files.target import default_target

        dropped = self.dropped(table)
        key = None if self.order_by is None else table.find(self.order_by, "`order_by` column")
        notes = list(table.notes)
        if self.target is None:
            free = [c for c in table.columns if c.place not in dropped and c is not key]
            target = default_target(table.select(free or table.columns[-1:]), notes)
        else:
            target = table.find(self.target, "target")
        if key and key.place == target.place:
            raise table.fault(target, "ordering the rows by the target would give it away")
        if target.place in dropped:
            raise table.fault(target, "the target cannot be dropped")
        features = [c for c in table.columns if c.place not in dropped and c is not target]
        numbering = self._row_numbers(table, [c for c in features if c is not key])
        if numbering and numbering == features:
            cause = "it only numbers the rows, and no other feature is left; name it in `numeric`"
            raise table.fault(numbering[0], f"{cause} to keep it")
        notes += (f"leaving out {quoted(c.name)}, which numbers the file's rows" for c in numbering)
        if not self.shuffle and not key:
            for dates in newest_first(table, features)[:1]:
                cause = f"the rows run from newest to oldest by {quoted(dates.name)}"
                notes.append(f"{cause}, so the stream goes back in time: set `order_by`")
        left_out = {column.place for column in numbering}
        kept = (*(c for c in features if c.place not in left_out), target)
        return replace(ordered_by(table, key) if key else table, columns=kept, notes=tuple(notes))

    def dropped(self, table: Table) -> set[int]:
        return {table.find(name, "column to drop").place for name in self.drop}

    def _row_numbers(self, table: Table, features: list[Column]) -> list[Column]:
        if not self.shuffle and self.order_by is None:
            return []
        named = {table.find(name).place for name in self.numeric}
        numeric = [c for c in features if c.kind == "numeric" and c.place not in named]
        return row_numbers(table, numeric)
