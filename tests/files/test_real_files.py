"""Published ARFF files, against their known sizes and against scipy's reader."""

import gzip
import io
import re

import numpy as np
import pytest
from scipy.io.arff import loadarff

from rhosweep.data_gen.files.settings import FileSettings
from rhosweep.data_gen.files.source import read_table
from tests.files.reading import read, refusal

ELECTRICITY = "electricity/elecNormNew.arff.gz"
SHAPES = {
    ELECTRICITY: (45_312, 9),
    "spambase/spambase.arff": (4_601, 58),
    "airlines/airlines_2007.arff.gz": (50_482, 14),
    "arff-samples/airline.arff": (144, 2),
    "arff-samples/appleStocks2011.arff": (153, 7),
    "arff-samples/cpu.with.vendor.arff": (209, 8),
    "arff-samples/credit-g.arff": (1_000, 21),
    "arff-samples/hypothyroid.arff": (3_772, 30),
    "arff-samples/iris.arff": (150, 5),
    "arff-samples/medical.arff": (978, 1_494),
    "arff-samples/ReutersCorn-test.arff": (604, 2),
    "arff-samples/vote.arff": (435, 17),
    "arff-samples/weather.numeric.arff": (14, 5),
}
NO_CLASSES = [name for name in SHAPES if re.search("airline|apple|cpu", name)]
# scipy reads neither sparse rows nor strings.
READ_BY_SCIPY = [name for name in SHAPES if not re.search("medical|Reuters", name)]


def cells_of(path):
    table = read_table(FileSettings(path=path))
    return table.columns, np.concatenate([batch.cells for batch in table.batches()])


@pytest.mark.parametrize("name", SHAPES)
def test_every_row_is_read(real_data, name):
    path = real_data / name
    assert cells_of(path)[1].shape == SHAPES[name]
    if name in NO_CLASSES:
        assert re.search("the target (is continuous|holds dates)", refusal(path))
    else:
        assert len(read(path)[2]) == SHAPES[name][0]


def test_electricity_has_its_published_classes(real_data):
    schema, _, labels = read(real_data / ELECTRICITY)
    assert dict(zip(schema.classes, np.bincount(labels), strict=True)) == {
        "UP": 19_237,
        "DOWN": 26_075,
    }


def test_sparse_rows_equal_a_plain_reading(real_data):
    path = real_data / "arff-samples/medical.arff"
    columns, cells = cells_of(path)
    assert {column.levels for column in columns} == {("0", "1")}
    expected = np.zeros(cells.shape)
    for row, line in enumerate(re.findall("^{(.*)}", path.read_text(), re.MULTILINE)):
        for index, value in map(str.split, line.split(",")):
            expected[row, int(index)] = int(value)
    np.testing.assert_array_equal(cells, expected)


@pytest.mark.parametrize("name", READ_BY_SCIPY)
def test_every_cell_equals_scipys(real_data, name):
    path = real_data / name
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    theirs, meta = loadarff(io.StringIO(content.decode(), newline=None))
    columns, cells = cells_of(path)
    assert [column.name for column in columns] == meta.names()
    for column, ours in zip(columns, cells.T, strict=True):
        expected = theirs[column.name]
        if column.levels:
            ours = np.array([*column.levels, "?"])[np.nan_to_num(ours, nan=-1).astype(int)]
            expected = expected.astype(str)
        elif column.kind == "date":
            expected = expected.astype("datetime64[ms]").astype(float)
        np.testing.assert_array_equal(ours, expected, err_msg=column.name)
