"""The one interface of all streams."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.settings import Settings

CHUNK_BYTES = 4 * 2**20
MOST_INSTANCES = 2_000_000_000


class Chunk(NamedTuple):
    """Consecutive instances, in C order. NaN is a missing value."""

    features: NDArray[np.float64]
    labels: NDArray[np.int32]


@dataclass(frozen=True)
class Drift:
    """A true change of concept: the instance at its centre, and how many instances it spans."""

    position: int
    width: int


class Stream(ABC):
    """Labelled instances, read once from first to last."""

    schema: Schema
    drifts: tuple[Drift, ...] = ()

    @abstractmethod
    def read(self, rows: int) -> Chunk:
        """The next `rows` instances: fewer only at the end, and then none."""

    def chunks(self) -> Iterator[Chunk]:
        """All that is left, in chunks of about `CHUNK_BYTES`."""
        while len((chunk := self.read(chunk_rows(self.schema))).labels):
            yield chunk


def chunk_rows(schema: Schema) -> int:
    """How many instances fill `CHUNK_BYTES`."""
    return max(1, CHUNK_BYTES // (8 * (len(schema.features) + 1)))


class StreamSettings(Settings, ABC):
    """All parameters of one kind of stream. Importing a subclass must not import numba."""

    algorithm_version: ClassVar[int] = 1
    """Raised whenever the same settings and seed start to give other instances."""

    kind: str

    @abstractmethod
    def open(self, seed: int, instances: int | None) -> Stream:
        """A stream of at most `instances`. None reads a file whole; generators need a number."""

    def check(self) -> int | None:
        """Raise `InputError` if reading would fail. Return the length, or None if endless."""
        return None

    def identity(self) -> dict[str, Any]:
        """All that decides the instances besides seed and length, as JSON: content, not paths."""
        from rhosweep.data_gen.files.cache import source_hash

        files = {k: source_hash(v) for k, v in self if isinstance(v, Path) and v.is_file()}
        return self.model_dump(mode="json") | files | {"algorithm_version": self.algorithm_version}

    @classmethod
    def path_keys(cls, table: Mapping[str, Any]) -> list[str]:
        """The keys of `table` that hold a path, which starts at the sweep file's folder."""
        fields = cls.model_fields.items()
        return [key for key, field in fields if field.annotation in (Path, Path | None)]
