"""ARFF's syntax: what is read, and how a fault is named."""

import gzip
from datetime import UTC, datetime

import numpy as np
import pytest

from rhosweep.data_gen.schema import Feature, Schema
from tests.files.reading import HEADER, assert_rows, declare, read, refusal

CLEAN = HEADER + "1.5,p\n-2,n\n?,p\n"

SPELLINGS = {
    "clean": CLEAN,
    "moa": HEADER + "\n1.5,p,\n\n-2,n,\n?,p,\n\n",
    "upper case": "@RELATION r\n@ATTRIBUTE x REAL\n@Attribute class {n,p}\n@DATA\n1.5,p\n-2,n\n?,p",
    "no relation": CLEAN.removeprefix("@relation r\n"),
    "indented": "".join(f" \t{line} \n" for line in CLEAN.splitlines()),
    "tabs": CLEAN.replace(" ", "\t").replace(",", "\t"),
    "spaces after commas": CLEAN.replace(",", " , "),
    "brace on the name": CLEAN.replace("class {", "class{"),
    "range": CLEAN.replace("numeric", "integer [-2,2]"),
    "comments": "% it's @data\n%@attribute y real\n" + CLEAN.replace("\n", ' % "a {\n%%\n'),
    "quotes": declare("'x' numeric", '"class" {\'n\', "p"}') + "'1.5',\"p\"\n-2,'n'\n?,p\n",
    "numbers": HEADER + "+.15E1,p\n-2.,n\nNaN,p\n",
    "empty spreadsheet rows": HEADER + ",,\n1.5,p\n-2,n\n,\n?,p\n",
    "unit weights": HEADER + "1.5,p,{1}\n{0 -2},{1.0}\n?,p\n",
    "sparse": HEADER + "{0 1.5,1 p}\n{ 0 -2 }\n{0 ?, 1 'p'},\n",
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "gzip under any name": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("content", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_gives_the_clean_result(save, content):
    path = save(content)
    assert read(path)[0] == Schema((Feature("x"),), ("n", "p"), "class")
    assert_rows(path, [[1.5], [-2], [np.nan]], [1, 0, 1])


def test_what_a_sparse_row_omits_is_zero_or_the_first_level(save):
    assert_rows(save(HEADER + "{1 p}\n{0 2}\n{}\n"), [[0], [2], [0]], [1, 0, 0])


def test_a_dropped_column_need_not_fit_its_type(save):
    path = save(
        declare("a real", "b {u}", "s string", "x real", "y {n,p}") + "k,v,w,1,n\n2,u,w,3,p"
    )
    assert_rows(path, [[1], [3]], [0, 1], drop=["a", "b", "s"])
    assert "'v' is not among" in refusal(path, drop="a")


def test_quotes_protect_what_is_special(save):
    spelt = [
        "'a b'",
        "'a,b'",
        "'?'",
        "'5%'",
        "'{'",
        r"'it\'s'",
        "O'Brien",
        r'"\t\\"',
        "''",
        "A",
        "a",
    ]
    levels = ("a b", "a,b", "?", "5%", "{", "it's", "O'Brien", "\t\\", "", "A", "a")
    header = declare(f"'my x' {{{','.join(spelt)}}}", "class {n,p}")
    path = save(header + "".join(f"{word},n\n" for word in spelt) + "?,p\n")
    assert read(path)[0].features == (Feature("my x", levels),)
    assert_rows(path, [[i] for i in range(11)] + [[np.nan]], [0] * 11 + [1])


def test_each_nominal_column_has_its_own_codes(save):
    path = save(declare("a {u,v}", "b {v,u}", "class {01,1}") + "u,u,1\nv,v,01\n")
    assert_rows(path, [[0, 1], [1, 0]], [1, 0])


def test_a_string_becomes_word_counts_in_its_place(save):
    header = declare("a real", "note string", "b real", "class {n,p}")
    rows = "1,'Good, good film',2,p\n3,?,4,n\n5,good,6,p\n{0 7}\n"
    schema, features, _ = read(save(header + rows), text_columns=64)
    assert [f.name for f in schema.features] == ["a", *(f"note#{i}" for i in range(64)), "b"]
    assert features[:, [0, -1]].tolist() == [[1, 2], [3, 4], [5, 6], [7, 0]]
    counts = features[:, 1:-1]
    np.testing.assert_array_equal(counts.sum(axis=1), [3, np.nan, 1, 0])
    assert counts[0, counts[2].argmax()] == 2


@pytest.mark.parametrize(
    ("pattern", "date", "expected"),
    [
        ("", "2024-02-03T04:05:06", (2024, 2, 3, 4, 5, 6)),
        ("", "2024-02-03", (2024, 2, 3)),
        ("dd/MM/yyyy", "03/02/2024", (2024, 2, 3)),
        ("M/d/yy", "2/3/24", (2024, 2, 3)),
        ("'d MMM yyyy h:mm a'", "'3 Feb 1960 4:05 PM'", (1960, 2, 3, 16, 5)),
        ("\"yyyy-MM-dd'T'HH:mmZ\"", "2024-02-03T04:05+0100", (2024, 2, 3, 3, 5)),
        ("'yyyyMMdd HH:mm:ss.SSS'", "'20240203 04:05:06.250'", (2024, 2, 3, 4, 5, 6, 250_000)),
    ],
)
def test_a_date_is_milliseconds_since_1970(save, pattern, date, expected):
    path = save(declare(f"day date {pattern}", "class {n,p}") + f"{date},p\n?,n\n")
    milliseconds = datetime(*expected, tzinfo=UTC).timestamp() * 1000
    assert_rows(path, [[milliseconds], [np.nan]], [1, 0])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,q", ", column 2 ('class'): 'q' is not among the declared values 'n,p'"),
        ("1,P", ", column 2 ('class'): 'P' is not among"),
        ("1", ", column 2 ('class'): expected 2 values, found 1"),
        (",p", ", column 2 ('class'): expected 2 values, found 1"),
        ("1;p", ", column 2 ('class'): expected 2 values, found 1 in '1;p'; commas separate"),
        ("1,5,p", ": expected 2 values, found 3"),
        ("NA,p", ", column 1 ('x'): 'NA' is not a number"),
        ("{0 abc}", ", column 1 ('x'): 'abc' is not a number"),
        ("1,'p", ": a quote is not closed"),
        ("{0 1", ": a brace is missing"),
        ("}", ": a brace is missing"),
        ("{0}", ": a sparse row must hold pairs"),
        ("{2 1}", ": the sparse index '2' is not a whole number from 0 to 1"),
        ("{-1 1}", ": the sparse index '-1'"),
        ("{0 1,0 2}", ": sparse indices must rise"),
        ("1,p,{2}", ": the instance weight '2' is not supported"),
    ],
)
def test_a_bad_row_is_named(save, row, message):
    path = save(f"{HEADER}1,n\n\n% note\n{row}\n2,p\n")
    assert refusal(path).startswith(f", line 8{message}")


