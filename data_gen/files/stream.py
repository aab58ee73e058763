"""A converted file as a stream, read a chunk at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import h5py
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rhosweep.data_gen.files.cache import opened
from rhosweep.data_gen.files.description import Description
from rhosweep.data_gen.files.levels import MISSING_CODE, as_sequence
from rhosweep.data_gen.files.ordering import Keyed, sorted_by_key
from rhosweep.data_gen.files.table import Batch, batch_rows
from rhosweep.data_gen.files.words import WordFeatures
from rhosweep.data_gen.schema import Feature, Schema
from rhosweep.data_gen.seeds import part_seed
from rhosweep.data_gen.stream import CHUNK_BYTES, MOST_INSTANCES, Chunk, Stream, chunk_rows

_MOST_TEXTS_A_BATCH = 8192


class FileStream(Stream):
    """The file is open only from the first read to the last."""

    def __init__(
        self,
        path: Path,
        description: Description,
        instances: int | None,
        shuffle_seed: int | None,
        tf_idf: bool,
    ) -> None:
        with opened(path) as cache:
            levels = {
                index: _levels(cache[str(column.key)])
                for index, column in enumerate(description.columns)
                if column.is_spelt and column.kind == "nominal"
            }
        batches = _batches(path, description)
        if shuffle_seed is not None:
            batches, levels = _shuffled(path, description, levels, shuffle_seed)
        self.schema = _schema(description, levels)
        self._left = MOST_INSTANCES if instances is None else instances
        self._chunks = _chunks(batches, description, chunk_rows(self.schema), tf_idf)
        self._unread = Chunk(np.empty((0, len(self.schema.features))), np.empty(0, np.int32))

    def read(self, rows: int) -> Chunk:
        wanted = min(rows, self._left)
        parts = []
        while True:
            features, labels = self._unread
            parts.append(Chunk(features[:wanted], labels[:wanted]))
            self._unread = Chunk(features[wanted:], labels[wanted:])
            wanted -= len(parts[-1].labels)
            if not wanted or (following := next(self._chunks, None)) is None:
                break
            self._unread = following
        features, labels = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        self._left -= len(labels)
        if not self._left:
            self._chunks = iter(())
        return Chunk(np.ascontiguousarray(features), labels)


def _schema(description: Description, levels: dict[int, pa.Array]) -> Schema:
    features: list[Feature] = []
    for index, column in enumerate(description.columns):
        if column.kind == "text":
            names = (f"{column.name}#{i}" for i in range(description.text_columns))
            features += (Feature(name, counts_words=True) for name in names)
        else:
            own = as_sequence(levels[index]) if index in levels else column.declared_levels
            features.append(Feature(column.name, own or None))
    return Schema(tuple(features), description.classes, description.target)


def _levels(group: h5py.Group) -> pa.Array:
    offsets, content = group["offsets"][:], group["levels"][:]
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(content)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def _batches(path: Path, description: Description) -> Iterator[Batch]:
    """The stored rows, with the label last, and with a list of hashed words for each text."""
    columns = description.columns
    plain = [index for index, column in enumerate(columns) if not column.is_spelt]
    step = max(1, CHUNK_BYTES // (8 * (len(columns) + 1)))
    step = max(step, batch_rows(len(columns))) if len(plain) < len(columns) else step
    if any(column.kind == "text" for column in columns):
        step = min(step, _MOST_TEXTS_A_BATCH)
    words_read: dict[int, int] = defaultdict(int)
    with opened(path) as cache:
        groups = {i: dict(cache[str(c.key)]) for i, c in enumerate(columns) if c.is_spelt}
        for start in range(0, description.rows, step):
            part = slice(start, start + step)
            labels = cache["labels"][part]
            cells = np.zeros((len(labels), len(columns) + 1))
            batch = Batch(cells, {}, np.arange(len(labels)) + start)
            cells[:, -1] = labels
            if plain:
                cells[:, plain] = cache["numbers"][part]
            for index, group in groups.items():
                if "codes" in group:
                    codes = group["codes"][part]
                    cells[:, index] = np.where(codes == MISSING_CODE, np.nan, codes)
                    continue
                lengths = group["lengths"][part]
                offsets = np.r_[0, np.cumsum(lengths.clip(0))]
                words = group["words"][words_read[index] : words_read[index] + offsets[-1]]
                words_read[index] += len(words)
                missing = pa.array(lengths < 0)
                batch.words[index] = pa.ListArray.from_arrays(offsets, words, mask=missing)
            yield batch


def _shuffled(
    path: Path, description: Description, levels: dict[int, pa.Array], seed: int
) -> tuple[Iterator[Batch], dict[int, pa.Array]]:
    """The rows in this seed's order, and the levels in the order in which they then appear.

    The codes of the file's order would tell where a row stood, and in a sorted file its class.
    """

    def keyed() -> Iterator[Keyed]:
        # numpy promises that this, unlike a Generator's methods, stays the same in all versions.
        bits = np.random.PCG64(part_seed(seed, "shuffle"))
        for batch in _batches(path, description):
            yield (bits.random_raw(len(batch.lines)) >> 11).astype(np.float64), batch

    first_keys = {index: np.full(len(own), np.inf) for index, own in levels.items()}
    for keys, batch in keyed() if levels else ():
        for index, firsts in first_keys.items():
            present = ~batch.missing(index)
            np.minimum.at(firsts, batch.cells[present, index].astype(np.intp), keys[present])
    orders = {index: np.argsort(firsts, kind="stable") for index, firsts in first_keys.items()}
    new_codes = {index: np.argsort(order) for index, order in orders.items()}

    def recoded() -> Iterator[Batch]:
        for batch in sorted_by_key(keyed()):
            for index, codes in new_codes.items():
                present = ~batch.missing(index)
                batch.cells[present, index] = codes[batch.cells[present, index].astype(np.intp)]
            yield batch

    return recoded(), {index: levels[index].take(order) for index, order in orders.items()}


def _chunks(
    batches: Iterator[Batch], description: Description, step: int, tf_idf: bool
) -> Iterator[Chunk]:
    width, columns = description.text_columns, description.columns
    texts = {i: WordFeatures(width, tf_idf) for i, c in enumerate(columns) if c.kind == "text"}
    widths: Sequence[int] = [width if index in texts else 1 for index in range(len(columns))]
    starts = np.cumsum(widths) - widths
    sources = np.repeat(np.arange(len(columns)), widths)
    for batch in batches:
        for first in range(0, len(batch.lines), step):
            part = slice(first, first + step)
            features: NDArray[np.float64] = batch.cells[part].take(sources, axis=1)
            for index, text in texts.items():
                features[:, starts[index] :][:, :width] = text.of(batch.words[index][part])
            yield Chunk(features, batch.cells[part, -1].astype(np.int32))
