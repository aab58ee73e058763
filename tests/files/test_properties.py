"""Any table, spelt in any way, comes back; any damage is read or refused, never a crash."""

from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from rhosweep.data_gen.files import text
from tests.files.reading import assert_refused_or_whole, declare, rows_of

WORDS = st.text("ab1é日 ,'\"\\%{}?@\t\n\r\x85", max_size=5)
ESCAPES = {"\\": r"\\", "\n": r"\n", "\r": r"\r"}


@st.composite
def tables(draw):
    """Column names, their types (a tuple is levels), and rows with None for missing."""
    levels = st.lists(WORDS, min_size=1, max_size=4, unique=True).map(tuple)
    types = draw(st.lists(st.sampled_from(["real", "string"]) | levels, min_size=1, max_size=5))
    values = {"real": st.just(0.0) | st.floats(allow_nan=False), "string": WORDS}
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


SOUND = declare("x real", "d date yyyy-MM-dd", "s string", "class {n,'p q'}") + (
    "1,2024-01-02,'a b',n\n{0 2,1 2024-01-03,3 'p q'},{1}\n?,?,?,'p q' % end\n"
)
EDITS = st.tuples(
    st.integers(0, len(SOUND)), st.integers(0, 6), st.text("{}'\"\\%?,\n 1-@yé\0", max_size=3)
)


@settings(max_examples=300)
@given(st.lists(EDITS, min_size=1, max_size=3))
def test_a_damaged_file_is_refused_by_the_check_or_reads_whole(save, edits):
    assert_refused_or_whole(save, "data.arff", SOUND, edits)
