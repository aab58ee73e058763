"""Labels of any kind, as the class indices that learners read."""

from collections.abc import Iterable, Set
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rhosweep.data_gen.files.target import MOST_CLASSES
from rhosweep.errors import InputError
from rhosweep.learners.named_features import as_frame, is_missing


def as_series(labels: Any) -> pd.Series:
    if isinstance(labels, Set):
        raise InputError("y needs one label a row, and a set has no order")
    if len(getattr(labels, "shape", ())) < 2:
        return pd.Series(labels.to_pandas() if hasattr(labels, "to_pandas") else labels)
    if labels.shape[1:] != (1,):
        raise InputError(f"y needs one label a row, and has the shape {labels.shape}")
    return as_frame(labels).iloc[:, 0]


class NamedLabels:
    """A label gets the next index when it first comes."""

    def __init__(self, most: int = MOST_CLASSES, advice: str = "are they measurements?") -> None:
        self._most, self._advice = most, advice
        self.labels: list[Any] = []
        self.indices: dict[Any, int] = {}

    def index(self, label: Any) -> int:
        try:
            return self.indices[label]
        except (KeyError, TypeError):
            self.check([label])
        self.indices[label] = len(self.labels)
        self.labels.append(label)
        return len(self.labels) - 1

    def index_all(self, labels: pd.Series) -> NDArray[np.int32]:
        """If one is refused, none is added."""
        try:
            places, distinct = pd.factorize(labels, use_na_sentinel=False)
        except TypeError:
            for label in labels:
                self.check([label])
            raise
        self.check(distinct.tolist())
        return np.array([*map(self.index, distinct.tolist())], np.int32)[places]

    def keep(self, count: int) -> None:
        """Forget all but the first `count`."""
        while len(self.labels) > count:
            del self.indices[self.labels.pop()]

    def check(self, distinct: Iterable[Any]) -> None:
        count = len(self.labels)
        for label in distinct:
            try:
                count += label not in self.indices
            except TypeError:
                raise InputError(f"a label is one number, text or tuple, not {label!r}") from None
            if is_missing(label):
                raise InputError("a label is missing: leave out the instances that have none")
            if count > self._most:
                many = f"over {self._most:,} different labels"
                raise InputError(f"{label!r} makes {many}: {self._advice}")
