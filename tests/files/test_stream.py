"""A file as a stream: its identity, its chunks and its memory."""

import gzip
import json
import tracemalloc

import numpy as np
import pytest

from rhosweep.data_gen.files.settings import FileSettings
from rhosweep.data_gen.stream import CHUNK_BYTES
from tests.files.reading import HEADER, declare

ROWS = HEADER + "1,n\n2,p\n"


def identity(path, **options):
    return json.dumps(FileSettings(path=path, **options).identity())


def test_identity_follows_content_and_target_not_path_or_spelling(save):
    first = identity(save(ROWS))
    assert identity(save(ROWS, "moved.arff")) == first
    assert identity(save(gzip.compress(ROWS.encode()), "data.arff.gz")) == first
    assert identity(save(ROWS), target="CLASS", text_columns=8) == first
    assert identity(save(ROWS), target="x") != first
    assert identity(save(ROWS.replace("2", "3"))) != first
    texts = save(ROWS.replace("numeric", "string"))
    assert identity(texts, text_columns=8) != identity(texts)


def test_an_edit_in_place_changes_the_identity(save):
    path = save(ROWS)
    before = identity(path)
    path.write_text(ROWS.replace("2", "3"))
    assert identity(path) != before


@pytest.mark.parametrize(("instances", "length"), [(None, 100_000), (10**6, 100_000), (70, 70)])
def test_reads_are_full_until_the_end_and_then_empty(save, instances, length):
    path = save(HEADER + "".join(f"{i},{'np'[i % 2]}\n" for i in range(100_000)))
    stream = FileSettings(path=path).open(7, instances)
    chunks = [stream.read(rows) for rows in (1, 0, 9, 10**6, 5)]
    assert [len(chunk.labels) for chunk in chunks] == [1, 0, 9, length - 10, 0]
    for features, labels in chunks:
        assert (features.dtype, labels.dtype) == (np.float64, np.int32)
        assert features.flags.c_contiguous and features.flags.writeable
    features, labels = map(np.concatenate, zip(*chunks, strict=True))
    np.testing.assert_array_equal(features[:, 0], np.arange(length))
    np.testing.assert_array_equal(labels, np.arange(length) % 2)


def test_sparse_rows_that_stand_for_300_megabytes_are_read_in_chunks(save):
    header = declare(*(f"x{i} real" for i in range(2000)), "class {n,p}")
    settings = FileSettings(path=save(header + "{5 1}\n{2000 p}\n" * 10_000))
    tracemalloc.start()
    try:
        assert settings.check() == 20_000
        assert sum(chunk.features.sum() for chunk in settings.open(1, None).chunks()) == 10_000
        assert tracemalloc.get_traced_memory()[1] < 12 * CHUNK_BYTES
    finally:
        tracemalloc.stop()
