"""The types of columns that declare none, and the options that overrule them."""

from datetime import datetime

import numpy as np
import pytest

from rhosweep.data_gen.schema import Feature
from tests.files.reading import assert_rows, declare, read, refusal, rows_of


@pytest.fixture
def column(save):
    """A file with these values in its first column."""

    def write(values, name="x", separator=";"):
        rows = [(name, "y"), *((value, "np"[i % 2]) for i, value in enumerate(values))]
        return save("".join(f"{value}{separator}{label}\n" for value, label in rows), "a.csv")

    return write


def test_a_late_fraction_is_read_and_a_late_word_is_named(column):
    whole = [i % 97 for i in range(50_000)]
    assert read(column([*whole, "1.5"]))[1][:, 0].tolist() == [*whole, 1.5]
    path = column([*whole, "abc"])
    assert refusal(path).startswith(", line 50002, column 1 ('x'): 'abc' is not a number")
    schema, features, _ = read(path, nominal="x")
    assert (len(features), schema.features[0].levels[-1]) == (50_001, "abc")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", ["007", "7", "10"]),
        ("x", ["1292287207533936645", "1292287207533936646"]),
        ("x", ["2", "3", "4", "5more"]),
        ("x", ["2.5", "unknown", "refused"]),
        *((name, ["12", "5"]) for name in ("id", "user_id", "ItemId", "Shop ID")),
    ],
)
def test_codes_stay_nominal_and_that_is_said(column, caplog, name, values):
    assert read(column(values * 3, name))[0].features == (Feature(name, tuple(values)),)
    assert f"reading {name!r} as nominal" in caplog.text


def test_numeric_overrules_codes(column):
    assert_rows(column(["08", "10"], "id"), [[8], [10]], [0, 1], numeric="id")
    assert read(column(["8", "10"], "paid"))[0].features == (Feature("paid"),)


@pytest.mark.parametrize("form", ["{}", "{}.0", "u{}"])
def test_an_id_that_differs_in_every_row_is_left_out_unless_named(save, caplog, form):
    rows = "".join(f"{form.format(i)},{i % 3},{'np'[i % 2]}\n" for i in range(30))
    path = save("id,x,y\n" + rows, "a.csv")
    assert read(path)[0].features == (Feature("x"),)
    assert "leaving out 'id'" in caplog.text
    assert len(read(path, nominal="id")[0].features[0].levels) == 30
    assert "the others differ in every row" in refusal(path, drop="x")


def test_levels_merge_only_where_their_spelling_cannot_matter(column, caplog):
    def levels(values, **options):
        return read(column(values * 2), **options)[0].features[0].levels

    assert levels(["Yes", "no", "YES", "no."]) == ("Yes", "no")
    assert levels(["Yes", "YES"], nominal="x") == ("Yes", "YES")
    assert levels(["Aa", "aa", "AA", "AA."]) == ("Aa", "aa", "AA")
    assert levels(["AaBb", "aabb"]) == ("AaBb", "aabb")
    assert levels(["DL", "M", "dl", "m"]) == ("DL", "M", "m")
    assert "merging values of 'x' such as 'DL' and 'dl'" in caplog.text
    assert "keeping values of 'x' such as 'M' and 'm' apart" in caplog.text


@pytest.mark.parametrize("options", [{}, {"nominal": "x"}])
@pytest.mark.parametrize("others", [0, 2_000])
def test_a_level_is_one_however_its_accents_and_spaces_are_stored(column, others, options):
    values = ["a\xa0cafe\u0301", "a caf\u00e9", *(f"u{n}" for n in range(others))]
    schema, features, _ = read(column(values * 2), **options)
    assert (schema.features[0].levels[0], len(schema.features[0].levels)) == ("a café", others + 1)
    assert features[:2, 0].tolist() == [0, 0]


def test_classes_merge_likewise(save):
    assert_rows(save("x,y\n1,>50K\n2,<=50K\n3,>50k.\n", "a.csv"), [[1], [2], [3]], [1, 0, 1])


def test_an_ambiguous_number_follows_the_other_columns_or_is_refused(column, save):
    path = column(["1.234", "5.678"])
    assert "line 2, column 1 ('x'): '1.234' can be read in two ways; set `decimal`" in refusal(path)
    assert_rows(path, [[1234], [5678]], [0, 1], decimal=",")
    assert_rows(path, [[1.234], [5.678]], [0, 1], decimal=".")
    assert_rows(column(["1.234", "5.678"], separator=","), [[1.234], [5.678]], [0, 1])
    assert_rows(save("x;z;y\n1.234;0,5;n\n2;1;p\n", "a.csv"), [[1234, 0.5], [2, 1]], [0, 1])


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%d-%b-%y", "%B %d, %Y"],
)
def test_dates_are_read_in_any_usual_form(column, form):
    dates = [datetime(2024, 5, 3), datetime(2023, 1, 25)]
    assert [row[0] for row in rows_of(column(d.strftime(form) for d in dates))[1]] == dates


