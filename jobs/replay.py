"""A stream produced once and read many times, so that every λ sees the same instances."""

import io
import tempfile
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.stream import Chunk, Stream


class Replay:
    """Instances in temporary files that have no name, and so vanish however the process ends."""

    def __init__(self, stream: Stream) -> None:
        self.schema = stream.schema
        self.drifts = stream.drifts
        self.instances = 0
        self._stream = stream

    def __enter__(self) -> Self:
        self._features = tempfile.TemporaryFile(buffering=0)
        self._labels = tempfile.TemporaryFile(buffering=0)
        return self

    def __exit__(self, *_: object) -> None:
        self._features.close()
        self._labels.close()

    @property
    def bytes_per_instance(self) -> int:
        return 8 * len(self.schema.features) + 4

    def fill(self) -> Iterator[None]:
        """Produce the stream, pausing after each chunk."""
        for chunk in self._stream.chunks():
            try:
                np.ascontiguousarray(chunk.features, np.float64).tofile(self._features)
                np.ascontiguousarray(chunk.labels, np.int32).tofile(self._labels)
            except OSError as error:
                raise OSError(
                    f"the stream does not fit in {tempfile.gettempdir()} ({error}): "
                    "set TMPDIR to a larger disk"
                ) from error
            self.instances += len(chunk.labels)
            yield

    def read(self, start: int, rows: int) -> Chunk:
        """A private copy of at most `rows` instances from `start` on."""
        rows, width = min(rows, self.instances - start), len(self.schema.features)
        features = _read_into(np.empty((rows, width), np.float64), self._features, start)
        return Chunk(features, _read_into(np.empty(rows, np.int32), self._labels, start))


def _read_into(rows: NDArray[Any], file: io.FileIO, start: int) -> NDArray[Any]:
    # Not a memory map, whose page faults would be on the clock, and whose pages count as resident.
    file.seek(start * rows.strides[0])
    if file.readinto(rows.data) != rows.nbytes:
        raise OSError("the replayed stream is cut short")
    return rows
