import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rhosweep.data_gen.case_studies.history import History
from rhosweep.data_gen.case_studies.numbering import Numbering
from rhosweep.errors import InputError
from tests.case_studies.reading import instances, lines, settings_of

DAY = 86_400
REVIEWS_HEADER = (
    "marketplace customer_id review_id product_id product_parent product_title product_category "
    "star_rating helpful_votes total_votes vine verified_purchase review_headline review_body "
    "review_date"
)


def made_up(count=200, seed=0):
    """Few days, so most rows share theirs. Items are digits at first, as ISBNs are."""
    draw = random.Random(seed)
    items = [f"{n:010}" for n in (7, 10**9, 10**9 + 1)] + ["B00000000X", "043988634X"]
    return [
        (f"AUSER{draw.randrange(12):08}", draw.choice(items), draw.randint(1, 5), DAY * day)
        for day in draw.choices(range(16_000, 16_015), k=count)
    ]


def slow_twin(rows):
    found = []
    for row in sorted(rows, key=lambda row: row[3]):
        features = []
        for key in (0, 1):
            known = [other[2] for other in rows if other[key] == row[key] and other[3] < row[3]]
            features += [np.mean(known) if known else np.nan, float(len(known))]
        found.append([*features, str(row[2])])
    columns = ["user_mean", "user_count", "item_mean", "item_count", "label"]
    return pd.DataFrame(found, columns=columns)


def as_reviews(rows):
    """Nothing is quoted, a quote is a character, and the headline gives the rating away."""
    table = [
        [
            "US",
            int(user[5:]),
            "R1",
            item,
            1,
            '12" rule',
            "Toys",
            stars,
            0,
            0,
            "N",
            "Y",
            f"{stars} Stars",
            '"Big, they said',
            pd.Timestamp(time, unit="s").date(),
        ]
        for user, item, stars, time in rows
    ]
    return lines([REVIEWS_HEADER.split(), *table], "\t")


LAYOUTS = {
    "2014": lambda rows: lines((u, i, f"{r}.0", t) for u, i, r, t in rows),
    "2018": lambda rows: lines((i, u, f"{r}.0", t) for u, i, r, t in rows),
    "milliseconds": lambda rows: lines(
        [("user_id", "parent_asin", "rating", "timestamp"), *((*r[:3], r[3] * 1000) for r in rows)]
    ),
    "customer reviews": as_reviews,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_features_of_a_slow_twin(save, layout):
    found = instances("amazon", save(LAYOUTS[layout](made_up()), "ratings.txt"))
    pd.testing.assert_frame_equal(found, slow_twin(made_up()))


def test_batches_that_end_within_a_day_change_nothing(save, monkeypatch):
    monkeypatch.setattr("rhosweep.data_gen.files.ordering.CHUNK_BYTES", 500)
    rows = made_up(seed=1)
    pd.testing.assert_frame_equal(instances("amazon", save(lines(rows), "a.csv")), slow_twin(rows))


@pytest.mark.parametrize("day", [16_000, 16_004, 16_011])
def test_a_rows_features_know_nothing_of_its_own_day_or_later_ones(save, day):
    rows, others = made_up(), made_up(seed=2)
    changed = [
        row if row[3] < DAY * day
        else (*row[:2], row[2] % 5 + 1, row[3]) if row[3] == DAY * day
        else (*other[:3], row[3] + DAY)
        for row, other in zip(rows, others, strict=True)
    ]  # fmt: skip
    before, after = (
        instances("amazon", save(lines(one), "a.csv")).drop(columns="label")
        for one in (rows, changed)
    )
    known = sum(row[3] <= DAY * day for row in rows)
    pd.testing.assert_frame_equal(before[:known], after[:known])
    assert not before[known:].equals(after[known:])


@given(st.lists(st.lists(st.none() | st.text("aé0", max_size=4), max_size=40), max_size=8))
def test_ids_are_numbered_as_they_first_appear(batches):
    numbering, seen = Numbering(), {}
    for ids in batches:
        expected = [-1 if one is None else seen.setdefault(one, len(seen)) for one in ids]
        assert list(numbering.of(pa.array(["cut off", *ids], pa.large_string())[1:])) == expected


def test_a_million_alike_ids_stay_apart():
    numbering = Numbering()
    for start in range(0, 10**6, 10**5):
        ids = np.arange(start, start + 10**5)
        np.testing.assert_array_equal(numbering.of(pa.array(ids).cast(pa.string())), ids)


scored = st.tuples(
    st.integers(0, 5), st.sampled_from(["a", "b", None]), st.none() | st.floats(0, 1)
)


@given(st.lists(scored, min_size=1, max_size=30), st.integers(1, 9))
def test_history_holds_only_strictly_earlier_scores(rows, step):
    rows.sort(key=lambda row: row[0])
    history, found, expected = History(), [], []
    for start in range(0, len(rows), step):
        times, keys, scores = zip(*rows[start : start + step], strict=True)
        arrays = pa.array(keys, pa.string()), np.array(times, float), np.array(scores, float)
        found += zip(*history.before(*arrays), strict=True)
    for time, key, _ in rows:
        known = [(t, score) for t, k, score in rows if k == key and t < time and score is not None]
        latest = [score for t, score in known if t == known[-1][0]]
        means = (np.mean([s for _, s in known]), np.mean(latest)) if known else (np.nan, np.nan)
        expected.append((len(known), *means) if key else (np.nan,) * 3)
    np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("AUSER1,B1,7,1400000000", "line 201, column 3.*from 1 to 5, not 7"),
        ("AUSER1,B1,4.5,1400000000", "line 201.*not 4.5"),
        ("AUSER1,B1,five,1400000000", "line 201.*'five' is not a number.*correct it$"),
        ("AUSER1,B1,5,", "line 201, column 4.*no value"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(save, last, message):
    with pytest.raises(InputError, match=message):
        instances("amazon", save(lines(made_up()) + last, "a.csv"))


def test_other_names_are_refused_until_columns_gives_them(save):
    path = save("who,item,rating,time\n" + lines(made_up()), "a.csv")
    with pytest.raises(InputError, match=r"no user column among 'who'.*columns ="):
        instances("amazon", path)
    with pytest.raises(InputError, match="Did you mean 'user'"):
        instances("amazon", path, columns={"usr": "who"})
    assert instances("amazon", path, columns={"user": "who"}).equals(slow_twin(made_up()))


def test_two_columns_of_one_name_are_refused_until_columns_picks_one(save):
    rows = [(*row, 1) for row in made_up()]
    path = save("user,item,rating,time,Rating\n" + lines(rows), "a.csv")
    with pytest.raises(InputError, match="several columns could be rating"):
        instances("amazon", path)
    assert instances("amazon", path, columns={"rating": 3}).equals(slow_twin(made_up()))


def test_shuffling_is_refused_as_a_leak():
    with pytest.raises(InputError, match="still to come"):
        settings_of("amazon", "a.csv", shuffle=True)


def test_real_ratings_agree_with_pandas(real_data):
    path = real_data / "amazon-ratings" / "ratings_Electronics.csv.gz"
    rows = pd.read_csv(path, dtype={"ItemId": str}).sort_values("timestamp", kind="stable")
    earlier = rows.groupby("ItemId")["timestamp"].rank(method="min") - 1
    found = instances("amazon", path)
    assert len(found) == 50_698
    np.testing.assert_array_equal(found["item_count"], earlier)
    np.testing.assert_array_equal(found["label"].astype(float), rows["rating"])
