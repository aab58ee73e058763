"""river's generators and data sets as streams, and a user's own in the same style."""

import functools
import itertools
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sized
from importlib import metadata
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import ConfigDict, model_validator

from rhosweep.data_gen.generators.base import required_length
from rhosweep.data_gen.named_classes import RIVER, NamedSettings, check_arguments, construct, find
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

        found = find(self.kind)
        if self.kind.startswith(RIVER) and not (
            isinstance(found, type) and issubclass(found, Dataset)
        ):
            raise ValueError(f"{self.kind!r} is not one of river's data sets or generators")
        check_arguments(self.model_dump(exclude={"nominal"}), offered=("seed",))
        return self

    def dataset(self, seed: int) -> Any:
        def seeds(place: str) -> dict[str, int]:
            own = (part_seed(seed, place) if place else seed) % 2**32
            fixed = {"seed_model": 1, "seed_tree": 1}
            return dict.fromkeys(["seed", "seed_sample", "random_state"], own) | fixed

        return construct(self.model_dump(exclude={"nominal"}), seeds)

    def survey(self, seed: int, instances: int | None) -> _Survey:
        return _survey(type(self), self.model_dump_json(), 1, _SURVEYED)

    def check(self) -> int | None:
        return self.survey(1, _SURVEYED).length

    def open(self, seed: int, instances: int | None) -> Stream:
        survey = self.survey(seed, instances)
        length = instances if survey.length else required_length(instances)
        return RiverStream(itertools.islice(_examples(self.dataset(seed)), length), survey)

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "river": metadata.version("river")}


class OwnStreamSettings(NamedSettings, RiverStreamSettings):
    """`kind` names a function or class that gives pairs (x, y), or the arrays (X, y)."""

    model_config = ConfigDict(extra="allow")

    def survey(self, seed: int, instances: int | None) -> _Survey:
        """Of the very instances of a run, since a drift may bring a class at any point."""
        return _survey(type(self), self.model_dump_json(), seed, instances or _SURVEYED)


def _examples(given: Any) -> Iterator[tuple[Any, Any]]:
    """As river has them. Features without names are called 0, 1, …."""
    if isinstance(given, tuple) and len(given) == 2 and np.ndim(given[0]) == 2:
        features, labels = given
        if hasattr(features, "to_dict"):
            cells = features.apply(_with_text_levels).astype(object)
            features = cells.where(features.notna(), None).to_dict("records")
        given = zip(features, np.ravel(labels).tolist(), strict=True)
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        raise InputError(
            f"it should give pairs (x, y) or arrays (X, y), not {type(given).__name__}"
        )
    for x, y in given:
        if isinstance(x, str | Real):
            raise InputError(f"x should be a dict or a row of features, not {x!r}")
        yield x if hasattr(x, "items") else dict(enumerate(x)), y


def _with_text_levels(column: Any) -> Any:
    return column.cat.rename_categories(str) if column.dtype == "category" else column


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
                    if value is not None and value == value:
                        codes = self._codes[name]
                        row[self._columns[name]] = codes[value] if codes else value
                labels.append(self._classes[y])
            except KeyError as error:
                raise InputError(
                    f"{error} is a feature, level or class that the first {_SURVEYED:,} "
                    "instances did not have, or the seed does not fix the instances"
                ) from None
            features.append(row)
        shape = (len(labels), len(self._columns))
        return Chunk(np.array(features, np.float64).reshape(shape), np.array(labels, np.int32))


def _codes(values: list[Any]) -> dict[Any, int]:
    return {value: code for code, value in enumerate(values)}


@functools.lru_cache(maxsize=64)
def _survey(kind: type[RiverStreamSettings], settings_json: str, seed: int, most: int) -> _Survey:
    settings = kind.parse(json.loads(settings_json))
    try:
        return _read_through(settings.dataset(seed), {str(n) for n in settings.nominal}, most)
    except Exception as error:  # river checks its arguments only as it uses them.
        raise InputError(f"{settings.kind}: {error}") from error


def _is_whole(dataset: Any) -> bool:
    """Whether it is known to end."""
    from river.datasets import base

    if not isinstance(dataset, base.Dataset):
        return isinstance(dataset, Sized)
    if dataset.task not in (base.BINARY_CLF, base.MULTI_CLF):
        raise InputError(f"this is for {dataset.task.lower()}, and a sweep needs one class a row")
    if isinstance(dataset, base.RemoteDataset) and not dataset.is_downloaded:
        call = f"from river import datasets; datasets.{type(dataset).__name__}().download()"
        raise InputError(f'this does not come with river: first run python -c "{call}"')
    return not isinstance(dataset, base.SyntheticDataset) or bool(dataset.n_samples)


def _read_through(dataset: Any, nominal: set[str], most: int) -> _Survey:
    from rhosweep.data_gen.files.target import MOST_CLASSES

    whole, examples = _is_whole(dataset), _examples(dataset)
    levels: dict[Any, set[Any]] = defaultdict(set)
    labels, numeric, length = set(), set(), 0
    for x, y in itertools.islice(examples, None if whole else most):
        if y is None or y != y or (isinstance(y, float | np.floating) and y % 1):
            raise InputError(f"instance {length + 1:,} has the label {y}, which is no class")
        labels.add(y)
        length += 1
        for name, value in x.items():
            seen = levels[name]
            if value is None or value != value:
                continue
            if isinstance(value, str) or str(name) in nominal:
                seen.add(value)
            elif isinstance(value, Real | np.bool_):
                numeric.add(name)
            else:
                raise InputError(f"feature {name!r} is neither a number nor a category: {value!r}")
            if len(seen) > _MOST_LEVELS:
                raise InputError(f"feature {name!r} has over {_MOST_LEVELS:,} different values")
        if len(levels) > _MOST_FEATURES:
            raise InputError(f"there are over {_MOST_FEATURES:,} features")
    for name in sorted(nominal - set(map(str, levels))):
        raise unknown("feature", name, map(str, levels))
    for name in numeric:
        if levels[name]:
            raise InputError(
                f"feature {name!r} has numbers, and text such as {min(levels[name])!r}"
            )
    if not length:
        raise InputError("it gives no instances")
    endless = not whole and next(examples, None) is not None
    if endless and labels < (stated := set(range(getattr(dataset, "n_classes", None) or 0))):
        labels = stated
    if len(labels) > MOST_CLASSES:
        raise InputError(f"there are over {MOST_CLASSES:,} classes")
    by_feature = {name: sorted(seen) or None for name, seen in levels.items()}
    return _Survey(by_feature, sorted(labels), None if endless else length)
