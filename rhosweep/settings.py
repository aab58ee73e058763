"""The base of everything that a user can set in a sweep file."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from rhosweep.errors import InputError, unknown

OWN_MODULES: dict[str, int | None] = {}
"""Each module of a user's that defines settings, with its `modified` at that moment."""


def modified(module: str) -> int | None:
    source = getattr(sys.modules.get(module), "__file__", None)
    return Path(source).stat().st_mtime_ns if source and Path(source).exists() else None


class Settings(BaseModel):
    """Frozen, validated parameters. A misspelt key names the nearest valid one."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", populate_by_name=True, allow_inf_nan=False, defer_build=True
    )

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__module__.partition(".")[0] not in ("rhosweep", "river", "__main__"):
            OWN_MODULES[cls.__module__] = modified(cls.__module__)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and cls.model_config["extra"] == "forbid":
            keys = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in keys and key not in cls.model_fields:
                    raise unknown("key", str(key), keys)
        return given

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Validate `given`, raising a one-line `InputError` about its first fault."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(str(part) for part in fault["loc"])
            if fault["type"] == "value_error":
                cause = str(fault["ctx"]["error"])
            elif fault["type"] == "missing":
                cause = "is required"
            else:
                cause = f"{fault['msg'].removeprefix('Input ')}, not {fault['input']!r}"
            raise InputError(f"{where}: {cause}" if where else cause) from None
