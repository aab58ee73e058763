"""What the classes in river's style share: labels of any kind, parameters, and copies."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from river import base

from rhosweep.data_gen.files.target import MOST_CLASSES
from rhosweep.errors import InputError
from rhosweep.learners.named_features import is_missing


class RiverClassifier(base.Classifier):
    def clone(
        self, new_params: dict[str, Any] | None = None, include_attributes: bool = False
    ) -> Self:
        """An untrained copy, or with `include_attributes` a trained one."""
        if include_attributes and new_params:
            raise InputError("a trained model cannot change its parameters")
        return copy.deepcopy(self) if include_attributes else super().clone(new_params)

    @property
    def _multiclass(self) -> bool:
        return True


def new_labels(
    distinct: Iterable[Any],
    known: Mapping[Any, int],
    most: int = MOST_CLASSES,
    advice: str = "are they measurements?",
) -> list[Any]:
    """Those that are not `known`, if all are fit to be labels."""
    new: list[Any] = []
    for label in distinct:
        try:
            if label in known:
                continue
        except TypeError:
            raise InputError(f"a label is one number, text or tuple, not {label!r}") from None
        if is_missing(label):
            raise InputError("a label is missing: leave out the instances that have none")
        if len(known) + len(new) == most:
            raise InputError(f"{label!r} makes over {most:,} different labels: {advice}")
        new.append(label)
    return new


def distinct_labels(labels: pd.Series) -> tuple[NDArray[np.intp], list[Any]]:
    """Each label's place among the distinct ones, and those."""
    try:
        places, distinct = pd.factorize(labels, use_na_sentinel=False)
    except TypeError:
        for label in labels:
            new_labels([label], {})
        raise
    return places, distinct.tolist()


def plain(given: Any) -> Any:
    """Parameters without numpy's scalars: a grid of them often comes from `np.arange`."""
    if isinstance(given, Mapping):
        return {key: plain(value) for key, value in given.items()}
    return given.item() if isinstance(given, np.generic) else given
