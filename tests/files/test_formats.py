"""Parquet, JSON Lines and xlsx give what the same table gives as CSV."""

import gzip
import io
import json
import random
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import rhosweep
from rhosweep.data_gen.files.formats import read_table
from rhosweep.data_gen.files.options import ReadOptions
from rhosweep.data_gen.files.settings import FileSettings
from rhosweep.errors import InputError
from tests.files.reading import read, refusal, rows_of

FRAME = pd.DataFrame(
    {
        "day": pd.to_datetime(
            ["2024-01-05", "2024-02-01 10:30", None, "2023-12-31"], format="mixed"
        ),
        "size": [0.1, np.nan, 3e20, -4],
        "zip": ["007", "10", "007", None],
        "user_id": [5, 6, 5, 7],
        "note": ["it was very good", "not good at all", None, 'a "fine" café, truly'],
        "label": [1, 0, 1, 0],
    }
)
WRITERS = {
    "parquet": lambda path: FRAME.set_axis([9, 3, 4, 1]).to_parquet(path),
    "jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True, date_format="iso"),
    "json": lambda path: FRAME.to_json(path, orient="records", date_format="iso"),
    "txt": lambda path: FRAME.to_json(path, orient="records", indent=2, date_format="iso"),
    "xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
}
WRITERS["jsonl.gz"] = WRITERS["jsonl"]


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in rows.items():
                sheet.write_row(number - 1, 0, row)
    return content.getvalue()


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_stream_of_the_csv_file(tmp_path, suffix):
    FRAME.to_csv(tmp_path / "a.csv", index=False)
    WRITERS[suffix](path := tmp_path / f"a.{suffix}")
    expected = read(tmp_path / "a.csv", text_columns=16)
    assert len(expected[0].features) == 20
    for name in (path, path.with_name("no suffix")):
        found = read(path := path.rename(name), text_columns=16)
        assert (found[0], found[2]) == (expected[0], expected[2])
        np.testing.assert_array_equal(found[1], expected[1])


@pytest.mark.parametrize("suffix", ["csv", "arff", "parquet"])
def test_a_generated_stream_comes_back(tmp_path, suffix):
    rhosweep.generate("SEA", tmp_path / "sea.arff", instances=300)
    rhosweep.generate("SEA", tmp_path / f"copy.{suffix}", instances=300)
    copy, original = read(tmp_path / f"copy.{suffix}"), read(tmp_path / "sea.arff")
    np.testing.assert_array_equal(copy[1], original[1])
    assert copy[2] == original[2]


def test_a_formats_own_numbers_do_not_follow_the_decimal_commas_of_its_texts(save):
    sheet = workbook(A={1: ["a", "b"], 2: [1.125, "1,5"]})
    assert rows_of(save(sheet, "a.xlsx"))[1] == [(1.125, 1.5)]
    assert rows_of(save('{"a": 1.125, "b": "1,5"}', "a.jsonl"))[1] == [(1.125, 1.5)]
    typed = workbook(A={1: ["a", "b"], 2: ["1.125", "1,5"]})
    assert rows_of(save(typed, "a.xlsx"))[1] == [(1125, 1.5)]


def test_parquet_keeps_its_own_types(tmp_path):
    columns = {
        "digits": ["1", "2"],
        "flag": [True, None],
        "day": [date(2024, 1, 2), None],
        "price": [Decimal("1.25"), None],
        "tags": [[1, 2], None],
        "user": [{"age": 3}, None],
        "nothing": [None, None],
    }
    pq.write_table(pa.table(columns), path := tmp_path / "a.parquet")
    found, rows = rows_of(path)
    assert found[5].name == "user.age"
    assert rows == [
        ("1", "true", datetime(2024, 1, 2), 1.25, "[1, 2]", 3, None),
        ("2", *[None] * 6),
    ]


def test_json_keys_may_be_nested_absent_or_late(save):
    lines = [{"a": 1, "u": None, "y": True}] * 30_000 + [
        {"u": {"n": "\ud83d"}, "z": 2.5, "y": False}
    ]
    columns, rows = rows_of(save("\n".join(map(json.dumps, lines)), "a.jsonl"))
    assert [column.name for column in columns] == ["a", "u.n", "z", "y"]
    assert rows[-2:] == [(1, None, None, "true"), (None, None, 2.5, "false")]


