"""Phrases that notes and tables share."""

from collections.abc import Iterable

_MOST_LISTED = 10


def lambda_text(value: float | str) -> str:
    """3 rather than 3.0, with no digit lost. Other parameters' values may be text."""
    return value if isinstance(value, str) else repr(float(value)).removesuffix(".0")


def p_text(p: float) -> str:
    return "p<0.001" if p < 0.001 else f"p={p:.{3 if p < 0.1 else 2}f}"


def p_cell(p: float) -> str:
    """Under a heading that says p."""
    return p_text(p).removeprefix("p").removeprefix("=")


def share_text(share: float) -> str:
    """A share of resamples, which never show that something is certain or impossible."""
    return ">99%" if share > 0.99 else "<1%" if share < 0.01 else f"{share:.0%}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(items: Iterable[object], separator: str = ", ") -> str:
    """The first few of `items`, and how many more there are."""
    texts = [str(item) for item in items]
    more = f" and {len(texts) - _MOST_LISTED:,} more" if len(texts) > _MOST_LISTED else ""
    return separator.join(texts[:_MOST_LISTED]) + more


def joined(texts: Iterable[str]) -> str:
    """`2, 3 and 4`."""
    *others, last = texts
    return f"{', '.join(others)} and {last}" if others else last


def of_learner(learner: str) -> str:
    """Nothing for the unnamed learner of a table that has no `learner` column."""
    return f" of {learner}" if learner else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """A name must not move the cursor or break a row."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def kept_notes(runs: int) -> list[str]:
    """What to say of stored runs that the current plan leaves out."""
    kept = f"Kept, but not part of this sweep: {counted(runs, 'run')} of other settings."
    return [f"{kept} `rhosweep merge DIR` brings back those that fit."] if runs else []
