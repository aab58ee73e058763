"""What a user can say about how a file is read, whatever is then done with it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, StrictInt, field_validator

from rhosweep.data_gen.files.table import Kind, fault, find_column, quoted
from rhosweep.settings import Settings


def _one_or_many(given: Any) -> Any:
    return [given] if isinstance(given, str | int) else given


ColumnName = StrictInt | str
"""A column's name in any letter case, or its position: 1 is the first and -1 the last."""
NO_SEPARATOR = "none"
"""Each line is one cell."""
ColumnNames = Annotated[tuple[ColumnName, ...], BeforeValidator(_one_or_many)]


class ReadOptions(Settings):
    """What is left unset is told from the file."""

    remedy: ClassVar[str] = "correct it"
    """What a user can do about a value that does not fit its column."""

    nominal: ColumnNames = ()
    text: ColumnNames = ()
    numeric: ColumnNames = ()
    order_by: ColumnName | None = None
    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    decimal: Literal[".", ","] | None = None
    missing: Annotated[tuple[str, ...] | None, BeforeValidator(_one_or_many)] = None
    """What stands for a missing value besides an empty cell, in place of the usual marks."""
    date_format: str | None = None
    """In the terms of `strptime`."""
    sheet: str | None = None

    @field_validator("encoding")
    @classmethod
    def _refuse_unknown_encoding(cls, encoding: str | None) -> str | None:
        try:
            "a".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError(f"{encoding!r} is not a text encoding") from None
        return encoding

    @field_validator("separator")
    @classmethod
    def _read_separator(cls, given: str | None) -> str | None:
        separator = "\t" if given in ("tab", r"\t") else given
        if separator is None or separator == NO_SEPARATOR:
            return separator
        if len(separator) != 1 or separator in "\"'\\\r\n\0":
            raise ValueError(
                f"should be one character, such as ';', or 'tab' or 'none', not {given!r}"
            )
        return separator

    @field_validator("date_format")
    @classmethod
    def _refuse_unknown_date_format(cls, given: str | None) -> str | None:
        if given is not None and "%" not in given:
            raise ValueError(f"should be like '%d/%m/%Y', not {given!r}")
        return given

    def kinds(self, path: Path, names: Sequence[str]) -> dict[int, Kind]:
        """The kinds that the user chose, by the column's index."""
        chosen: dict[int, Kind] = {}
        kind: Kind
        for kind in ("nominal", "text", "numeric"):
            for wanted in getattr(self, kind):
                index = find_column(path, names, wanted, f"{kind} column")
                if chosen.setdefault(index, kind) != kind:
                    both = f"{chosen[index]} and {kind}"
                    raise fault(path, f"the column {quoted(names[index])} cannot be both {both}")
        return chosen
