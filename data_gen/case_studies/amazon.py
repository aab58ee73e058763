"""Ratings in time order, with what was known of the customer and the item before each."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from rhosweep.data_gen.case_studies.history import History
from rhosweep.data_gen.case_studies.published import in_time_order, ratings_of
from rhosweep.data_gen.files.columns import derived_table
from rhosweep.data_gen.files.roles import Layout, Role, Source
from rhosweep.data_gen.files.table import Table

LAYOUT = Layout(
    {
        "user": Role(("user", "user_id", "customer_id", "reviewerID", "customer"), "nominal"),
        "item": Role(("item", "item_id", "product_id", "asin", "parent_asin"), "nominal"),
        "rating": Role(("rating", "star_rating", "overall", "stars"), "numeric"),
        "time": Role(("timestamp", "review_date", "unixReviewTime", "time", "date"), None),
    },
    without_header=[("user", "item", "rating", "time")],
)
_COLUMNS = ("user_mean", "user_count", "item_mean", "item_count", "rating")
_STARS = range(1, 6)
_ASIN_CHARACTERS = 10


def ratings_table(source: Source) -> Table:
    source = in_time_order(_with_user_and_item_told_apart(source))

    def batches() -> Iterator[dict[str, object]]:
        users, items = History(), History()
        for rows in source.batches():
            ratings = ratings_of(source, rows, _STARS)
            times = rows["time"].to_numpy().astype(np.float64)
            user = users.before(rows["user"], times, ratings)
            item = items.before(rows["item"], times, ratings)
            columns = user.mean, user.scores, item.mean, item.scores, ratings
            yield dict(zip(_COLUMNS, columns, strict=True))

    return derived_table(source.table.path, dict.fromkeys(_COLUMNS, "numeric"), batches)


def _with_user_and_item_told_apart(source: Source) -> Source:
    """With no header, the user is first in the files of 2014 and the item in those of 2018."""
    user, item = source.columns["user"], source.columns["item"]
    if user.name != "column1" or (first := next(source.batches(), None)) is None:
        return source
    are_asins = [
        pc.all(pc.equal(pc.utf8_length(first[role]), _ASIN_CHARACTERS)).as_py()
        for role in ("user", "item")
    ]
    swapped = {"user": item, "item": user} if are_asins == [True, False] else {}
    return Source(source.table, source.columns | swapped)
