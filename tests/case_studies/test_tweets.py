import sys

import numpy as np
import pandas as pd
import pytest

from rhosweep.data_gen.case_studies import aspects
from rhosweep.data_gen.case_studies.mentions import sentiments
from rhosweep.errors import InputError
from tests.case_studies.reading import instances, lines, settings_of

HEADER = ("author", "created_at", "text")
TWEETS = [
    ("a", "2020-03-31 23:59:59", "The nurses are here."),
    ("a", "2020-04-01 00:00:00", "The nurses are wonderful."),
    ("b", "2020-04-02 10:00:00", "The nurses are here and the tests are terrible."),
    ("a", "2020-04-02 10:00:00", "The nurses are terrible."),
    ("b", "2020-04-30 23:59:59", "The nurses are wonderful."),
    ("b", "2020-05-01 00:00:00", "The tests are wonderful."),
]


def mentions(text):
    return dict(next(aspects.mentions_in([text], "en_core_web_sm")))


@pytest.mark.parametrize(
    ("polarity", "subjectivity", "expected"),
    [(-1, 0, 0), (0, 0, 0.25), (1, 0, 0.5), (-1, 1, 0.5), (0, 1, 0.75), (1, 1, 1)],
)
def test_positivity_is_the_papers(polarity, subjectivity, expected):
    assert aspects.positivity(polarity, subjectivity) == expected


def test_the_middle_class_includes_its_ends():
    found = sentiments(pd.Series([0.39, 0.4, 0.1 + 0.2 + 0.3, 0.61]))
    assert list(found) == ["below", "level", "level", "above"]


def test_each_aspect_is_scored_on_its_own_clause(parser):
    from textblob import TextBlob

    found = mentions("The doctors are good but the tests were bad, because we lost the masks.")
    clauses = {"doctor": "are good", "test": "were bad", "mask": "we lost"}
    assert found == {a: aspects.positivity(*TextBlob(c).sentiment) for a, c in clauses.items()}
    assert len(set(found.values())) == 3


@pytest.mark.parametrize("negation", ["isn't", "isn\u2019t"])
def test_a_contracted_negation_counts(parser, negation):
    found = mentions(f"The food {negation} good")
    assert found == mentions("The food is not good") != mentions("The food is good")


def test_links_entities_and_cut_words_are_no_aspects(parser):
    text = "RT @desk: We thank the #nurses &amp; the doctors https://example.org/a of the hospi…"
    assert set(mentions(text)) == {"nurse", "doctor"}


def test_a_period_of_tweets_newest_first_becomes_mentions_with_their_past(parser, save):
    path = save(lines([HEADER, *TWEETS[:3:-1], *TWEETS[2:4], *TWEETS[1::-1]]), "t.csv")
    assert instances("tweets", path, period="2020-04").fillna(-1).to_numpy().tolist() == [
        ["nurse", "a", 0, -1, -1, "above"],
        ["nurse", "b", 1, 1, 1, "below"],
        ["test", "b", 0, -1, -1, "level"],
        ["nurse", "a", 1, 1, 1, "level"],
        ["nurse", "b", 3, 1.75 / 3, 0.375, "above"],
    ]


def test_features_know_nothing_of_their_own_moment_or_later_ones(parser, save):
    same_moment = [(*row[:2], row[2].replace("terrible", "great")) for row in TWEETS[2:4]]
    later = [("c", "2020-04-03 08:00:00", "The schools are closed.")]
    before, after = (
        instances("tweets", save(lines([HEADER, *rows]), "t.csv"))
        for rows in (TWEETS, TWEETS[:2] + same_moment + later)
    )
    pd.testing.assert_frame_equal(before.iloc[:5, :-1], after.iloc[:5, :-1])
    assert not before["label"][:5].equals(after["label"][:5])


@pytest.mark.parametrize("unit", ["s", "ms"])
def test_unix_times_are_dates(parser, save, unit):
    rows = [(a, np.datetime64(time, unit).astype(int), text) for a, time, text in TWEETS]
    found, expected = (
        settings_of("tweets", save(lines([HEADER, *one]), "t.csv")).mentions()
        for one in (rows, TWEETS)
    )
    pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"period": "2021"}, "they run from 2020-03-31 to 2020-05-01"),
        ({"period": "April"}, "like 2020-04"),
        ({"period": "2020-13"}, "period: Month out of range"),
        ({"period": "2020-05..2020-04"}, "backwards"),
        ({"model": "en_core_web_xl"}, "python -m spacy download en_core_web_xl"),
        ({"model": "blank:en"}, "not an English parser"),
    ],
)
def test_bad_options_are_refused(parser, save, options, message):
    with pytest.raises(InputError, match=message):
        instances("tweets", save(lines([HEADER, *TWEETS]), "t.csv"), **options)


def test_missing_libraries_name_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(InputError, match=r"needs spacy: pip install .*\[text\]"):
        aspects.load.__wrapped__("en_core_web_sm")


def test_april_of_the_real_archive_is_its_840_tweets(real_data):
    from rhosweep.data_gen.case_studies import settings, tweets

    given = settings_of("tweets", real_data / "tweets" / "trump.csv.gz")
    source = tweets.LAYOUT.read(given.path, given)
    april = pd.concat(tweets._tweets(source, settings._span("2020-04")))
    assert len(april) == 840
    assert april["time"].is_monotonic_increasing
