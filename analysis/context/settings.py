"""What a user can set."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from rhosweep.data_gen.files.options import ColumnName, ReadOptions
from rhosweep.settings import Settings

Method = Literal["similarity", "confidence", "both", "mean"]
DEEPEST = 5
Depth = Annotated[int, Field(ge=1, le=DEEPEST)]


class ContextSettings(Settings):
    """The options of `rhosweep context`, which docs/context.md explains."""

    text: ColumnName | None = None
    target: ColumnName | None = None
    classes: dict[Any, Any] = Field(default_factory=dict)
    language: str = "english"
    levels: Depth = 1
    depth: Depth | None = None
    influential: bool = False
    classifier: Any = "naive-bayes"
    estimator: Method | None = None
    tolerance: Annotated[float, Field(ge=0, le=100)] = 5
    window: Annotated[int, Field(ge=10)] | None = None
    order_by: ColumnName | None = None
    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    date_format: str | None = None
    sheet: str | None = None

    @field_validator("classes", mode="before")
    @classmethod
    def _read_pairs(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        pairs = [pair.split("=") for pair in given.split(",")]
        if any(len(pair) != 2 for pair in pairs):
            raise ValueError(f"should be like 0=negative,1=positive, not {given!r}")
        return dict(pairs)

    @classmethod
    def given(cls, options: Mapping[str, Any]) -> "ContextSettings":
        """None stands for the default."""
        return cls.parse({key: value for key, value in options.items() if value is not None})

    def read_options(self, **changes: Any) -> ReadOptions:
        shared = {"encoding", "separator", "header", "date_format", "sheet"}
        return ReadOptions.parse(self.model_dump(include=shared) | changes)
