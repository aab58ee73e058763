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


@pytest.mark.parametrize("numbers", [0, 20_000])
@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *((e, "café 日本") for e in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32")),
        *(("cp1252", name) for name in ("café", "größe", "São João", "año", "5 €")),
        ("cp1250", "Kraków, Gdańsk i Łódź"),
        ("cp1251", "очень хороший фильм"),
        ("cp1253", "πολύ καλή ταινία"),
        ("cp1254", "İstanbul Muğla Eskişehir"),
        ("gbk", "这部电影非常好看"),
        ("cp1256", "الفندق جميل والخدمة ممتازة"),
        ("utf-8", "a\x85b\u2028c"),
    ],
)
def test_the_encoding_is_detected(save, encoding, name, numbers):
    path = save((with_class(name) + "1,b\n" * numbers).encode(encoding))
    assert read(path)[0].classes == (name, "b")


@pytest.mark.parametrize("plain_rows", [0, 50])
@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *(
            (e, w)
            for e in ("cp1252", "utf-8")
            for w in ("Café", "José", "à", "été", "25°C", "“so”")
        ),
        *(("cp1251", word) for word in ("да", "Москва")),
        *(("cp1256", word) for word in ("نعم", "الرياض")),
    ],
)
def test_one_word_is_enough_to_tell_the_encoding(save, encoding, word, plain_rows):
    content = f"name,y\n{word},1\n" + "the plain name of a product,0\n" * plain_rows
    assert rows_of(save(content.encode(encoding), "a.csv"))[1][0] == (word, 1)


def test_any_encoding_can_be_named(save):
    path = save(with_class("はい").encode("shift_jis"))
    assert read(path, encoding="shift_jis")[0].classes == ("はい", "b")
    assert "set `encoding`" in refusal(path, encoding="utf-8")
    with pytest.raises(InputError, match="'zip' is not a text encoding"):
        FileSettings.parse({"path": path, "encoding": "zip"})


def test_an_accent_after_megabytes_of_ascii_is_never_garbled(save):
    plain = "no checking account and a critical credit history"
    content = declare("x real", "class string") + f"1,'{plain}'\n" * 25_000 + "2,café\n"
    assert read(save(content))[0].classes == ("café", plain)
    assert read(save(content.encode("cp1252")))[0].classes == ("café", plain)


def test_what_is_not_a_readable_text_file_is_refused(save, tmp_path):
    packed = gzip.compress((HEADER + "1,n\n2,p\n").encode())
    os.mkfifo(tmp_path / "pipe")
    assert "truncated or damaged" in refusal(save(packed[:-5]))
    assert "not a text file" in refusal(save(bytes(range(256)) * 4))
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
