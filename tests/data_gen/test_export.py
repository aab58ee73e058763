"""Written files are read back by other people's parsers."""

import csv
import gzip

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from scipy.io import arff

from rhosweep.data_gen import stream as stream_module
from rhosweep.data_gen.export import write_stream
from rhosweep.data_gen.generators.base import GeneratedStream
from rhosweep.data_gen.schema import Feature, Schema
from rhosweep.errors import InputError
from tests.data_gen.building import rows_of, stream_of

SUFFIXES = [".arff", ".arff.gz", ".csv", ".CSV.GZ", ".parquet"]
TEXTS = ("=1+1", "'=1+1", "@x", "-1", "<script>", "a_b%", "$(id)", 'λ, "b"\n{c}\\', "?")


def read_back(path):
    name = path.name.lower()
    if ".csv" in name:
        return pd.read_csv(path, dtype=str)
    if ".arff" in name:
        with (gzip.open if name.endswith(".gz") else open)(path, "rt") as file:
            records = arff.loadarff(file)[0]
        return pd.DataFrame(records).map(lambda c: c.decode() if isinstance(c, bytes) else c)
    return pd.read_parquet(path)


def one_chunk(schema, rows):
    def fill(features, labels):
        given = np.array(rows, float)[: len(labels)]
        features[:], labels[:] = given[:, :-1], given[:, -1]

    return GeneratedStream(schema, fill, len(rows))


def awkward_stream():
    """Row i has text i as its level and as its class."""
    schema = Schema((Feature("=A1", TEXTS),), TEXTS, "my class")
    return one_chunk(schema, [[index, index] for index in range(len(TEXTS))])


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_bit_comes_back_across_chunks(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(stream_module, "CHUNK_BYTES", 5_000)
    stream, path = stream_of("AGR", 500), tmp_path / f"agr{suffix}"
    assert write_stream(stream, path) == 500
    table = read_back(path)
    columns = [*stream.schema.features, Feature("class", stream.schema.classes)]
    assert list(table) == [column.name for column in columns]
    for column, values in zip(columns, rows_of("AGR", 500).T, strict=True):
        decode = column.levels.index if column.levels else float
        assert list(map(decode, table[column.name])) == values.tolist()
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_missing_values_stay_missing(tmp_path, suffix):
    schema = Schema((Feature("size"), Feature("colour", ("red", "blue"))), ("no", "yes"))
    path = tmp_path / f"gaps{suffix}"
    write_stream(one_chunk(schema, [[np.nan, 1, 0], [2.5, np.nan, 1]]), path)
    table = read_back(path)
    missing = table.isna() | table.isin(["?"])
    assert missing.to_numpy().tolist() == [[True, False, False], [False, True, False]]


def test_csv_text_is_no_formula_and_otherwise_unchanged(tmp_path):
    write_stream(awkward_stream(), tmp_path / "texts.csv")
    with (tmp_path / "texts.csv").open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=A1", "my class"]
    assert rows == [[text, text] for text in ("'=1+1", "''=1+1", "'@x", *TEXTS[3:])]


def test_parquet_text_is_unchanged(tmp_path):
    write_stream(awkward_stream(), tmp_path / "texts.parquet")
    columns = pq.read_table(tmp_path / "texts.parquet").to_pydict()
    assert columns == {"=A1": list(TEXTS), "my class": list(TEXTS)}


def test_arff_text_is_unchanged_for_our_reader(tmp_path):
    path = tmp_path / "it's 100%.arff"
    write_stream(awkward_stream(), path)
    assert stream_of(str(path), None).schema == awkward_stream().schema
    assert rows_of(str(path), 99).tolist() == [[index, index] for index in range(len(TEXTS))]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("out.xlsx", "end it in .arff"), ("absent/out.csv", "cannot write"), ("dir.csv", "a folder")],
)
def test_a_bad_path_is_refused(tmp_path, name, cause):
    (tmp_path / "dir.csv").mkdir()
    with pytest.raises(InputError, match=cause):
        write_stream(stream_of("SEA", 5), tmp_path / name)
    assert [path.name for path in tmp_path.rglob("*")] == ["dir.csv"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_interrupted_write_leaves_the_old_file(tmp_path, suffix):
    def interrupt(features, labels):
        raise KeyboardInterrupt

    path = tmp_path / f"out{suffix}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_stream(GeneratedStream(stream_of("SEA", 5).schema, interrupt, 5), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
