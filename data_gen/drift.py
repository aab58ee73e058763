"""Streams that pass from one concept to the next: abruptly, gradually or in cycles."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializeAsAny,
    field_validator,
    model_validator,
)

from rhosweep.data_gen.generators.base import GeneratedStream, GeneratorSettings, required_length
from rhosweep.data_gen.registry import settings_class
from rhosweep.data_gen.seeds import part_seed
from rhosweep.data_gen.stream import MOST_INSTANCES, Drift, Stream, StreamSettings

MOST_CONCEPTS = 1_000
MOST_DRIFTS = 10_000


def _parse_concept(given: Any) -> GeneratorSettings:
    if isinstance(given, GeneratorSettings):
        return given
    if not isinstance(given, Mapping) or "kind" not in given:
        raise ValueError(f'a concept is a table such as {{ kind = "sea" }}, not {given!r}')
    parameters = settings_class(str(given["kind"]))
    if not issubclass(parameters, GeneratorSettings):
        raise ValueError(f"a concept must be a generator, which {given['kind']!r} is not")
    return parameters.parse(given)


def _share_or_count(value: float) -> float:
    if value >= 1 and value != int(value):
        raise ValueError(f"{value} is neither a share below 1 nor a whole number of instances")
    return value


Concept = Annotated[SerializeAsAny[GeneratorSettings], BeforeValidator(_parse_concept)]
Extent = Annotated[float, Field(ge=0, le=MOST_INSTANCES), AfterValidator(_share_or_count)]
"""Below 1, a share of the stream's length. From 1, a number of instances."""


class DriftSettings(StreamSettings):
    """Concepts in turn, each giving way to the next along a sigmoid. Bifet et al. (2009)."""

    kind: Literal["drift"] = "drift"
    concepts: tuple[Concept, ...]
    positions: tuple[Extent, ...] | None = None
    """The drifts' centres, evenly spaced unless set. After the last concept comes the first."""
    width: tuple[Extent, ...] = (0.0,)
    """One for all drifts, or one each. 0 is a clean cut."""
    cycles: int = Field(1, ge=1, le=MOST_DRIFTS)
    """How often to go through the concepts, when `positions` is not set."""
    like_moa: bool = False
    """Nest the drifts and give all parts one seed, so that each concept replays the same draws."""

    @field_validator("positions", "width", mode="before")
    @classmethod
    def _one_as_list(cls, given: Any) -> Any:
        return [given] if isinstance(given, int | float | str) else given

    @model_validator(mode="after")
    def _check_positions(self) -> Self:
        if not 2 <= len(self.concepts) <= MOST_CONCEPTS:
            raise ValueError(f"concepts: give 2 to {MOST_CONCEPTS:,}, not {len(self.concepts)}")
        if self.positions is not None:
            if self.cycles != 1:
                raise ValueError("give positions or cycles, not both")
            if len(self.positions) < len(self.concepts) - 1:
                raise ValueError(
                    f"positions: {len(self.concepts)} concepts need at least "
                    f"{len(self.concepts) - 1}, not {len(self.positions)}"
                )
            if min(self.positions) < 1 <= max(self.positions):
                raise ValueError("positions: give all as shares below 1, or all as instances")
            if any(later <= earlier for earlier, later in pairwise((0, *self.positions))):
                raise ValueError("positions: each must be above 0 and above the one before")
        if self._drift_count > MOST_DRIFTS:
            raise ValueError(f"{self._drift_count:,} drifts are over the limit of {MOST_DRIFTS:,}")
        if len(self.width) not in (1, self._drift_count):
            raise ValueError(f"width: give one, or one per drift ({self._drift_count})")
        return self

    @model_validator(mode="after")
    def _check_concepts(self) -> Self:
        count = len(self.concepts)
        for index in range(min(count, self._drift_count)):
            old, new = self.concepts[index], self.concepts[(index + 1) % count]
            pair = f"concepts {index + 1} and {(index + 1) % count + 1}"
            if old.stream_schema() != new.stream_schema():
                raise ValueError(f"{pair} differ in their features or classes")
            if old == new:
                raise ValueError(f"{pair} are the same: vary a parameter, such as a model_seed")
        return self

    @property
    def _drift_count(self) -> int:
        return len(self.positions) if self.positions else len(self.concepts) * self.cycles - 1

    def schedule(self, instances: int) -> list[Drift]:
        """Every drift of a stream of this length, also those centred beyond its end."""
        count = self._drift_count
        positions = self.positions or [(index + 1) / (count + 1) for index in range(count)]
        widths = self.width * (count // len(self.width))

        def scaled(extent: float) -> int:
            return round(extent * instances if extent < 1 else extent)

        return [Drift(scaled(at), scaled(over)) for at, over in zip(positions, widths, strict=True)]

    def open(self, seed: int, instances: int | None) -> Stream:
        from rhosweep.data_gen import mixing

        length = required_length(instances)
        schedule = self.schedule(length)
        if self.like_moa:
            fills = [concept.start(seed) for concept in self.concepts]
            stages: mixing.Stages = mixing.NestedStages(schedule, seed)
        else:
            fills = [each.start(part_seed(seed, part)) for part, each in enumerate(self.concepts)]
            stages = mixing.TimedStages(schedule, part_seed(seed, "stages"))
        drifts = tuple(drift for drift in schedule if 0 < drift.position < length)
        schema = self.concepts[0].stream_schema()
        return GeneratedStream(schema, mixing.mixture(fills, stages), length, drifts)

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "concepts": [each.identity() for each in self.concepts]}
