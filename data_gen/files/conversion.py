"""A table into the HDF5 file that workers read.

| Dataset | Content |
|---|---|
| `description` | `Description`, as JSON |
| `labels` | An index into the classes for each row |
| `numbers` | Rows × the columns that are numbers, dates or declared levels |
| `3/codes` | For the nominal column 3, an index into its levels, or -1 |
| `3/levels`, `3/offsets` | Its levels as UTF-8, end to end, and where each starts |
| `4/lengths`, `4/words` | For the text column 4, each row's word count or -1, and the hashes |
"""

import hashlib
import json
from collections.abc import Iterator
from typing import IO, Any

import h5py
import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from rhosweep.data_gen.files.description import Description, Stored
from rhosweep.data_gen.files.levels import MISSING_CODE, MOST_LEVELS, Coder, merge_spellings
from rhosweep.data_gen.files.table import (
    LEAST_ROWS_TO_JUDGE,
    MOST_COLUMNS,
    Column,
    Table,
    fault,
    quoted,
)
from rhosweep.data_gen.files.target import Target, TargetFault
from rhosweep.data_gen.files.words import hash_words
from rhosweep.data_gen.stream import CHUNK_BYTES, MOST_INSTANCES

_HDF5_CHUNK_BYTES = 2**16
_MOST_JOINED_FILES = 4


def convert(table: Table, text_columns: int, file: IO[bytes]) -> Description:
    """Write `table`, whose last column is the target. Rows with no label are left out."""
    features, target = table.columns[:-1], Target(table)
    if not features:
        raise TargetFault(*fault(table.path, "there is no column besides the target").args)
    if sum(text_columns if c.kind == "text" else 1 for c in features) > MOST_COLUMNS:
        cause = f"more features than the limit of {MOST_COLUMNS:,}; lower `text_columns`"
        raise fault(table.path, cause)
    with h5py.File(file, "w", rdcc_nbytes=2 * _HDF5_CHUNK_BYTES) as cache:
        rows, coders = _write_rows(table, target, text_columns, cache)
        labelled = len(cache["labels"])
        if not rows:
            raise fault(table.path, "the file has no rows of data")
        classes, labels = target.classes(labelled)
        _recode(cache["labels"], labels)
        notes = [*table.notes, *target.notes]
        # Among so many, the other features are seldom drawn: think of a column of people's names.
        notes += (
            f"reading {quoted(column.name)} as text, which makes {text_columns:,} features"
            for column in features
            if column.kind == "text" and column.guessed and len(features) > 1
        )
        if rows > labelled:
            notes.append(f"leaving out the rows with no label, {rows - labelled:,} of {rows:,}")
        stored = [
            Stored(index, column.name, column.kind, column.levels, column.is_spelt)
            for index, column in enumerate(features)
            if index not in coders or _write_levels(cache[str(index)], column, coders[index], notes)
        ]
        if not stored:
            cause = "no column is left besides the target: the others differ in every row"
            raise fault(table.path, f"{cause}; name one in `text` or `nominal`")
        counts, changes = _count_labels(cache["labels"], len(classes))
        description = Description(
            rows=labelled,
            columns=tuple(stored),
            text_columns=text_columns,
            target=table.columns[-1].name,
            classes=classes,
            class_counts=tuple(counts.tolist()),
            sorted_by_class=_is_sorted(counts, changes),
            notes=tuple(notes),
            digest=_digest(cache, [stored, classes]),
        )
        cache["description"] = json.dumps(description)
    return description


