"""Delimited text as people save it gives the clean file's stream, or an error that says why not."""

import csv
import gzip
import io
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rhosweep.data_gen.files import spool, text
from rhosweep.data_gen.schema import Feature, Schema
from tests.files.reading import assert_refused_or_whole, assert_rows, read, refusal, rows_of

HEAD = "size,town,class\n"
BODY = "1.5,Zürich,p\n-2,Oslo,n\n,Zürich,p\n1200.25,,n\n"
CLEAN = HEAD + BODY
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
FEATURES = [[1.5, 0], [-2, 1], [np.nan, 0], [1200.25, np.nan]]


def requoted(form):
    cells = (line.split(",") for line in CLEAN.splitlines())
    return "".join(",".join(map(form.format, row)) + "\n" for row in cells)


SAVED = {
    "clean": CLEAN,
    **{f"separator {mark!r}": CLEAN.replace(",", mark) for mark in (";", "\t", "|", ", ", " , ")},
    "aligned by spaces": "size  town class\n 1.5 Zürich p\n-2   Oslo n \n? Zürich p\n1200.25 NA n",
    "decimal commas": EUROPEAN,
    "grouped digits": EUROPEAN.replace("1200", "1.200"),
    "quoted groups": CLEAN.replace("1200.25", '"1,200.25"'),
    "money": CLEAN.replace("1.5", "$1.50").replace("-2", "(2)"),
    "Excel's hint": "sep=;\n" + EUROPEAN,
    "all quoted": requoted('"{}"'),
    "quoted after spaces": requoted(' "{}" '),
    "single quotes": requoted("'{}'"),
    "title": "Sales, by town\n\n" + CLEAN,
    "padded title": "Sales;;\nMarch 2024;;\n;;\n" + EUROPEAN,
    "joined files with byte-order marks": "\ufeff"
    + CLEAN.replace("Oslo,n\n", "Oslo,n\n\ufeff" + HEAD),
    "comments": "# made on Monday\n" + HEAD + "# a note\n" + BODY,
    "padded comment": HEAD + "# a note,,\n" + BODY,
    "a rule": HEAD + "----------\n" + BODY,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n \n"),
    "separators at line ends": CLEAN.replace("\n", ",\n"),
    "the same but for the header": HEAD + BODY.replace("\n", ",\n"),
    "an empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "joined files": CLEAN.replace("Oslo,n\n", "Oslo,n\n" + HEAD),
    "? and NA": CLEAN.replace("\n,", "\n?,").replace(",,", ",NA,"),
    "a dash and #N/A": CLEAN.replace("\n,", "\n-,").replace(",,", ",#N/A,"),
    "letter case": CLEAN.replace("\n,Zürich,p", "\n,ZÜRICH,p"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2).replace("p\n", "p\r").rstrip(),
    **{code: CLEAN.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    "gzipped UTF-16": gzip.compress(EUROPEAN.encode("utf-16")),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_every_way_to_save_gives_the_clean_result(save, content):
    path = save(content, "data.csv")
    features = (Feature("size"), Feature("town", ("Zürich", "Oslo")))
    assert read(path)[0] == Schema(features, ("n", "p"))
    assert_rows(path, FEATURES, [1, 0, 1, 0])


@pytest.mark.parametrize("body", [BODY, EUROPEAN.partition("\n")[2], "My data\n" + BODY])
def test_without_a_header_no_row_is_lost(save, body):
    path = save(body, "data.txt")
    assert read(path)[0].target == "column3"
    assert_rows(path, FEATURES, [1, 0, 1, 0])


def test_decimal_commas_that_split_every_row_evenly_are_no_separator(save):
    assert rows_of(save("1,5;2,5;a\n3,25;4,5;b\n", "a.csv"))[1] == [
        (1.5, 2.5, "a"),
        (3.25, 4.5, "b"),
    ]


def test_a_first_row_that_is_mostly_empty_is_no_title(save):
    assert rows_of(save(",,,p\n1,2,3,n\n4,5,6,p\n", "a.csv"))[1][0] == (None, None, None, "p")


@pytest.mark.parametrize("head", ["", "colour,shape,class\n"])
def test_a_table_of_words_may_have_a_header_or_none(save, head):
    path = save(head + "red,round,yes\nblue,flat,no\n" * 3, "a.csv")
    assert len(read(path)[2]) == 6
    assert len(rows_of(path, header=bool(head))[1]) == 6
    assert (rows_of(path, header=not head)[0][0].name) == ("column1" if head else "red")


@pytest.mark.parametrize("head", ["0,1,2", ",0,1", "400.5,402.25,Class"])
def test_numbers_as_names_are_a_header_where_pandas_wrote_them_or_a_class_follows(save, head):
    assert len(rows_of(save(head + "\n0,2.5,a\n1,4.5,b\n2,1.5,a\n3,0.5,b\n", "a.csv"))[1]) == 4


def test_a_few_uneven_numbers_beside_a_name_are_ambiguous(save):
    path = save("400.5,402.25,410,species\n" + "0.5,1,2,a\n0.7,3,4,b\n" * 6, "a.csv")
    assert "line 1: '400.5 | 402.25 | 410 | species' could be a header" in refusal(path)
    assert read(path, header=True)[0].classes == ("a", "b")
    assert read(path, header=False)[0].classes == ("a", "b", "species")


def test_wavelengths_are_a_header(save):
    head = ",".join(f"{400 + n * n / 8}" for n in range(12)) + ",species\n"
    assert read(save(head + ("0.5," * 12 + "a\n" + "0.7," * 12 + "b\n") * 6, "a.csv"))[
        0
    ].classes == ("a", "b")


@pytest.mark.parametrize(
    ("top", "rows"),
    [
        ("Survey, May 2024\n\ncolour,ok\n", 12),
        ("Site,Oslo\nYear,2024\n,\ncolour,ok\n", 12),
        ("colour,ok\n\n", 12),
        ("colour,ok\nred,no\n\ngreen,yes\n", 14),
        ("colour,ok\nred,no\n\ncolour,ok\n", 13),
    ],
)
def test_an_empty_row_sets_off_a_title_only_above_a_header(save, top, rows):
    schema, _, labels = read(save(top + "red,yes\nblue,no\n" * 6, "a.csv"))
    assert (schema.target, schema.classes, len(labels)) == ("ok", ("no", "yes"), rows)


def test_a_surveys_long_questions_are_a_header(save):
    questions = ["How often do you shop here?", "Would you tell a friend about us?"]
    schema, _, labels = read(save(",".join(questions) + "\nOften,Yes\nNever,No" * 3, "a.csv"))
    assert (schema.target, schema.classes, len(labels)) == (questions[1], ("No", "Yes"), 6)


@pytest.mark.parametrize("separator", " \t")
def test_rs_row_names_have_no_heading(save, separator):
    rows = "".join(f'"{i}" {i % 3}.5 "{"np"[i % 2]}"\n' for i in range(1, 31))
    schema, features, _ = read(save(('"x" "y"\n' + rows).replace(" ", separator), "a.txt"))
    assert schema == Schema((Feature("x"),), ("n", "p"), "y")
    assert features[:3, 0].tolist() == [1.5, 2.5, 0.5]


@pytest.mark.parametrize("header", [None, True])
def test_pandas_index_beside_one_column_is_no_title(save, header):
    columns, rows = rows_of(save(",text\n4,Great\n1,Broke soon\n", "a.csv"), header=header)
    assert (columns[1].name, rows) == ("text", [("4", "Great"), ("1", "Broke soon")])


def test_a_hashtag_with_no_label_is_no_comment(save):
    path = save("#export,\ntext,label\nGreat phone,pos\n#fail again,\n#note\nBad,neg\n", "a.csv")
    assert rows_of(path)[1] == [("Great phone", "pos"), ("#fail again", None), ("Bad", "neg")]


def test_with_no_separator_each_line_is_one_text(save):
    def texts(content, name):
        options = {"separator": "none", "header": False, "text": 1, "missing": ()}
        return [text for (text,) in rows_of(save(content, name), **options)[1]]

    lines = ['{"so" good', "#1, for me;\ttruly", "NA", '"One', 'two"']
    assert texts("\n\n".join(lines), "a.txt") == lines
    assert texts("\n".join(lines), "a.csv") == [*lines[:3], "One\ntwo"]


def test_years_as_names_are_a_header_and_one_odd_cell_is_none(save):
    rows = "".join(f"{i},{i * i},{i % 5},{'np'[i % 2]}\n" for i in range(12))
    assert read(save("2019,2020,2021,class\n" + rows, "a.csv"))[0].target == "class"
    assert len(read(save("1,2,3,p\n" + rows, "a.csv"))[2]) == 13
    assert "line 1, column 1" in refusal(save("about 7,2,3,p\n" + rows, "a.csv"))


def test_stray_quotes_and_unicode_line_ends_are_text(save):
    texts = ['"It was so', "a\x85b\u2028c", 'it ended"', '12" or so', '"Yes" he said']
    path = save("".join(f"{text}\t{i % 2}\n" for i, text in enumerate(texts)), "a.tsv")
    assert [row[0] for row in rows_of(path)[1]] == texts


def test_quotes_may_first_appear_late_and_span_blocks(save):
    content = "x,note,y\n" + "1,plain,a\n" * 2_000 + '2,"one, ""two""\n\nthree",b\n3,end,a\n'
    with patch.object(text, "BLOCK_CHARACTERS", 20_014):
        rows = rows_of(save(content, "a.csv"))[1]
    assert rows[1_999:] == [(1, "plain", "a"), (2, 'one, "two"\n\nthree', "b"), (3, "end", "a")]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,Oslo", "line 9: expected 3 cells, found 2 in '1 | Oslo'"),
        ("1,5,Oslo,p", "line 9: expected 3 cells, found 4"),
        ('1,"Oslo,p', "line 9: a quote is never closed"),
        ("abc,Oslo,p", "line 9, column 1 ('size'): 'abc' is not a number"),
    ],
)
def test_a_bad_row_is_named_by_its_line(save, row, message):
    assert message in refusal(save(f'{CLEAN}\n7,"New\nYork",p\n{row}\n{BODY}', "a.csv"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("\n,,\n", "the file is empty"),
        (HEAD, "the file has no rows of data"),
        ("y\na\nb\n", "no column besides the target"),
        ("x,y\n1,5,p\n2,5,n\n", "line 1: expected 3 cells, found 2"),
        ("x,y\n1,p\n2,p\n", "single class"),
        ("x,y\n1,0.5\n2,1.5\n", "line 2, column 2 ('y'): the target is continuous"),
    ],
)
def test_what_is_no_stream_is_refused(save, content, message):
    assert message in refusal(save(content, "a.csv"))


