"""A table as a stream: labels taken out, unlabelled rows left out, texts hashed."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.files.table import MOST_COLUMNS, Table, fault
from rhosweep.data_gen.files.target import class_names
from rhosweep.data_gen.schema import Feature, Schema
from rhosweep.data_gen.stream import MOST_INSTANCES, Chunk, Stream, chunk_rows


def features_of(table: Table, target: int, text_columns: int) -> tuple[Feature, ...]:
    """All columns but the target, each text replaced by its word counts."""
    features: list[Feature] = []
    for column in table.columns[:target] + table.columns[target + 1 :]:
        if column.kind == "text":
            features += (Feature(f"{column.name}#{i}") for i in range(text_columns))
        else:
            features.append(Feature(column.name, column.levels))
        if len(features) > MOST_COLUMNS:
            cause = f"more features than the limit of {MOST_COLUMNS:,}; lower `text_columns`"
            raise fault(table.path, cause)
    if not features:
        raise fault(table.path, "there is no column besides the target")
    return tuple(features)


class FileStream(Stream):
    """The labelled rows of a table. The file is open only from the first read to the last."""

    def __init__(
        self, table: Table, target: int, schema: Schema, text_columns: int, instances: int | None
    ) -> None:
        self.schema = schema
        self._left = MOST_INSTANCES if instances is None else instances
        self._chunks = _chunks(table, target, schema, text_columns)
        self._unread = Chunk(np.empty((0, len(schema.features))), np.empty(0, np.int32))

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


def _chunks(table: Table, target: int, schema: Schema, text_columns: int) -> Iterator[Chunk]:
    label_of = {name: label for label, name in enumerate(schema.classes)}
    texts = [i for i, column in enumerate(table.columns) if column.kind == "text" and i != target]
    widths = np.ones(len(table.columns), int)
    widths[texts], widths[target] = text_columns, 0
    offsets = np.cumsum(widths) - widths
    sources = np.repeat(np.arange(len(widths)), widths)
    step = chunk_rows(schema)
    for batch in table.batches():
        names, indices = class_names(table, target, batch)
        if not label_of.keys() >= set(names):
            raise fault(table.path, "the file changed while it was being read")
        labels = np.array([label_of[name] for name in names], np.int32)[indices]
        labelled = batch.cells[~np.isnan(batch.cells[:, target])]
        for first in range(0, len(labels), step):
            cells = labelled[first : first + step]
            features = cells.take(sources, axis=1)
            for column in texts:
                counts = _word_counts(cells[:, column], batch.texts, text_columns)
                features[:, offsets[column] : offsets[column] + text_columns] = counts
            yield Chunk(features, labels[first : first + step])


def _word_counts(cells: NDArray[np.float64], texts: list[str], width: int) -> NDArray[np.float64]:
    """Hashing needs no vocabulary, so a row's counts owe nothing to other rows."""
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(
        n_features=width, token_pattern=r"\w+", alternate_sign=False, norm=None
    )
    missing = np.isnan(cells)
    documents = [texts[index] for index in np.where(missing, 0, cells).astype(int)]
    counts: NDArray[np.float64] = hasher.transform(documents).toarray()
    counts[missing] = np.nan
    return counts
