"""Keeping users' text from running as a formula when a spreadsheet opens a CSV file."""

import re

# Signed numbers and lone signs are harmless. Apostrophes before a formula get one more, so that
# two texts never become one and `unguarded` undoes `guarded` exactly.
_FORMULA = re.compile(r"(?![+-]\d*\.?\d+\Z)'*\s*[=+@-].", re.DOTALL)


def guarded(text: str) -> str:
    """`text`, after an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text