def test_too_many_columns_are_refused(save, monkeypatch):
    monkeypatch.setattr(spool, "MOST_UNDECLARED_COLUMNS", 2)
    assert "more columns than the limit" in refusal(save("a,b,c\n1,2,3\n", "a.csv"))


@pytest.mark.parametrize("name", ["a[1].csv", "*.csv", 'it\'s "$(id)".csv', "s3:x?.csv"])
def test_a_path_is_only_a_path(save, name):
    path = save(CLEAN + f"{len(name)},Oslo,n\n", name)
    (path.parent / "a1.csv").write_text("other,file\n1,2\n")
    assert len(rows_of(path)[1]) == 5


WORDS = st.text('ab é,;\t"\n#\x85', max_size=6).map(lambda text: f"w{text}w")


@settings(max_examples=100)
@given(
    st.lists(st.tuples(st.floats(-1e6, 1e6), WORDS, WORDS), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([40, 10_000]),
)
def test_whatever_python_writes_comes_back(save, rows, separator, quoting, block):
    content = io.StringIO()
    csv.writer(content, delimiter=separator, quoting=quoting).writerows([("x", "y", "z"), *rows])
    # The first block is the sample, and a tiny one cannot tell the separator.
    told = {"separator": separator} if block < 100 else {}
    with patch.object(text, "BLOCK_CHARACTERS", block):
        assert rows_of(save(content.getvalue(), "a.csv"), decimal=".", **told)[1] == rows


EDITS = st.tuples(
    st.integers(0, len(CLEAN)), st.integers(0, 30), st.text(",;\"'\n #1?", max_size=4)
)


@settings(max_examples=100)
@given(st.lists(EDITS, min_size=1, max_size=3))
def test_a_damaged_file_is_refused_or_reads_whole(save, edits):
    assert_refused_or_whole(save, "a.csv", CLEAN, edits)