def test_short_json_lines_with_many_keys_come_in_small_batches(save, monkeypatch):
    monkeypatch.setattr("rhosweep.data_gen.files.table._BATCH_CELLS", 60_000)
    lines = [{"a": n} for n in range(60_000)] + [{f"k{n}": n} for n in range(99)]
    table = read_table(save("\n".join(map(json.dumps, lines)), "a.jsonl"), ReadOptions())
    batches = [(batch.cells.size, batch.cells[:, 0].copy()) for batch in table.batches()]
    assert max(size for size, _ in batches) <= 60_000
    assert np.concatenate([a for _, a in batches])[:60_000].tolist() == list(range(60_000))


@pytest.mark.parametrize("line", ['{"x": 1', "[1, 2]", "[" * 100_000, '{"x": 1,}' * 9])
def test_a_bad_json_line_is_named(save, line):
    path = save(gzip.compress(f'{{"x": 1, "y": 2}}\n\n{line}\n'.encode()), "a.jsonl.gz")
    assert refusal(path).startswith(", line 3: JSON needs an object for each row")


@pytest.mark.parametrize("indent", [None, 1])
def test_a_json_array_may_be_cut_into_blocks_anywhere_but_must_end(save, monkeypatch, indent):
    rows = [(n // 9, -np.inf, f'"]}}, é\n{n} 😀', bool(n % 2)) for n in range(20)]
    text = json.dumps([dict(zip("tabc", row, strict=True)) for row in rows], indent=indent)
    for block in range(1, 70):
        monkeypatch.setattr("rhosweep.data_gen.files.json_records.BLOCK_CHARACTERS", block)
        found = rows_of(save(text, "a.json"))[1]
        assert found == [(*row[:3], json.dumps(row[3])) for row in rows]
    assert read(save(text, "a.json"), order_by="t")[2] == [0, 1] * 10
    assert "not whole" in refusal(save(text[:-1], "a.json"))


@pytest.mark.parametrize("orient", ["columns", "split", "table"])
def test_json_that_is_not_a_row_an_object_is_refused(save, orient):
    text = FRAME.to_json(orient=orient, date_format="iso")
    assert "one object around all the data" in refusal(save(text, "a.json"))


def test_a_sheet_is_chosen_only_if_it_is_the_only_table(save):
    table = {1: ["x", "y"], 2: [1, "a"], 3: [2, "b"]}
    assert len(read(save(workbook(About={1: ["Read me"]}, Data=table), "a.xlsx"))[2]) == 2
    path = save(workbook(One=table, Two=table | {4: [3, "a"]}), "a.xlsx")
    assert "set `sheet` to one of 'One', 'Two'" in refusal(path)
    assert len(read(path, sheet="two")[2]) == 3
    assert "Choose from: One, Two" in refusal(path, sheet="Three")


def test_a_bad_cell_is_named_by_its_row_in_the_sheet(save):
    rows = {3: ["Title"], 5: ["x", "y"], **{n: [n, n % 2] for n in range(6, 20)}, 21: ["?!", 1]}
    assert refusal(save(workbook(A=rows), "a.xlsx")).startswith(", line 21, column 1 ('x')")


def test_an_empty_or_vast_sheet_is_refused(save, monkeypatch):
    assert "the file is empty" in refusal(save(workbook(A={}), "a.xlsx"))
    vast = workbook(A={1: ["x"], 1_048_576: [None] * 16_383 + [1]})
    assert "Cell limit exceeded" in refusal(save(vast, "a.xlsx"))
    monkeypatch.setattr("rhosweep.data_gen.files.spreadsheet.MOST_UNZIPPED_BYTES", 20_000)
    assert "unzipped, it is over" in refusal(save(workbook(A={1: ["x" * 20_000]}), "a.xlsx"))


@pytest.mark.parametrize("sound", [b"truly", b"index_columns"])
def test_parquet_with_broken_text_is_refused(save, sound):
    table, content = pa.table(FRAME), io.BytesIO()
    with pq.ParquetWriter(content, table.schema, compression="none", store_schema=False) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(table.schema.metadata)
    broken = content.getvalue().replace(sound, b"\xff" * len(sound))
    assert "not a readable Parquet" in refusal(save(broken, "a.parquet"))


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_a_damaged_binary_file_is_refused_or_read(tmp_path, save, suffix):
    WRITERS[suffix](path := tmp_path / f"a.{suffix}")
    sound, chance = path.read_bytes(), random.Random(1)
    assert "not a readable" in refusal(save(sound[: len(sound) // 2], path.name))
    for _ in range(40):
        at = chance.randrange(len(sound))
        damaged = save(sound[:at] + chance.randbytes(3) + sound[at + 3 :], path.name)
        try:
            assert FileSettings(path=damaged).check() <= len(FRAME)
        except InputError as error:
            assert str(error).startswith(str(damaged))
