"""river's generators and data sets as streams."""

import functools
import itertools
import json
import math
from collections import defaultdict
from collections.abc import Iterator
from importlib import metadata
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import ConfigDict, model_validator

from rhosweep.data_gen.generators.base import required_length
from rhosweep.data_gen.named_classes import check_arguments, construct, find
from rhosweep.data_gen.schema import Feature, Schema
from rhosweep.data_gen.seeds import part_seed
from rhosweep.data_gen.stream import Chunk, Stream, StreamSettings
from rhosweep.errors import InputError, unknown

_SURVEYED = 10_000
"""Instances of an endless stream that decide its features and classes."""
_MOST_FEATURES = 10_000
_MOST_LEVELS = 1_000


class _Survey(NamedTuple):
    levels: dict[Any, list[Any] | None]
    """By feature. None is numeric."""
    labels: list[Any]
    length: int | None


class RiverStreamSettings(StreamSettings):
    """`kind` is a name such as `river:datasets.synth.SEA`, and other keys are its arguments."""

    model_config = ConfigDict(extra="allow")

    nominal: tuple[str | int, ...] = ()
    """Features whose numbers are categories."""

    @model_validator(mode="after")
    def _check_arguments(self) -> Self:
        from river.datasets.base import Dataset

        if not (isinstance(found := find(self.kind), type) and issubclass(found, Dataset)):
            raise ValueError(f"{self.kind!r} is not one of river's data sets or generators")
        check_arguments(self.model_dump(exclude={"nominal"}), offered=())
        return self

    def dataset(self, seed: int) -> Any:
        def seeds(place: str) -> dict[str, int]:
            own = (part_seed(seed, place) if place else seed) % 2**32
            return {"seed": own, "seed_sample": own, "seed_model": 1, "seed_tree": 1}

        return construct(self.model_dump(exclude={"nominal"}), seeds)

    def check(self) -> int | None:
        return _survey(self.model_dump_json()).length

    def open(self, seed: int, instances: int | None) -> Stream:
        survey = _survey(self.model_dump_json())
        length = instances if survey.length else required_length(instances)
        return RiverStream(itertools.islice(self.dataset(seed), length), survey)

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "river": metadata.version("river")}


class RiverStream(Stream):
    def __init__(self, examples: Iterator[tuple[dict[Any, Any], Any]], survey: _Survey) -> None:
        self._examples = examples
        self._codes = {name: levels and _codes(levels) for name, levels in survey.levels.items()}
        self._columns, self._classes = _codes(list(survey.levels)), _codes(survey.labels)
        features = [
            Feature(str(name), tuple(map(str, levels)) if levels else None)
            for name, levels in survey.levels.items()
        ]
        self.schema = Schema(tuple(features), tuple(map(str, survey.labels)))

    def read(self, rows: int) -> Chunk:
        features, labels = [], []
        for x, y in itertools.islice(self._examples, rows):
            row = [math.nan] * len(self._columns)
            try:
                for name, value in x.items():
                    if value is not None:
                        codes = self._codes[name]
                        row[self._columns[name]] = codes[value] if codes else value
                labels.append(self._classes[y])
            except KeyError as error:
                raise InputError(
                    f"{error} is a feature, level or class that the first {_SURVEYED:,} "
                    "instances of this generator did not have"
                ) from None
            features.append(row)
        shape = (len(labels), len(self._columns))
        return Chunk(np.array(features, np.float64).reshape(shape), np.array(labels, np.int32))


def _codes(values: list[Any]) -> dict[Any, int]:
    return {value: code for code, value in enumerate(values)}


@functools.cache
def _survey(settings_json: str) -> _Survey:
    settings = RiverStreamSettings.parse(json.loads(settings_json))
    try:
        return _read_through(settings.dataset(seed=1), {str(name) for name in settings.nominal})
    except Exception as error:  # river checks its arguments only as it uses them.
        raise InputError(f"{settings.kind}: {error}") from error


def _read_through(dataset: Any, nominal: set[str]) -> _Survey:
    from river.datasets import base

    if dataset.task not in (base.BINARY_CLF, base.MULTI_CLF):
        raise InputError(f"this is for {dataset.task.lower()}, and a sweep needs one class a row")
    if isinstance(dataset, base.RemoteDataset) and not dataset.is_downloaded:
        raise InputError("this does not come with river: call its download() method first")
    endless = isinstance(dataset, base.SyntheticDataset) and not dataset.n_samples
    levels: dict[Any, set[Any]] = defaultdict(set)
    labels, length = set(), 0
    for x, y in itertools.islice(dataset, _SURVEYED if endless else None):
        labels.add(y)
        length += 1
        for name, value in x.items():
            seen = levels[name]
            if value is not None and (isinstance(value, str) or str(name) in nominal):
                seen.add(value)
            elif not (value is None or isinstance(value, Real | np.bool_)):
                raise InputError(f"feature {name!r} is neither a number nor a category: {value!r}")
            if len(seen) > _MOST_LEVELS:
                raise InputError(f"feature {name!r} has over {_MOST_LEVELS:,} different values")
        if len(levels) > _MOST_FEATURES:
            raise InputError(f"there are over {_MOST_FEATURES:,} features")
    for name in sorted(nominal - set(map(str, levels))):
        raise unknown("feature", name, map(str, levels))
    if endless and dataset.n_classes and labels < set(range(dataset.n_classes)):
        labels |= set(range(dataset.n_classes))
    by_feature = {name: sorted(seen) or None for name, seen in levels.items()}
    return _Survey(by_feature, sorted(labels), None if endless else length)
