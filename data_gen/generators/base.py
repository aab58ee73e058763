"""What all generators share. A generator is a schema and a function that fills arrays."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.schema import Schema
from rhosweep.data_gen.stream import MOST_INSTANCES, Chunk, Drift, Stream, StreamSettings
from rhosweep.errors import InputError

Features = NDArray[np.float64]
Labels = NDArray[np.int32]
Fill = Callable[[Features, Labels], None]
"""Overwrites every cell of its arguments with the next instances."""


class GeneratedStream(Stream):
    """The first `instances` that `fill` makes."""

    def __init__(
        self, schema: Schema, fill: Fill, instances: int, drifts: tuple[Drift, ...] = ()
    ) -> None:
        self.schema = schema
        self.drifts = drifts
        self._fill = fill
        self._left = instances

    def read(self, rows: int) -> Chunk:
        rows = min(rows, self._left)
        self._left -= rows
        chunk = Chunk(np.empty((rows, len(self.schema.features))), np.empty(rows, np.int32))
        self._fill(*chunk)
        return chunk


class GeneratorSettings(StreamSettings):
    """The parameters of an endless stream, which can also be one concept of a drift."""

    @abstractmethod
    def stream_schema(self) -> Schema:
        """The columns and classes, known without compiling anything."""

    @abstractmethod
    def start(self, seed: int) -> Fill:
        """A generator at its first instance. Kernels are loaded here, never while filling."""

    def open(self, seed: int, instances: int | None) -> Stream:
        length = required_length(instances)
        return GeneratedStream(self.stream_schema(), self.start(seed), length)


def required_length(instances: int | None) -> int:
    """`instances`, which an endless stream cannot do without."""
    if instances is None:
        raise InputError("a generated stream has no end: set instances")
    if not 0 <= instances <= MOST_INSTANCES:
        raise InputError(f"instances should be from 0 to {MOST_INSTANCES:,}, not {instances}")
    return instances
