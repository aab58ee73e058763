"""A report on some of the runs, such as those that a paper shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rhosweep.analysis.basis import parse_label
from rhosweep.analysis.wording import lambda_text, listed
from rhosweep.errors import InputError, unknown

# A label such as arf(trees=10, depth=3) has commas of its own.
_COMMA = re.compile(r",(?![^(]*\))")


@dataclass(frozen=True)
class Selection:
    """Each is a list, the text of the option of that name, or None for all."""

    learners: str | Sequence[str] | None = None
    streams: str | Sequence[str] | None = None
    lambdas: Any = None
    seeds: Any = None

    def __bool__(self) -> bool:
        return any(given is not None for given in vars(self).values())

    def rows(self, planned: pd.DataFrame) -> np.ndarray:
        """Positions, with learners and streams in the order given. Those without a λ stay."""
        ranks = np.array(
            [_ranks("stream", planned, self.streams), _ranks("learner", planned, self.learners)]
        )
        kept = ranks.min(axis=0) >= 0
        if self.lambdas is not None or self.seeds is not None:
            from rhosweep.sweep.overrides import Overrides

            numbers = Overrides.parse({"lambdas": self.lambdas, "seeds": self.seeds})
            kept &= _among("λ", planned["lambda"], numbers.lambdas)
            kept &= _among("seed", planned["seed"], numbers.seeds)
        if not kept.any():
            raise InputError("no run is of the chosen learners, streams, λs and seeds at once")
        order = np.lexsort(ranks)
        return order[kept[order]]

    def emptied(self, planned: pd.DataFrame, rows: np.ndarray) -> list[str]:
        """The learners that `lambdas` and `seeds` leave without any of these `rows`."""
        named = Selection(self.learners, self.streams).rows(planned)
        learners = planned["learner"]
        return list(pd.Index(learners.iloc[named].unique()).drop(learners.iloc[rows].unique()))


def _ranks(column: str, runs: pd.DataFrame, given: str | Sequence[str] | None) -> np.ndarray:
    """Of each run's name among those asked for, or -1."""
    names = runs[column].unique().tolist()
    if given is not None:
        texts = [given] if isinstance(given, str) else [*map(str, given)]
        asked = (part for t in texts for part in ([t] if t in names else _COMMA.split(t)))
        found = (name for one in asked if one.strip() for name in _named(column, one, names))
        names = list(dict.fromkeys(found))
    return pd.Index(names).get_indexer(runs[column])


def _named(what: str, given: str, names: list[str]) -> list[str]:
    """`arf` also stands for `ARF`, `arf(trees=10)` and `first/arf`."""

    def spellings(name: str) -> set[str]:
        whole = {name, parse_label(name)[0]}
        return {text.casefold() for one in whole for text in (one, one.rpartition("/")[2])}

    if (given := given.strip()) in names:
        return [given]
    if not (found := [name for name in names if given.casefold() in spellings(name)]):
        raise unknown(what, given, names)
    return found


def _among(what: str, values: pd.Series, chosen: Sequence[float] | None) -> np.ndarray:
    if chosen is None:
        return np.ones(len(values), bool)
    present = sorted(values.dropna().unique())
    if absent := sorted(set(chosen) - set(present)):
        raise InputError(
            f"no run has {what} {listed(map(lambda_text, absent))}. "
            f"There are: {listed(map(lambda_text, present)) or 'none'}"
        )
    return (values.isin(chosen) | values.isna()).to_numpy()