def _write_rows(
    table: Table, target: Target, text_columns: int, cache: h5py.File
) -> tuple[int, dict[int, Coder]]:
    features = table.columns[:-1]
    plain = [index for index, column in enumerate(features) if not column.is_spelt]
    spelt = [index for index, column in enumerate(features) if column.is_spelt]
    coders = {i: Coder(pa.large_string()) for i in spelt if features[i].kind == "nominal"}
    texts = [index for index in spelt if index not in coders]
    kinds: dict[str, DTypeLike] = {f"{index}/codes": np.int32 for index in coders}
    kinds["labels"] = np.int32
    for index in texts:
        kinds |= {f"{index}/lengths": np.int32, f"{index}/words": np.uint16}
    datasets = {name: _growing(cache, name, kind) for name, kind in kinds.items()}
    numbers = _growing(cache, "numbers", np.float64, len(plain)) if plain else None
    rows = 0
    for batch in table.batches():
        if (rows := rows + len(batch.lines)) > MOST_INSTANCES:
            raise fault(table.path, f"more rows than the limit of {MOST_INSTANCES:,}")
        batch = batch.where(~batch.missing(len(features)))
        if not len(batch.lines):
            continue
        _append(datasets["labels"], target.codes(batch))
        if plain:
            _append(numbers, batch.cells.take(plain, axis=1))
        for index, coder in coders.items():
            _append(datasets[f"{index}/codes"], coder.add(batch.words[index]))
            if len(coder.levels) > MOST_LEVELS:
                cause = f"more levels than the limit of {MOST_LEVELS:,}; name it in `drop`"
                raise table.fault(features[index], cause)
        for index in texts:
            lengths, words = hash_words(batch.words[index], text_columns)
            _append(datasets[f"{index}/lengths"], lengths)
            _append(datasets[f"{index}/words"], words)
    for index, coder in coders.items():
        _append(datasets[f"{index}/codes"], coder.finish())
    return rows, coders


def _write_levels(group: h5py.Group, column: Column, coder: Coder, notes: list[str]) -> bool:
    """False for a column of row ids: nothing learnt from one row's id applies to another row."""
    levels = coder.levels
    if column.guessed and len(levels) == len(group["codes"]) >= LEAST_ROWS_TO_JUDGE:
        notes.append(f"leaving out {quoted(column.name)}, which differs in every row")
        return False
    if column.remark:
        notes.append(f"reading {quoted(column.name)} as nominal ({column.remark})")
    if merged := merge_spellings(levels, column, notes):
        levels = merged[0]
        _recode(group["codes"], merged[1])
    _, offsets, content = levels.buffers()
    group["offsets"] = ends = np.frombuffer(offsets, np.int64, len(levels) + 1)
    group["levels"] = np.frombuffer(content or b"", np.uint8, ends[-1])
    return True


def _growing(cache: h5py.File, name: str, kind: DTypeLike, *width: int) -> h5py.Dataset:
    rows = max(1, _HDF5_CHUNK_BYTES // (np.dtype(kind).itemsize * max(width, default=1)))
    shapes = {"shape": (0, *width), "maxshape": (None, *width), "chunks": (rows, *width)}
    return cache.create_dataset(name, dtype=kind, compression="lzf", fletcher32=True, **shapes)


def _append(dataset: h5py.Dataset, values: NDArray[Any]) -> None:
    if len(values):
        dataset.resize(len(dataset) + len(values), axis=0)
        dataset[-len(values) :] = values


def _parts(dataset: h5py.Dataset) -> Iterator[slice]:
    step = max(1, CHUNK_BYTES * len(dataset) // max(1, dataset.nbytes))
    return (slice(start, start + step) for start in range(0, len(dataset), step))


def _recode(dataset: h5py.Dataset, new_codes: NDArray[np.int32]) -> None:
    for part in _parts(dataset):
        dataset[part] = np.append(new_codes, MISSING_CODE)[dataset[part]]


def _count_labels(labels: h5py.Dataset, classes: int) -> tuple[NDArray[np.int64], int]:
    """The rows of each class, and how often a label differs from the one before."""
    counts, changes, last = np.zeros(classes, np.int64), 0, labels[0]
    for part in _parts(labels):
        values = labels[part]
        counts += np.bincount(values, minlength=classes)
        changes, last = changes + int(np.count_nonzero(np.diff(values, prepend=last))), values[-1]
    return counts, changes


def _is_sorted(counts: NDArray[np.int64], changes: int) -> bool:
    """As a whole, or as a few sorted files, such as a training and a test set, end to end."""
    rows, classes = counts.sum(), np.count_nonzero(counts)
    by_chance = rows * (1 - np.square(counts / rows).sum())
    in_parts = changes < min(_MOST_JOINED_FILES * classes, by_chance / 10)
    return bool(rows >= LEAST_ROWS_TO_JUDGE and (changes < classes or in_parts))


def _digest(cache: h5py.File, meaning: object) -> str:
    digest = hashlib.sha256(json.dumps(meaning).encode())

    def add(_: str, item: h5py.Dataset | h5py.Group) -> None:
        if isinstance(item, h5py.Dataset):
            for part in _parts(item):
                digest.update(item[part])

    cache.visititems(add)
    return digest.hexdigest()
