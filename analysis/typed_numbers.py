"""Numbers as people type them: with a decimal point or comma, and perhaps grouped digits."""

import re

_SPELLINGS = {
    decimal: re.compile(
        rf"(?P<whole>[+-]?(?:[1-9]\d{{0,2}}(?:[{grouping}\s'\u2019]\d{{3}})+|\d*))"
        rf"(?:[{decimal}](?P<fraction>\d*))?(?P<exponent>[eE][+-]?\d+)?"
    )
    for decimal, grouping in (".,", ",.")
}


def readings(text: str) -> dict[str, float]:
    """What `text` means, for each decimal mark under which it is a number.

    >>> readings("72,8"), readings("1.234"), readings("many")
    ({',': 72.8}, {'.': 1.234, ',': 1234.0}, {})
    """
    found = {}
    for decimal, spelling in _SPELLINGS.items():
        if match := spelling.fullmatch(text.replace("−", "-")):
            whole, fraction, exponent = match.groups("")
            whole = re.sub(r"[^\d+-]", "", whole)
            if whole.strip("+-") or fraction:
                found[decimal] = float(f"{whole}.{fraction}{exponent}")
    return found
