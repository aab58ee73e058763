"""The three kinds of stream. Importing this opens no file and loads no reader."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from rhosweep.data_gen.case_studies import MADE_UP
from rhosweep.data_gen.files.options import ColumnName, ReadOptions
from rhosweep.data_gen.files.settings import CachedSettings
from rhosweep.data_gen.files.table import Table
from rhosweep.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

SAMPLES = Path(__file__).with_name("samples")
_DATE = r"(\d{4}(?:-\d\d){0,2})"

_log = logging.getLogger(__name__)


class StudySettings(CachedSettings, ReadOptions):
    """A user's copy of a study's data. Without a `path`, the made-up sample."""

    columns: dict[str, ColumnName] = Field(default={})
    """By role, those whose names are not the usual ones."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_options_of_plain_files(cls, given: Any) -> Any:
        for key in ("target", "drop", "nominal", "text", "numeric", "order_by"):
            if isinstance(given, Mapping) and given.get(key):
                raise ValueError(f"a case study picks its own columns, so it takes no `{key}`")
        return given

    @model_validator(mode="after")
    def _refuse_leaking_order(self) -> Self:
        if self.shuffle and self.kind != "hotels":
            raise ValueError("shuffled, the features would tell of rows that are still to come")
        return self

    @property
    def is_sample(self) -> bool:
        return self.path == type(self).model_fields["path"].default

    def check(self) -> int:
        if self.is_sample:
            _log.warning("This is the made-up sample. For your own data, add --streams FILE.")
        return super().check()


class AmazonSettings(StudySettings):
    """Predict a rating from the customer's and the item's earlier ratings."""

    kind: Literal["amazon"] = "amazon"
    path: Path = SAMPLES / f"{MADE_UP}ratings.csv"

    def table(self) -> Table:
        from rhosweep.data_gen.case_studies.amazon import LAYOUT, ratings_table

        return ratings_table(LAYOUT.read(self.path, self, self.columns))


class HotelsSettings(StudySettings):
    """Predict a hotel review's rating from the stay, the review's length and its lexicon hits."""

    kind: Literal["hotels"] = "hotels"
    path: Path = SAMPLES / f"{MADE_UP}reviews.tsv"
    lexicon: Path | None = None
    shuffle: bool = True
    """Reviews have no dates, and a file that is grouped by rating would give the labels away."""

    def sources(self) -> list[Path]:
        if self.lexicon is None and not self.is_sample:
            raise InputError(
                "the hotels study needs a sentiment lexicon, a table of terms and polarities: "
                "add --lexicon FILE, or `lexicon` in the sweep file"
            )
        return [self.path, self.lexicon or SAMPLES / f"{MADE_UP}lexicon.csv"]

    def table(self) -> Table:
        from rhosweep.data_gen.case_studies.hotels import LAYOUT, reviews_table

        return reviews_table(LAYOUT.read(self.path, self, self.columns), self.sources()[1])


class TweetsSettings(StudySettings):
    """Predict the sentiment of an aspect's next mention."""

    kind: Literal["tweets"] = "tweets"
    path: Path = SAMPLES / f"{MADE_UP}tweets.csv"
    period: str | None = None
    """A year, month or day, or the first and the last: `2020-04`, `2020-03-15..2020-05`."""
    model: str = "en_core_web_sm"
    """The name or folder of spaCy's model."""

    @classmethod
    def path_keys(cls, table: Mapping[str, Any]) -> list[str]:
        model_is_folder = "/" in str(table.get("model"))
        return [*super().path_keys(table), *["model"] * model_is_folder]

    @field_validator("period", mode="before")
    @classmethod
    def _check_period(cls, given: Any) -> str | None:
        # TOML makes a number of a year and a date of a day.
        if given is not None:
            _span(given := str(given))
        return given

    def mentions(self) -> "pd.DataFrame":
        """`time`, `aspect`, `positivity` and any `author`, a row per instance."""
        from rhosweep.data_gen.case_studies.aspects import load
        from rhosweep.data_gen.case_studies.tweets import LAYOUT, scored_mentions

        load(self.model)
        source = LAYOUT.read(self.path, self, self.columns)
        return scored_mentions(source, self.model, _span(self.period) if self.period else None)

    def table(self) -> Table:
        from rhosweep.data_gen.case_studies.tweets import mentions_table

        return mentions_table(self.path, self.mentions())

    def write_converted(self, file: IO[bytes]) -> None:
        from rhosweep.data_gen.case_studies.mentions import write_mentions
        from rhosweep.data_gen.case_studies.tweets import mentions_table
        from rhosweep.data_gen.files.conversion import convert

        mentions = self.mentions()
        description = convert(mentions_table(self.path, mentions), self.text_columns, file)
        write_mentions(file, mentions, self.identity_of(description))


def _span(period: str) -> tuple[np.datetime64, np.datetime64]:
    """Its start, and the first moment after it."""
    if not (ends := re.fullmatch(rf"\s*{_DATE}\s*(?:\.\.\s*{_DATE}\s*)?", period)):
        raise ValueError(f"should be like 2020-04 or 2020-03-15..2020-05, not {period!r}")
    start, last = np.datetime64(ends[1]), np.datetime64(ends[2] or ends[1])
    unit: Any = np.datetime_data(last.dtype)
    stop = last + np.timedelta64(1, unit)
    if start >= stop:
        raise ValueError(f"{period} runs backwards")
    return start, stop
