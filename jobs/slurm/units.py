"""Times and sizes as Slurm and people write them.

>>> minutes("1-12:00:00"), minutes("1:30"), minutes("1.5h"), megabytes("4 GB"), as_time(1500)
(2160, 2, 90, 4096, '1-01:00:00')
"""

import datetime
import math
import re
from typing import Any

from rhosweep.errors import InputError

_MINUTES = {"s": 1 / 60, "m": 1, "h": 60, "d": 1440}
_MEGABYTES = {"m": 1, "g": 2**10, "t": 2**20}
_LEAST_MEGABYTES = 100
_TOO_MANY = 10**9


def minutes(given: Any) -> int:
    """Rounded up, as Slurm does. A bare number is minutes."""
    if isinstance(given, datetime.time):  # TOML's reading of 01:30:00 without quotes.
        given = given.strftime("%H:%M:%S")
    text = str(given).strip().lower()
    unit = r"s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?"
    if found := re.fullmatch(rf"(\d{{1,9}}(?:\.\d+)?) *({unit})?", text):
        total = float(found[1]) * _MINUTES[(found[2] or "m")[0]]
    elif found := re.fullmatch(r"(?:(\d{1,6})-)?(\d{1,6}(?::\d{1,6}){0,2})", text):
        fields = [int(field) for field in found[2].split(":")]
        units = "hms" if found[1] or len(fields) == 3 else "ms"
        total = sum(field * _MINUTES[name] for field, name in zip(fields, units, strict=False))
        total += int(found[1] or 0) * _MINUTES["d"]
    else:
        total = 0
    if not 0 < total < _TOO_MANY:
        raise InputError(f"should be a time like 90, '2h' or '1-12:00:00', not {given!r}")
    return math.ceil(round(total, 6))


def megabytes(given: Any) -> int:
    """A bare number is megabytes, as in Slurm."""
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) *(?:([mgt])(?:i?b)?)?", str(given).strip().lower())
    total = math.ceil(float(found[1]) * _MEGABYTES[found[2] or "m"]) if found else 0
    if not _LEAST_MEGABYTES <= total < _TOO_MANY:
        raise InputError(f"should be like '4G' and at least {_LEAST_MEGABYTES}M, not {given!r}")
    return total


def as_time(total_minutes: int) -> str:
    days, rest = divmod(total_minutes, _MINUTES["d"])
    return f"{f'{days:.0f}-' if days else ''}{rest // 60:02.0f}:{rest % 60:02.0f}:00"
