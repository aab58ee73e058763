"""The options of a data file that a command can set."""

from typing import Any

from pydantic import field_validator

from rhosweep.settings import Settings


class FileOverrides(Settings):
    """None leaves a file's own setting alone. `FileSettings` checks the values."""

    target: Any = None
    drop: Any = None
    nominal: Any = None
    text: Any = None
    numeric: Any = None
    order_by: Any = None
    shuffle: Any = None
    text_columns: Any = None
    text_weights: Any = None
    encoding: Any = None
    separator: Any = None
    header: Any = None
    decimal: Any = None
    missing: Any = None
    date_format: Any = None
    sheet: Any = None

    @field_validator("drop", "nominal", "text", "numeric", "missing")
    @classmethod
    def _split_at_commas(cls, given: Any) -> Any:
        if given is None:
            return None
        items = given if isinstance(given, list | tuple) else [given]
        parts = (item.split(",") if isinstance(item, str) else [item] for item in items)
        return [name for names in parts for name in names if name != ""]

    def for_files(self) -> dict[str, Any]:
        return self.model_dump(include=set(FileOverrides.model_fields), exclude_none=True)
