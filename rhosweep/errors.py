"""The one exception that stands for a user's mistake."""

import difflib
from collections.abc import Iterable

_MOST_CHOICES_LISTED = 40


class InputError(ValueError):
    """A bad sweep file, option or data file. The command line prints it and exits with 2."""


def unknown(what: str, given: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the nearest one that is."""
    valid = list(choices)
    by_folded_case = {choice.casefold(): choice for choice in valid}
    nearest = difflib.get_close_matches(given.casefold(), by_folded_case, n=1)
    hint = f" Did you mean {by_folded_case[nearest[0]]!r}?" if nearest else ""
    listed = ", ".join(valid[:_MOST_CHOICES_LISTED])
    more = ", …" if len(valid) > _MOST_CHOICES_LISTED else ""
    return InputError(f"unknown {what} {given!r}.{hint} Choose from: {listed}{more}")
