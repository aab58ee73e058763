"""The base of everything that a user can set in a sweep file."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from rhosweep.errors import InputError, unknown


class Settings(BaseModel):
    """Frozen, validated parameters. A misspelt key names the nearest valid one."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", populate_by_name=True, allow_inf_nan=False, defer_build=True
    )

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
