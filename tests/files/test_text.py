"""Bytes into lines: encodings, damaged files and limits."""

import gzip
import os

import pytest

from rhosweep.data_gen.files import text
from rhosweep.data_gen.files.arff import header
from rhosweep.data_gen.files.settings import FileSettings
from rhosweep.errors import InputError
from tests.files.reading import HEADER, declare, read, refusal, rows_of


def with_class(name):
    return declare("x real", f"class {{'{name}',b}}") + f"1,'{name}'\n2,b\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_unicode_needs_no_option(save, encoding):
    name = "café 日本\x85\u2028"
    assert read(save(with_class(name).encode(encoding)))[0].classes == (name, "b")


@pytest.mark.parametrize("plain_rows", [0, 50_000])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize("word", ["España", "à", "25°C", "“so”", "£5 or 6 €"])
def test_one_western_word_is_read_right_however_late(save, encoding, word, plain_rows):
    content = "name,y\n" + "the plain name of a product,0\n" * plain_rows + f"{word},1\n"
    assert rows_of(save(content.encode(encoding), "a.csv"))[1][-1] == (word, 1)


@pytest.mark.parametrize("encoding", [None, "cp1252"])
def test_a_code_page_that_was_not_named_gets_a_warning(save, caplog, encoding):
    FileSettings(path=save(with_class("café").encode("cp1252")), encoding=encoding).check()
    assert ("Windows-1252" in caplog.text) == (encoding is None)


def test_any_encoding_can_be_named(save):
    path = save(with_class("はい").encode("shift_jis"))
    assert read(path, encoding="shift_jis")[0].classes == ("はい", "b")
    assert "set `encoding`" in refusal(save(HEADER), encoding="utf-16")
    with pytest.raises(InputError, match="'zip' is not a text encoding"):
        FileSettings.parse({"path": path, "encoding": "zip"})


def test_what_is_not_a_readable_text_file_is_refused(save, tmp_path):
    packed = gzip.compress((HEADER + "1,n\n2,p\n").encode())
    os.mkfifo(tmp_path / "pipe")
    assert "truncated or damaged" in refusal(save(packed[:-5]))
    assert "not utf-" in refusal(save(bytes(range(256)) * 4))
    assert "No such file" in refusal(tmp_path / "absent.arff")
    assert "not a file" in refusal(tmp_path)
    assert "not a file" in refusal(tmp_path / "pipe")
    assert ", line 6: a NUL byte" in refusal(save(HEADER + "1,n\n\0\0"), encoding="utf-8")


def test_input_past_a_limit_is_refused(save, monkeypatch):
    monkeypatch.setattr(text, "LONGEST_LINE", 1000)
    monkeypatch.setattr(header, "LONGEST_HEADER", 1000)
    monkeypatch.setattr(header, "MOST_COLUMNS", 3)
    assert ", line 5: the line is longer" in refusal(save(HEADER + "1" * 600_000))
    assert "the header is over" in refusal(save("% note\n" * 200 + HEADER))
    assert "more attributes" in refusal(save(declare(*["x real"] * 4)))
    texts = declare("a string", "b string", "class {n,p}").replace("@data", "@data\na,b,n\na,b,p")
    monkeypatch.setattr("rhosweep.data_gen.files.conversion.MOST_COLUMNS", 2000)
    assert "lower `text_columns`" in refusal(save(texts))
