"""Any table, spelt in any way, comes back; any damage is read or refused, never a crash."""

import gzip
from random import Random
from unittest.mock import patch

from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.externals import _arff as liac

from rhosweep.data_gen.export import write_stream
from rhosweep.data_gen.files import text
from rhosweep.data_gen.files.settings import FileSettings
from tests.files.reading import assert_refused_or_whole, declare, rows_of

WORDS = st.text("ab1é日 ,'\"\\%{}?@\t\n\r\x85", max_size=5)
# The other library leaves braces unquoted, and takes an empty text or ? for a missing value.
THEIR_WORDS = st.text("ab1é日 ,'\"\\%?@\t\n\r\x01", max_size=5).map("w{}".format)
ESCAPES = {"\\": r"\\", "\n": r"\n", "\r": r"\r"}


@st.composite
def tables(draw, words=WORDS, kinds=("real", "string")):
    """Column names, their types (a tuple is levels), and rows with None for missing."""
    levels = st.lists(words, min_size=1, max_size=4, unique=True).map(tuple)
    types = draw(st.lists(st.sampled_from(kinds) | levels, min_size=1, max_size=5))
    values = {"real": st.just(0.0) | st.floats(allow_nan=False), "string": words}
    cells = (st.none() | (values[t] if t in values else st.sampled_from(t)) for t in types)
    return [draw(WORDS) for _ in types], types, draw(st.lists(st.tuples(*cells), max_size=8))


def spell(value, random):
    if not isinstance(value, str):
        return "?" if value is None else repr(value)
    if value.isalnum() and random.random() < 0.5:
        return value
    quote = random.choice("'\"")
    return quote + value.translate(str.maketrans(ESCAPES | {quote: "\\" + quote})) + quote


def write(names, types, rows, random):
    def join(words):
        return random.choice([",", ", ", " , ", "\t"]).join(words)

    lines = ["@relation r"]
    for name, type_ in zip(names, types, strict=True):
        if isinstance(type_, tuple):
            type_ = "{" + join(spell(level, random) for level in type_) + "}"
        lines.append(f"@attribute {spell(name, random)} {type_}")
    lines.append("@data")
    zeros = [{"real": 0.0, "string": ""}.get(type_, type_[0]) for type_ in types]
    for row in rows:
        pairs = (f"{i} {spell(v, random)}" for i, v in enumerate(row) if v != zeros[i])
        dense = join(spell(value, random) for value in row)
        lines.append(random.choice([dense, dense + ",", "{" + join(pairs) + "}"]))
    return "".join(line + random.choice(["\n", "\r\n", "\n\n", " % it's {\n"]) for line in lines)


@settings(max_examples=200)
@given(tables(), st.randoms(use_true_random=True), st.sampled_from([1, 30, 10_000]))
def test_any_table_comes_back_whatever_its_spelling_and_blocks(save, table, random, block):
    names, types, rows = table
    with patch.object(text, "BLOCK_CHARACTERS", block):
        columns, found = rows_of(save(write(names, types, rows, random)))
    assert [column.name for column in columns] == names
    assert found == rows


def their_table(names, types, rows):
    kinds = [{"real": "REAL", "string": "STRING"}.get(t) or list(t) for t in types]
    return {"relation": "r", "attributes": list(zip(names, kinds, strict=True)), "data": rows}


@settings(max_examples=100)
@given(tables(THEIR_WORDS), st.booleans())
def test_what_another_library_writes_comes_back(save, table, sparse):
    _, types, rows = table
    assume(rows)
    spelt = [dict(enumerate(row)) if sparse else row for row in rows]
    names = [f"x{i}" for i in range(len(types))]
    columns, found = rows_of(save(liac.dumps(their_table(names, types, spelt))))
    assert [column.levels for column in columns] == [t if type(t) is tuple else None for t in types]
    assert found == rows


@settings(max_examples=100)
@given(tables(THEIR_WORDS, kinds=["real"]))
def test_another_library_reads_what_is_exported(save, table):
    _, types, rows = table
    assume(rows)
    rows = [(*row, label) for row in rows for label in "np"]
    names = [f"x{i}" for i in range(len(types) + 1)]
    source = save(write(names, [*types, ("n", "p")], rows, Random(0)))
    write_stream(FileSettings(path=source).open(1, None), copy := source.with_name("copy.arff"))
    assert liac.loads(copy.read_text())["data"] == list(map(list, rows))


SOUND = declare("x real", "d date yyyy-MM-dd", "s string", "class {n,'p q'}") + (
    "1,2024-01-02,'a b',n\n{0 2,1 2024-01-03,3 'p q'},{1}\n?,?,?,'p q' % end\n"
)
MARKS = st.text("{}'\"\\%?,\n\r\x0b\x1c 17-@yé\0\ufeff", max_size=3).map(str.encode)
EDITS = st.tuples(st.integers(0, len(SOUND)), st.integers(0, 6), MARKS | st.binary(max_size=2))


@settings(max_examples=300)
@given(st.lists(EDITS, min_size=1, max_size=3), st.booleans())
def test_a_damaged_file_is_refused_by_the_check_or_reads_whole(save, edits, gzipped):
    content = gzip.compress(SOUND.encode(), mtime=0) if gzipped else SOUND.encode()
    assert_refused_or_whole(save, "data.arff", content, edits)
