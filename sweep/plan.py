"""A resolved sweep: which runs there are, and the blocks that they form.

A plan is the product learners × streams × seeds × λ, kept as its factors, so it stays small
however many runs it has. It is plain data: reading one imports no learner and opens no data file.
"""

import hashlib
import itertools
import json
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

MOST_RUNS = 1_000_000


def fingerprint(value: Any) -> str:
    """A short hash of a JSON value."""
    return _hash(json.dumps(value, sort_keys=True))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


@dataclass(frozen=True)
class PlannedStream:
    """A named stream, cut to the length that every run on it has."""

    name: str
    parameters: dict[str, Any]
    """What `parse_stream` turns back into settings."""
    instances: int
    fingerprint: str
    """Of the settings' identity, so of a file's content and not of its path."""


@dataclass(frozen=True)
class Variant:
    """A learner at one λ. A learner that has no such parameter has one variant, with None."""

    lambda_value: float | None
    parameters: dict[str, Any]
    """What `parse_learner` turns back into settings."""
    fingerprint: str


@dataclass(frozen=True)
class PlannedLearner:
    """A learner with every parameter fixed but λ."""

    name: str
    """The `name` of its table in the sweep file, or else its kind."""
    axes: dict[str, Any]
    """Its place on that table's axes other than λ, by dotted key: `{"trees": 100}`."""
    variants: tuple[Variant, ...]
    family: str | None = field(default=None, compare=False)
    """Its fingerprint at λ = 1, so the same for any λs of it. The earliest plans lack this."""

    @cached_property
    def label(self) -> str:
        """What tables call it, unique in its plan: `arf`, or `arf(trees=100)`."""
        place = ", ".join(f"{key}={_as_typed(value)}" for key, value in self.axes.items())
        return f"{self.name}({place})" if place else self.name


def _as_typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Block(NamedTuple):
    """Runs of one learner that share stream and seed. They are timed side by side."""

    learner: PlannedLearner
    stream: PlannedStream
    seed: int
    variants: tuple[Variant, ...]
    """One for each run: all of the learner's, or those still to do."""

    def run_id(self, variant: Variant) -> str:
        """A hash of all that decides the run's result. Names have no part in it."""
        stream = self.stream
        return _hash(f"{variant.fingerprint} {stream.fingerprint} {stream.instances} {self.seed}")

    def run_ids(self) -> list[str]:
        return [self.run_id(variant) for variant in self.variants]

    def without(self, run_ids: Collection[str]) -> "Block":
        """The block less these runs."""
        left = tuple(variant for variant in self.variants if self.run_id(variant) not in run_ids)
        return self._replace(variants=left)

    def names(self, variant: Variant) -> dict[str, Any]:
        """What identifies a run to a reader, as columns of the store. No λ is NaN."""
        return {
            "learner": self.learner.label,
            "stream": self.stream.name,
            "lambda": float("nan") if variant.lambda_value is None else variant.lambda_value,
            "seed": self.seed,
        }


@dataclass(frozen=True)
class Plan:
    """All runs of a sweep, in order of learner, stream, seed and λ."""

    learners: tuple[PlannedLearner, ...]
    streams: tuple[PlannedStream, ...]
    seeds: tuple[int, ...]
    module_folder: str | None = None
    """Where the modules of the user's own learners are looked for, after `sys.path`."""
    slurm: dict[str, Any] = field(default_factory=dict, compare=False)
    """The sweep file's `[slurm]`, for those who go on from the folder. It is no part of `id`."""
    limits: dict[str, int | None] = field(default_factory=dict, compare=False)
    """Likewise, the `instances` asked of each stream. A file may grow, and None reads it whole."""

    @cached_property
    def id(self) -> str:
        return fingerprint(self.to_json())

    @property
    def run_count(self) -> int:
        variants = sum(len(learner.variants) for learner in self.learners)
        return variants * len(self.streams) * len(self.seeds)

    def blocks(self) -> Iterator[Block]:
        for learner, stream, seed in itertools.product(self.learners, self.streams, self.seeds):
            yield Block(learner, stream, seed, learner.variants)

    def block(self, learner: int, stream: int, seed: int, variants: list[int] | None) -> Block:
        """A block by the positions of its learner, its stream and, if not all, its variants."""
        every = self.learners[learner].variants
        chosen = every if variants is None else tuple(every[at] for at in variants)
        return Block(self.learners[learner], self.streams[stream], seed, chosen)

    def edited_since(self, earlier: "Plan") -> list[str]:
        """The learners and streams whose settings are the same, but not their code or data."""
        then, now = earlier._parts(), self._parts()
        edited = (
            key[1]
            for key, (parameters, code) in now.items()
            if key in then and then[key][0] == parameters and then[key][1] != code
        )
        return list(dict.fromkeys(edited))

    def _parts(self) -> dict[tuple[Any, ...], tuple[dict[str, Any], str]]:
        streams: dict[tuple[Any, ...], Any] = {
            ("stream", s.name): (s.parameters, s.fingerprint) for s in self.streams
        }
        return streams | {
            (learner.label, learner.name, one.lambda_value): (one.parameters, one.fingerprint)
            for learner in self.learners
            for one in learner.variants
        }

    def to_json(self) -> dict[str, Any]:
        # Not `asdict`, whose deep copies would take seconds on a large grid.
        learners = [
            {
                "name": one.name,
                "axes": one.axes,
                "variants": [vars(each) for each in one.variants],
                "family": one.family,
            }
            for one in self.learners
        ]
        return {
            "learners": learners,
            "streams": [asdict(stream) for stream in self.streams],
            "seeds": list(self.seeds),
            "module_folder": self.module_folder,
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        learners = tuple(
            PlannedLearner(
                one["name"],
                one["axes"],
                tuple(Variant(**each) for each in one["variants"]),
                one.get("family"),
            )
            for one in saved["learners"]
        )
        streams = tuple(PlannedStream(**stream) for stream in saved["streams"])
        slurm, limits = saved.get("slurm", {}), saved.get("limits", {})
        return cls(learners, streams, tuple(saved["seeds"]), saved["module_folder"], slurm, limits)
