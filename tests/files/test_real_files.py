"""Published files, against their known sizes and against the readers of scipy and pandas."""

import csv
import gzip
import io
import re

import numpy as np
import pandas as pd
import pytest
from scipy.io.arff import loadarff

import rhosweep
from rhosweep.data_gen.files.formats import read_table
from rhosweep.data_gen.files.options import ReadOptions
from tests.files.reading import read, refusal, rows_of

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
    table = read_table(path, ReadOptions())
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


HEADERLESS = {"header": None}
UNQUOTED = {"quoting": csv.QUOTE_NONE}
SENTENCES = {"sep": "\t", **HEADERLESS, **UNQUOTED}
TABLES = {
    "adult/adult.data.gz": (32_561, {"skipinitialspace": True, **HEADERLESS}),
    "adult/adult.test.gz": (16_281, {"skipinitialspace": True, **HEADERLESS}),
    "spambase/spambase.data": (4_601, HEADERLESS),
    "covertype/train.csv.gz": (15_120, {}),
    "airlines/Airlines.csv": (5_999, {}),
    "aaii/aaii_sentiment.csv": (1_095, {}),
    "amazon-ratings/ratings_Electronics.csv.gz": (50_698, {}),
    **{
        f"sentiment-sentences/{name}_labelled.txt": (1_000, SENTENCES)
        for name in ("amazon_cells", "imdb", "yelp")
    },
    **{
        f"multi-domain-sentiment/{name}.csv.gz": (2_000, {})
        for name in ("books", "dvd", "electronics", "kitchen")
    },
    "imdb/imdb_train_sample.csv.gz": (5_000, {}),
    "tweets/trump.csv.gz": (7_066, UNQUOTED),
    "tweets/governors_2020-10.xlsx": (660, None),
    "arabic-reviews/RES1.csv.gz": (8_364, {}),
    "arabic-lexicons/ALL_lex.csv": (1_912, {}),
    "arabic-lexicons/HTL_lex.csv": (217, {}),
    "arabic-lexicons/LABR_lex.csv": (873, {}),
}


@pytest.mark.parametrize("name", TABLES)
def test_inspect_counts_the_published_rows(real_data, name):
    found = rhosweep.inspect(real_data / name)
    assert found.rows == TABLES[name][0]
    assert found.instances == found.rows or found.needs_target


@pytest.mark.parametrize("name", [name for name in TABLES if TABLES[name][1] is not None])
def test_every_cell_equals_that_of_pandas_when_it_is_told_the_dialect(real_data, name):
    missing = {"keep_default_na": False, "na_values": ["?", ""]}
    theirs = pd.read_csv(real_data / name, dtype=str, **missing, **TABLES[name][1])
    columns, rows = rows_of(real_data / name)
    for column, ours, key in zip(columns, zip(*rows, strict=True), theirs, strict=True):
        if column.kind == "numeric":
            np.testing.assert_array_equal(np.array(ours, float), theirs[key].to_numpy(float))
        elif column.kind == "date":
            assert list(ours) == pd.to_datetime(theirs[key]).tolist()
        else:
            # Even a file that does not quote loses the quotes around a whole cell.
            plain = re.compile(r'^[\s"]+|[\s"]+$|\r')
            expected = [plain.sub("", cell) for cell in theirs[key].fillna("")]
            assert [plain.sub("", cell or "") for cell in ours] == expected


def test_spambase_is_one_stream_in_both_formats_and_is_said_to_be_sorted(real_data, caplog):
    _, features, labels = read(real_data / "spambase/spambase.data")
    assert "sorted by class" in caplog.text
    _, arff_features, arff_labels = read(real_data / "spambase/spambase.arff")
    np.testing.assert_array_equal(features, arff_features)
    assert labels == arff_labels and sum(labels) == 1_813


def test_amazon_ratings_are_put_in_time_order(real_data):
    path = real_data / "amazon-ratings/ratings_Electronics.csv.gz"
    schema, features, labels = read(path, order_by="timestamp")
    expected = pd.read_csv(path, dtype={"ItemId": str}).sort_values("timestamp", kind="stable")
    items = schema.features[1].levels
    assert [items[int(code)] for code in features[:, 1]] == expected["ItemId"].tolist()
    assert labels == (expected["rating"] - 1).tolist()