def test_an_iso_date_may_end_in_utc(column):
    assert rows_of(column(["2024-01-02 10:00:00 UTC"]))[1][0][0] == datetime(2024, 1, 2, 10)


def test_twitters_dates_are_read(column):
    path = column(["Mon Apr 06 22:19:45 +0100 2009", "Tue Apr 07 01:00:00 +0000 2009"])
    assert rows_of(path)[1][0][0] == datetime(2009, 4, 6, 21, 19, 45)


def test_an_ambiguous_date_is_refused_unless_it_is_dropped_or_explained(save):
    path = save("day,x,y\n01/02/2024,1,n\n03/02/2024,2,p\n", "a.csv")
    assert "'01/02/2024' can be read in two ways; set `date_format`" in refusal(path)
    assert_rows(path, [[1], [2]], [0, 1], drop="day")
    assert rows_of(path, date_format="%d/%m/%Y")[1][0][0] == datetime(2024, 2, 1)


def test_prose_is_text_and_repeated_phrases_are_levels(column):
    prose = column(f"this is review number {i}" for i in range(6))
    assert len(read(prose, text_columns=8)[0].features) == 8
    phrases = column(["no checking account at all", "a large savings account"] * 3)
    assert len(read(phrases)[0].features) == 1
    assert read(phrases, text="x")[1].sum(axis=1).tolist() == [5, 4] * 3


def test_text_that_outnumbers_other_features_is_pointed_out(save, caplog):
    path = save("name,age,y\nMr Owen Harris,22,0\nMiss Laina Moran,26,1\n", "a.csv")
    read(path, text="name", target="y")
    assert not caplog.text
    read(path)
    assert "reading 'name' as text, which makes 1,024 features" in caplog.text


def test_repeated_and_empty_names_become_distinct(save):
    names = [column.name for column in rows_of(save("a,a,,y\n1,2,3.5,n\n", "a.csv"))[0]]
    assert names == ["a", "a (2)", "column3", "y"]


def test_a_name_is_found_however_its_accents_are_stored(column):
    assert read(column([1, 2], "cafe\u0301"), target="Caf\u00e9")[0].classes == ("1", "2")


def test_arff_takes_the_same_options(save):
    header = declare("t real", "code real", "mood {'so good',bad}", "name string", "y {n,p}")
    path = save(header + "2,7,bad,ann,n\n1,5,'so good',?,p\n{0 3,3 ann}\n")
    options = {"order_by": "t", "drop": "t", "nominal": ["code", "name"], "text": "mood"}
    schema, *_ = read(path, text_columns=1, **options)
    assert [f.levels for f in schema.features] == [("5", "7", "0"), None, ("ann",)]
    assert_rows(path, [[0, 2, np.nan], [1, 1, 0], [2, 2, 0]], [1, 0, 0], text_columns=1, **options)
    assert "cannot be numeric" in refusal(path, numeric="mood")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": "sise"}, "Did you mean 'size'?"),
        ({"nominal": 9}, "Positions go from 1 to 3"),
        ({"nominal": "size", "text": 1}, "cannot be both nominal and text"),
        ({"drop": "y", "target": "y"}, "the target cannot be dropped"),
        ({"order_by": "y", "target": "y"}, "would give it away"),
        ({"order_by": "town"}, "`order_by` needs numbers or dates"),
        ({"order_by": "size"}, "line 3, column 1 ('size'): the row has no value to be ordered by"),
    ],
)
def test_a_bad_option_is_refused(save, options, message):
    assert message in refusal(save("size,town,y\n1,a,0\n,b,1\n", "a.csv"), **options)


@pytest.mark.parametrize("later", ["45296.5", "45296,5"])
def test_a_spreadsheets_serials_are_dates_under_such_a_name(column, later):
    found = [row[0] for row in rows_of(column(["45296", later], "Order date"))[1]]
    assert found == [datetime(2024, 1, 5), datetime(2024, 1, 5, 12)]
    assert rows_of(column(["45296", later], "updates"))[1][1][0] == 45296.5
    assert rows_of(column(["45296", later], "date"), numeric="date")[1][1][0] == 45296.5
    assert rows_of(column(["2024", "2025"], "date"))[1][1][0] == 2025


def test_the_marks_of_a_missing_value_can_be_replaced(column):
    regions, numbers = ["NA", "EU", "", "NA"], [1, -999, 3, 4]
    assert_rows(column(regions), [[np.nan], [0], [np.nan], [np.nan]], [0, 1, 0, 1])
    assert_rows(column(regions), [[0], [1], [np.nan], [0]], [0, 1, 0, 1], missing=[])
    assert_rows(column(numbers), [[1], [np.nan], [3], [4]], [0, 1, 0, 1], missing="-999")


def test_pandas_index_above_columns_of_words_is_a_header(save):
    rows = "".join(f"{i},a review with the number {i},{'np'[i % 2]}\n" for i in range(30))
    columns, found = rows_of(save(f",review,mood\n{rows}", "a.csv"))
    assert ([c.name for c in columns[1:]], len(found)) == (["review", "mood"], 30)
