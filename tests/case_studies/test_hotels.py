# ruff: noqa: RUF001
import numpy as np
import pandas as pd
import pytest

from rhosweep.data_gen.case_studies.arabic import tokens
from rhosweep.data_gen.case_studies.hotels import nights_in
from rhosweep.data_gen.case_studies.lexicon import Lexicon
from rhosweep.errors import InputError
from tests.case_studies.reading import instances, lines

TERMS = [("ممتاز", 1), ("رائعة", 1), ("سيئ", -1), ("دون المستوى", -1), (":(", -1), ("نظيف", 1)]
HEADER = ("no", "Hotel name", "rating", "user type", "room type", "nights", "review")
REVIEWS = [
    (1, "فندق 1", 5, "زوج", "جناح", "أقمت ليلتين", "مُمتـــاز ممتاااز والغرفة رائعه"),
    (2, "فندق 2", 1, "أسرة", "غرفة مفردة", "أقمت ليلة واحدة", '"سيئ جدا و دون المستوي :('),
    (3, "فندق 1", 2, "زوج", "جناح", "أقمت 3 ليالي", "دون. المستوى"),
    (4, "فندق 3", 4, "أسرة", "جناح", "-", "المكان نظيف لكن السرير سيئ"),
] * 3


@pytest.fixture(scope="module")
def lexicon(save):
    return save(lines([("ngram", "polarity"), *TERMS]), "lexicon.csv")


def hard(rows):
    return ("\ufeff" + lines([HEADER, *rows], "\t").replace("\n", "\r\n")).encode("utf-16-le")


def test_hards_layout_gives_the_features_of_the_papers_table(save, lexicon):
    found = instances("hotels", save(hard(REVIEWS), "r.txt"), lexicon=lexicon, shuffle=False)
    assert found[:4].fillna(-1).to_dict("list") == {
        "hotel": ["فندق 1", "فندق 2", "فندق 1", "فندق 3"],
        "user_type": ["زوج", "أسرة", "زوج", "أسرة"],
        "room_type": ["جناح", "غرفة مفردة", "جناح", "جناح"],
        "nights": [2, 1, 3, -1],
        "review_length": [len(row[-1]) for row in REVIEWS[:4]],
        "sentiment_level": [3, -3, 0, 0],
        "label": ["5", "1", "2", "4"],
    }


@pytest.mark.parametrize("balanced", [False, True])
def test_the_layouts_of_hards_readme_never_use_its_sentiment_column(save, lexicon, balanced):
    rows = [
        (stars, *[1 if stars > 3 else -1] * balanced, number, hotel, guest, nights, review)
        for number, hotel, stars, guest, _, nights, review in REVIEWS
    ]
    options = {"lexicon": lexicon, "shuffle": False}
    expected = instances("hotels", save(hard(REVIEWS), "r.txt"), **options)
    found = instances("hotels", save(lines(rows, "\t"), "r.tsv"), **options)
    pd.testing.assert_frame_equal(found, expected.drop(columns="room_type"))


def test_features_know_nothing_of_labels_or_later_rows(save, lexicon):
    relabelled = [(*row[:2], 6 - row[2], *row[3:]) for row in REVIEWS[:6]]
    later = [(9, "فندق 0", 3, "مجموعة", "شقة", "أقمت 9 ليالي", "نظيف نظيف")] * 6
    before, after = (
        instances("hotels", save(hard(rows), "r.txt"), lexicon=lexicon, shuffle=False).iloc[:, :-1]
        for rows in (REVIEWS, relabelled + later)
    )
    pd.testing.assert_frame_equal(before[:6], after[:6])
    assert not before.equals(after)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("إقامة", "اقامه"),
        ("مُرِيحٌ", "مريح"),
        ("جمـــيل", "جميييييل"),
        ("مستوى", "مستوی"),
        ("\u0661\u0660/\u0661\u0660", "10/10"),
        ("\ufefb\u200f", "لا"),
        ("GOOD", "good"),
    ],
)
def test_spellings_of_one_word_are_one_token(one, other):
    assert tokens(one) == tokens(other)
    assert len(tokens(one)) == 1


@pytest.mark.parametrize(
    ("stay", "nights"),
    [
        ("أقمت \u0661\u0662 ليلة", 12),
        ("ثلاث ليال", 3),
        ("خمس عشرة ليلة", 15),
        ("2.0", 2),
        ("", None),
    ],
)
def test_nights_are_read_from_digits_and_words(stay, nights):
    assert nights_in(stay) == nights


@pytest.mark.parametrize(
    "content",
    [
        "ممتاز,1\nسيئ,-1\nعادي,0\n",
        "Word;Score\nممتاز;0,8\nسيئ;−2,5\nعادي;0,0\n",
        "term\tsentiment\nممتاز\tPositive\nسيئ\tneg\nعادي\tمحايد\n",
        "term,polarity\nممتاز,1\nمُمتاز,1\nسيئ,-1\nعادي,1\nعادى,-1\nسيئ جدا جدا,-1\n",
    ],
)
def test_lexicons_give_signs_however_they_write_them(save, content):
    assert Lexicon(save(content, "l.csv")).hits("ممتاز عادي سيئ جدا جدا") == [1, -1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("term,polarity\nممتاز,1\nسيئ,0\n", "both signs"),
        ("term,polarity\nممتاز,1\nسيئ,-1\nعادي,maybe\n", "line 4.*not 'maybe'"),
        ("term,polarity\ngood,1\nbad,-1\n", "no review has any term"),
        (None, "add --lexicon FILE"),
    ],
)
def test_a_useless_lexicon_is_refused(save, content, message):
    with pytest.raises(InputError, match=message):
        instances(
            "hotels", save(hard(REVIEWS), "r.txt"), lexicon=content and save(content, "l.csv")
        )


def test_a_row_of_totals_is_no_class(save, lexicon):
    path = save(hard([*REVIEWS, ("Total", "", 36, "", "", "", "")]), "r.txt")
    with pytest.raises(InputError, match=r"line 14, column 3.*not 36"):
        instances("hotels", path, lexicon=lexicon)


def test_real_reviews_have_levels_that_follow_their_polarity(real_data):
    found = instances(
        "hotels",
        real_data / "arabic-reviews" / "RES1.csv.gz",
        lexicon=real_data / "arabic-lexicons" / "ALL_lex.csv",
    )
    assert found["label"].value_counts().to_dict() == {"1": 5946, "-1": 2418}
    assert found["hotel"].nunique() == 1639
    assert np.mean((found["sentiment_level"] >= 0) == (found["label"] == "1")) > 0.8
