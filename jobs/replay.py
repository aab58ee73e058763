"""A stream produced once and read many times, so that every λ sees the same instances."""

import tempfile
from collections.abc import Iterator
from typing import IO, Any, Self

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
        features = _copied(self._features, np.float64, start * width, rows * width)
        return Chunk(features.reshape(rows, width), _copied(self._labels, np.int32, start, rows))


def _copied(file: IO[bytes], kind: type, start: int, count: int) -> NDArray[Any]:
    # Mapping only this part keeps resident memory flat; copying it keeps page faults off the clock.
    return np.array(np.memmap(file, kind, "r", start * np.dtype(kind).itemsize, (count,)))
