"""Options that change a sweep without editing its file."""

import os
import re
from pathlib import Path
from typing import Any

from pydantic import Field, StrictInt, field_validator

from rhosweep.data_gen.files.overrides import FileOverrides
from rhosweep.errors import InputError
from rhosweep.sweep.plan import MOST_RUNS
from rhosweep.sweep.sweep_file import Instances, seed_list


class Overrides(FileOverrides):
    """Each takes a Python value, or the text of the command line's option of that name."""

    lambdas: list[float] | None = Field(default=None, min_length=1)
    seeds: Any = None
    instances: Instances | None = None
    trees: StrictInt | None = None
    streams: list[Any] | None = Field(default=None, min_length=1)
    learners: list[str | dict[str, Any]] | None = Field(default=None, min_length=1)
    data: Path | None = None
    lexicon: Path | None = None
    period: str | None = None

    @field_validator("lambdas", mode="before")
    @classmethod
    def _read_lambdas(cls, given: Any) -> Any:
        if isinstance(given, str):
            return _numbers(given)
        return [given] if isinstance(given, int | float) else given

    @field_validator("seeds")
    @classmethod
    def _read_seeds(cls, given: Any) -> Any:
        if isinstance(given, str):
            count = None if "," in given else whole_number(given)
            given = count if isinstance(count, int) else _numbers(given)
        return None if given is None else seed_list(given)

    @field_validator("instances", mode="before")
    @classmethod
    def _read_instances(cls, given: Any) -> Any:
        return whole_number(given)

    @field_validator("streams", "learners", mode="before")
    @classmethod
    def _read_names(cls, given: Any) -> Any:
        items = given if isinstance(given, list) else [given]
        return None if given is None else [name for one in items for name in _names(one)]


def whole_number(given: Any) -> Any:
    """`1000000`, `1_000_000`, `1,000,000` or `1e6` as an int. Anything else is left as it is."""
    if isinstance(given, str) and re.fullmatch(r"\d{1,3}(,\d{3})+", given):
        given = given.replace(",", "")
    try:
        number = float(given) if isinstance(given, str | float) else None
    except ValueError:
        return given
    return int(number) if number is not None and number.is_integer() else given


def _names(given: Any) -> list[Any]:
    # The name of a file may have a comma in it.
    if isinstance(given, str) and not os.path.isfile(given):  # noqa: PTH113
        return [name.strip() for name in given.split(",") if name.strip()]
    return [given]


def _numbers(text: str) -> list[int | float]:
    """`1-3,4.5` as [1, 2, 3, 4.5]."""
    numbers: list[int | float] = []
    for item in filter(None, map(str.strip, text.split(","))):
        if ends := re.fullmatch(r"(\d{1,18})\s*(?:-|–|\.\.)\s*(\d{1,18})", item):
            first, last = map(int, ends.groups())
            if first > last:
                raise InputError(f"the range {item} runs backwards")
            if len(numbers) + last - first >= MOST_RUNS:
                raise InputError(f"too many values: a sweep has at most {MOST_RUNS:,} runs")
            numbers += range(first, last + 1)
        else:
            try:
                numbers.append(whole_number(float(item)))
            except ValueError:
                raise InputError(f"should be like 1-10 or 1,3,6, not {text!r}") from None
    return numbers
