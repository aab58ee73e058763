"""Shorthands shared by the tests of data files."""

import numpy as np
import pytest

from rhosweep.data_gen.files.columns import named_batches
from rhosweep.data_gen.files.formats import read_table
from rhosweep.data_gen.files.options import ReadOptions
from rhosweep.data_gen.files.settings import FileSettings
from rhosweep.errors import InputError

HEADER = "@relation r\n@attribute x numeric\n@attribute class {n,p}\n@data\n"


def declare(*attributes):
    return "@relation r\n" + "".join(f"@attribute {a}\n" for a in attributes) + "@data\n"


def read(path, **options):
    """The schema, features and labels of a file that passes its check."""
    settings = FileSettings(path=path, **options)
    rows = settings.check()
    stream = settings.open(1, None)
    features, labels = stream.read(rows + 1)
    assert len(labels) == rows
    return stream.schema, features, labels.tolist()


def rows_of(path, **options):
    """The columns of a file, and each row as Python values."""
    table = read_table(path, ReadOptions(**options))
    batches = named_batches(table, {str(i): column for i, column in enumerate(table.columns)})
    return table.columns, [tuple(row.values()) for batch in batches for row in batch.to_pylist()]


def assert_rows(path, features, labels, **options):
    _, found_features, found_labels = read(path, **options)
    np.testing.assert_array_equal(found_features, np.array(features, float), strict=True)
    assert found_labels == labels


def refusal(path, **options):
    """The one-line message of a failed check, after the file's name."""
    with pytest.raises(InputError) as caught:
        FileSettings(path=path, **options).check()
    message = str(caught.value)
    assert message.startswith(str(path))
    assert "\n" not in message
    return message.removeprefix(str(path))


def assert_refused_or_whole(save, name, content, edits):
    """Each edit is a start, a number of characters to remove, and a text to insert."""
    for start, removed, inserted in edits:
        content = content[:start] + inserted + content[start + removed :]
    file = FileSettings(path=save(content, name), text_columns=4)
    try:
        rows = file.check()
    except InputError as error:
        assert str(error).startswith(str(file.path))
    else:
        assert len(file.open(1, None).read(100).labels) == rows
