"""Arabic hotel reviews, with the features of the paper's Table 9."""

import functools
import logging
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from rhosweep.data_gen.case_studies.arabic import tokens
from rhosweep.data_gen.case_studies.lexicon import Lexicon
from rhosweep.data_gen.case_studies.published import ratings_of
from rhosweep.data_gen.files.columns import derived_table
from rhosweep.data_gen.files.roles import Layout, Role, Source
from rhosweep.data_gen.files.table import Kind, Table, fault, quoted

LAYOUT = Layout(
    {
        "hotel": Role(("hotel name", "hotel_id", "hotel", "restaurant_id"), "nominal", False),
        # HARD's README calls the type of guest `user_id`.
        "user_type": Role(("user type", "user_id"), "nominal", False),
        "room_type": Role(("room type",), "nominal", False),
        "nights": Role(("nights", "no_nights", "nights_number"), "nominal", False),
        "review": Role(("review", "text"), "text"),
        "rating": Role(("rating", "user_rating", "polarity"), "numeric"),
    },
    without_header=[
        ("rating", None, "hotel", "user_type", "nights", "review"),
        ("rating", None, None, "hotel", "user_type", "nights", "review"),
    ],
)
_NOMINAL = ("hotel", "user_type", "room_type")
# "Two nights" is one word, and the word for one night also follows numbers above ten.
_NIGHTS = {"ليلتين": 2, "ليلتان": 2, "ليله": 1}
_NUMERALS = ("ثلاث", "اربع", "خمس", "ست", "سبع", "ثمان", "تسع", "عشر")
_MOST_DIGITS = 4
_RATINGS = range(-1, 11)
"""Polarities, stars, or marks out of ten."""

_log = logging.getLogger(__name__)


def reviews_table(source: Source, lexicon_path: Path) -> Table:
    """Each row's features come from that row and the lexicon alone."""
    path, lexicon = source.table.path, Lexicon(lexicon_path)
    kinds: dict[str, Kind] = {role: "nominal" for role in _NOMINAL if role in source.columns}
    numbers = ["nights"] * ("nights" in source.columns) + ["review_length", "sentiment_level"]
    kinds |= dict.fromkeys([*numbers, "rating"], "numeric")
    if absent := [role for role in LAYOUT.roles if role not in source.columns]:
        _log.warning("%s: going without %s, for which it has no column", path, ", ".join(absent))

    def batches() -> Iterator[dict[str, object]]:
        rows, hit, unread = 0, False, set()
        for batch in source.batches():
            columns = dict(zip(batch.schema.names, batch.columns, strict=True))
            columns["rating"] = ratings_of(source, batch, _RATINGS)
            reviews = batch["review"].fill_null("").to_pylist()
            hits = [lexicon.hits(review) for review in reviews]
            rows, hit = rows + len(hits), hit or any(hits)
            if "nights" in columns:
                stays = batch["nights"].fill_null("").to_pylist()
                columns["nights"] = list(map(nights_in, stays))
                unread |= {s for s in stays if nights_in(s) is None and any(map(str.isalnum, s))}
            lengths = [len(unicodedata.normalize("NFC", review)) for review in reviews]
            yield {**columns, "review_length": lengths, "sentiment_level": list(map(sum, hits))}
        if rows and not hit:
            raise fault(path, f"no review has any term of the lexicon {lexicon_path}")
        if unread:
            _log.warning("%s: reading nights such as %s as missing", path, quoted(min(unread)))

    return derived_table(path, kinds, batches)


@functools.lru_cache(maxsize=4096)
def nights_in(stay: str) -> float | None:
    """The number in a phrase such as "I stayed two nights", in Arabic."""
    words = tokens(stay)
    for word in words:
        whole = word.partition(".")[0]
        if whole.isascii() and whole.isdigit() and len(whole) <= _MOST_DIGITS:
            return float(whole)
    # Teens are the sum of their two words.
    spelt = sum(
        n
        for n, stem in enumerate(_NUMERALS, 3)
        if {stem, f"{stem}\u0647", f"{stem}\u064a"} & {*words}
    )
    return spelt or next((_NIGHTS[word] for word in words if word in _NIGHTS), None)
