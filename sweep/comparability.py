"""Whether the runs of a block were timed side by side. ρ stretches any difference in time."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

SEPARATOR = " + "
"""Between the hosts, or CPU models, of a run that was resumed on another."""

SPLITS = {
    "cpu_model": "on different CPU models",
    "engine": "with different kernels",
    "versions": "with different package versions",
    "host": "on different hosts",
    "attempt": "at different times",
}
"""The columns in which a block's runs may differ, gravest first, and how to say it."""


def split_of_runs(columns: Mapping[str, Any], block_lengths: Sequence[int]) -> list[str]:
    """For each row, the gravest of `SPLITS` in its block, or "". A block's rows are adjacent."""
    compared = {name: list(columns[name]) for name in SPLITS if name in columns}
    splits: list[str] = []
    for length in block_lengths:
        rows = slice(len(splits), len(splits) + length)
        differing = (name for name, column in compared.items() if _differ(name, column[rows]))
        splits += [next(differing, "")] * length
    return splits


def _differ(name: str, values: list[str]) -> bool:
    resumed_elsewhere = name in ("host", "cpu_model") and SEPARATOR in values[0]
    return resumed_elsewhere or len(set(values)) > 1


def split_notes(splits: Iterable[str]) -> list[str]:
    """What to tell the reader, given the `split` of each split block."""
    counts = Counter(splits)
    if not counts:
        return []
    ways = ", ".join(f"{counts[name]:,} {text}" for name, text in SPLITS.items() if counts[name])
    blocks = "1 block" if counts.total() == 1 else f"{counts.total():,} blocks"
    return [
        f"The λs of {blocks} were not timed side by side ({ways}), which can sway ρ. "
        "Add --retime to run those blocks again."
    ]
