"""What a user can say about a data file."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, StrictInt, field_validator

from rhosweep.data_gen.stream import Stream, StreamSettings

if TYPE_CHECKING:
    from rhosweep.data_gen.files.source import Source


class FileSettings(StreamSettings):
    """The rows of a file, in the file's order. The seed changes nothing."""

    kind: Literal["file"] = "file"
    path: Path
    target: StrictInt | str = -1
    """A column's name in any letter case, or its position: 1 is the first and -1 the last."""
    text_columns: int = Field(default=1024, ge=1, le=65_536)
    """How many word counts stand for each text column."""
    encoding: str | None = None
    """None detects it from the start of the file."""

    @field_validator("encoding")
    @classmethod
    def _refuse_unknown_encoding(cls, encoding: str | None) -> str | None:
        try:
            "a".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError(f"{encoding!r} is not a text encoding") from None
        return encoding

    def open(self, seed: int, instances: int | None) -> Stream:
        return self._source().open(instances)

    def check(self) -> int:
        """Read the whole file, raising `InputError` at a fault. Return its labelled rows."""
        return self._source().check()

    def identity(self) -> dict[str, Any]:
        version = {"kind": self.kind, "algorithm_version": self.algorithm_version}
        return version | self._source().identity

    def _source(self) -> "Source":
        from rhosweep.data_gen.files.source import source_of

        return source_of(self)