@pytest.mark.parametrize("date", ["2024-02-30", "03/02/2024", "today", "''"])
def test_a_bad_date_is_named(save, date):
    path = save(declare("day date yyyy-MM-dd", "class {n,p}") + f"2024-01-01,n\n{date},p\n")
    assert refusal(path).startswith(", line 6, column 1 ('day'): ")
    assert refusal(path).endswith("is not a date of the form 'yyyy-MM-dd'")


def test_a_fault_in_the_last_of_many_rows_is_found(save):
    path = save((HEADER + "1,n\n2,p\n" * 150_000 + "abc,p\n").replace("\n", "\r\n"))
    assert refusal(path).startswith(", line 300005, column 1 ('x'): 'abc'")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", ": the file is empty"),
        (" \n\n", ": the file is empty"),
        (HEADER + "% none\n", ": the file has no rows"),
        (HEADER.removesuffix("@data\n"), ": not a whole ARFF file"),
        (declare() + "1\n", ": no @attribute"),
        ("x,class\n1,p\n", ", line 1: not ARFF"),
        ("My data\n" + CLEAN, ", line 1: not ARFF"),
        (declare("x"), ", line 2: @attribute needs a name and a type"),
        (declare("} {a,b}"), ", line 2: @attribute needs a name and a type"),
        (declare("my x numeric"), ", line 2: attribute 'my' has the unknown type 'x'"),
        (declare("x {a,\nb}"), ", line 2: the values of attribute 'x' need a closing }"),
        (declare("x {}"), ", line 2: attribute 'x' declares no values"),
        (declare("x date yyyy-ww"), ", line 2: 'ww' is not supported"),
        (declare("x relational\n@end x"), ", line 2: attribute 'x' is relational"),
    ],
)
def test_a_bad_header_is_named(save, content, message):
    assert refusal(save(content)).startswith(message)
