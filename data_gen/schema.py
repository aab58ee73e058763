"""What the columns and labels of a stream mean."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Feature:
    """One column. A nominal one holds indices into `levels`; a numeric one has no levels."""

    name: str
    levels: Sequence[str] | None = None
    counts_words: bool = False
    """Whether this numeric column is one of those that a text is hashed into."""


@dataclass(frozen=True)
class Schema:
    """The features in column order, and the classes that labels index."""

    features: tuple[Feature, ...]
    classes: tuple[str, ...]
    target: str = "class"
