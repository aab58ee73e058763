"""The one exception that stands for a user's mistake."""

import difflib
import re
from collections.abc import Iterable

_MOST_CHOICES_LISTED = 40
_MOST_CHARACTERS = 1000


class InputError(ValueError):
    """A bad sweep file, option or data file, in one line. A command then exits with 2."""

    def __init__(self, message: str) -> None:
        # It may quote any value, of any size. Where and why stand at its ends.
        if len(message) > _MOST_CHARACTERS:
            message = f"{message[:600]} … {message[-300:]}"
        super().__init__(re.sub(r"[\0-\x1f\x7f-\x9f]", " ", message))


def unknown(what: str, given: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the nearest one that is."""
    valid = list(choices)
    by_folded_case = {choice.casefold(): choice for choice in valid}
    nearest = difflib.get_close_matches(given.casefold(), by_folded_case, n=1)
    hint = f" Did you mean {by_folded_case[nearest[0]]!r}?" if nearest else ""
    listed = ", ".join(valid[:_MOST_CHOICES_LISTED])
    more = ", …" if len(valid) > _MOST_CHOICES_LISTED else ""
    return InputError(f"unknown {what} {given!r}.{hint} Choose from: {listed}{more}")
