from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rhosweep.data_gen.registry import parse_stream
from rhosweep.errors import InputError

WEEKS = [(4, 40.1, 30.1), (11, 45.3, 35.3), (18, 50.0, 20.0), (25, 30.0, 35.0)]


def read(path):
    stream = parse_stream({"kind": "aaii", "path": path}, Path())[1].open(1, None)
    features, labels = stream.read(10_000)
    return features, [stream.schema.classes[label] for label in labels]


def saved(folder, header, row, weeks=WEEKS):
    (folder / "survey.csv").write_text("\n".join([header, *(row.format(*w) for w in weeks), ""]))
    return folder / "survey.csv"


@pytest.mark.parametrize(
    ("header", "row", "weeks"),
    [
        ("date,bullish_pct,bearish_pct", "2024-01-{:02},{},{}", WEEKS),
        ("Bearish;Neutral;BULLISH;Reported Date", "{2};0;{1};1/{0}/2024", WEEKS[::-1]),
        ("Date,Bullish,Bearish", "2024-01-{:02},{}%,{}%", WEEKS),
        ("date,bullish,bearish", "2024-01-{:02},{},{}", [(1, "", ""), *WEEKS, (12, 9, "")]),
    ],
)
def test_a_week_has_its_past_as_features_and_the_next_as_label(tmp_path, header, row, weeks):
    features, labels = read(saved(tmp_path, header, row, weeks))
    expected = [[40.1, 30.1, 10, np.nan, np.nan], [45.3, 35.3, 10, 0, 0], [50, 20, 30, 20, 20]]
    np.testing.assert_allclose(features, expected)
    assert labels == ["not up", "up", "not up"]


@pytest.mark.parametrize(
    ("header", "weeks", "message"),
    [
        ("date,bullish,neutral", WEEKS, "no bearish column"),
        ("date,bullish,bearish", [*WEEKS, WEEKS[0]], "line 6.*the same date"),
        ("date,bullish,bearish", [*WEEKS, (30, 401, 2)], "line 6.*0 to 100, not 401"),
        ("date,bullish,bearish", WEEKS[:2], "at least three weeks"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, header, weeks, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, header, "2024-01-{:02},{},{}", weeks))


def test_the_real_survey_follows_its_own_spread_column(real_data):
    features, labels = read(path := real_data / "aaii/aaii_sentiment.csv")
    spread = pd.read_csv(path)["bull_bear_spread"].round(6).to_numpy()
    np.testing.assert_allclose(features[:, 2], spread[:-1], atol=1e-6)
    assert [label == "up" for label in labels] == (spread[1:] > spread[:-1]).tolist()
