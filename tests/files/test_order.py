"""The order of the rows, and that a row's features owe nothing to its label or to later rows."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfTransformer

from rhosweep.data_gen.files import duck, levels
from rhosweep.data_gen.files.ordering import sorted_by_key
from rhosweep.data_gen.files.settings import FileSettings
from rhosweep.data_gen.files.table import Batch
from rhosweep.errors import InputError
from tests.files.reading import assert_rows, declare, read, refusal

SORTED = "x,user,note,y\n" + "".join(
    f"{i},u{i // 3},{'word ' * (i % 4)},{i // 100}\n" for i in range(200)
)


def whole(path, seed, **options):
    options |= {"numeric": "x", "text": "note", "text_columns": 1}
    stream = FileSettings(path=path, **options).open(seed, None)
    return stream.schema, *stream.read(1_000)


def test_order_by_is_stable_and_codes_follow_it(save):
    path = save("user,y,day\nc,0,2024-03-01\nb,1,2024-01-01\na,0,2024-03-01\n", "a.csv")
    assert read(path, order_by="day")[0].features[0].levels == ("b", "c", "a")
    assert_rows(path, [[0], [1], [2]], [1, 0, 0], order_by="day", drop="day")


def test_a_seed_changes_only_a_shuffled_file(save):
    path = save(SORTED, "a.csv")

    def order(seed, **options):
        return whole(path, seed, **options)[1][:, 0].tolist()

    assert order(1) == order(2) == list(range(200))
    assert order(1, shuffle=True) == order(1, shuffle=True) != order(2, shuffle=True)
    assert sorted(order(2, shuffle=True)) == list(range(200))


def test_shuffled_rows_stay_whole_and_their_codes_forget_the_files_order(save):
    schema, features, labels = whole(save(SORTED, "a.csv"), 3, shuffle=True)
    row, user, words = features.T
    assert labels.tolist() == (row // 100).tolist()
    np.testing.assert_array_equal(words, np.where(row % 4, row % 4, np.nan))
    assert [schema.features[1].levels[int(c)] for c in user] == [f"u{i // 3:.0f}" for i in row]
    assert pd.unique(user).tolist() == list(range(67))


def test_a_class_sorted_file_is_pointed_out_unless_it_is_shuffled(save, caplog):
    read(path := save(SORTED, "a.csv"), shuffle=True)
    assert "sorted by class" not in caplog.text
    read(path)
    assert "sorted by class" in caplog.text
    with pytest.raises(InputError, match="not both"):
        FileSettings.parse({"path": path, "shuffle": True, "order_by": "x"})


@pytest.mark.parametrize(
    ("labels", "pointed_out"),
    [(("n" * 50 + "p" * 50) * 2, True), ("nnnnnppppp" * 20, False), ("n" * 99 + "pn" * 2, False)],
)
def test_sorted_files_end_to_end_are_pointed_out_and_a_rare_class_is_not(
    save, caplog, labels, pointed_out
):
    read(save("x,y\n" + "".join(f"1,{label}\n" for label in labels), "a.csv"))
    assert ("sorted by class" in caplog.text) == pointed_out


def numbered(numbers, head="no,x,y\n"):
    return head + "".join(f"{n},{i % 7},{'np'[i // 20]}\n" for i, n in enumerate(numbers))


def names(path, **options):
    return [feature.name for feature in read(path, **options)[0].features]


@pytest.mark.parametrize("options", [{"shuffle": True}, {"order_by": "x"}])
@pytest.mark.parametrize("head", ["no,x,y\n", declare("no real", "x real", "y {n,p}")])
@pytest.mark.parametrize("numbers", [range(40), range(40, 0, -1), [*range(20), *range(50, 150, 5)]])
def test_reordered_rows_lose_the_numbers_that_tell_where_they_stood(
    save, caplog, monkeypatch, numbers, head, options
):
    monkeypatch.setattr("rhosweep.data_gen.files.text.BLOCK_CHARACTERS", 100)
    path = save(numbered(numbers, head), "a.txt")
    assert names(path) == names(path, numeric="no", **options) == ["no", "x"]
    assert names(path, **options) == ["x"]
    assert "leaving out 'no', which numbers the file's rows" in caplog.text


@pytest.mark.parametrize(
    "values",
    [[n**3 for n in range(40)], [n + 0.5 for n in range(40)], [*range(39), 5], [*range(39), "inf"]],
)
def test_a_quantity_that_the_file_is_sorted_by_stays(save, values):
    assert names(save(numbered(values), "a.csv"), shuffle=True) == ["no", "x"]


def test_row_numbers_stay_as_the_order_and_are_no_stream_alone(save):
    path = save(numbered(range(40, 0, -1)), "a.csv")
    assert names(path, order_by="no") == ["no", "x"]
    assert "only numbers the rows" in refusal(path, drop="x", shuffle=True)


def test_more_rows_than_the_memory_limit_holds_are_sorted(monkeypatch):
    monkeypatch.setattr(duck, "MEMORY_BYTES", 50 * 2**20)
    keys = np.random.default_rng(0).integers(0, 1000, 400_000).astype(float)

    def batches():
        for lines in np.arange(len(keys)).reshape(40, -1):
            cells = np.repeat(lines[:, None], 25, axis=1).astype(float)
            yield keys[lines], Batch(cells, {0: pa.array(lines).cast(pa.string())}, lines)

    found = [(b.cells[:, -1].copy(), b.words[0].cast("int64")) for b in sorted_by_key(batches())]
    for column in zip(*found, strict=True):
        np.testing.assert_array_equal(np.concatenate(column), np.argsort(keys, kind="stable"))


def test_many_levels_are_coded_as_pandas_codes_them(save, monkeypatch):
    monkeypatch.setattr(levels, "_LEAST_GROUP", 100)
    users = [f"u{n}" for n in np.random.default_rng(0).integers(0, 100_000, 300_000)]
    schema, features, _ = read(save("x,y\n" + "".join(f"{u},{u[-1]}\n" for u in users), "a.csv"))
    codes, names = pd.factorize(np.array(users))
    assert features[:, 0].tolist() == codes.tolist()
    assert list(schema.features[0].levels) == names.tolist()
    assert schema.features[0].levels[70_000] == names[70_000]


def test_tf_idf_is_scikit_learns_fitted_on_the_rows_so_far(save):
    words = np.random.default_rng(0).choice([*"abcdefgh", ""], (40, 4))
    path = save(
        "note,y\n" + "".join(f"z {' '.join(w)},{i % 2}\n" for i, w in enumerate(words)), "a.csv"
    )
    options = {"text": "note", "text_columns": 65_536}  # So wide that the rows span several chunks.
    counts, weights = read(path, **options)[1], read(path, text_weights="tf-idf", **options)[1]
    used = counts.any(axis=0)
    for row in range(40):
        expected = TfidfTransformer().fit_transform(counts[: row + 1, used]).toarray()[-1]
        np.testing.assert_allclose(weights[row, used], expected)


ROWS = st.lists(
    st.tuples(
        st.integers(0, 9),
        st.sampled_from(["ann", "bob", "cy", "di"]),
        st.lists(st.sampled_from(["good", "bad", "film"]), max_size=3).map(" ".join),
    ),
    min_size=2,
    max_size=6,
)


@settings(max_examples=20)
@given(ROWS, ROWS, ROWS, st.booleans())
def test_neither_labels_nor_later_rows_change_a_rows_features(save, early, late, other, ordered):
    def features(later, flip):
        timed = [(time, *row) for time, row in enumerate(early + later)]
        lines = [f"{t},{x},{user},{note},{(t + flip) % 2}\n" for t, x, user, note in timed]
        path = save("t,x,user,note,y\n" + "".join(lines[:: -1 if ordered else 1]), "a.csv")
        options = {"text": "note", "text_columns": 8, "text_weights": "tf-idf"}
        return read(path, order_by="t" if ordered else None, **options)[1][: len(early)]

    np.testing.assert_array_equal(features(late, 0), features(other, 1))


def test_a_file_that_runs_from_newest_to_oldest_is_pointed_out(save, caplog):
    rows = [f"2024-01-{30 - i // 2},{i % 2}\n" for i in range(30)]
    read(save("day,class\n" + "".join(rows[::-1]), "a.csv"))
    read(path := save("day,class\n" + "".join(rows), "a.csv"), order_by="day")
    assert not caplog.text
    read(path)
    assert "from newest to oldest by 'day'" in caplog.text
