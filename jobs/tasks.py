"""Packing blocks into tasks. Each task leaves one result file."""

import math
from collections.abc import Iterable

from rhosweep.sweep.plan import Block

_TASKS_AIMED_AT = 128
_TASKS_PER_WORKER = 8
_MOST_RUNS_IN_TASK = 1000


def block_size(block: Block) -> int:
    """The instances that the block's runs see in all."""
    return block.stream.instances * len(block.variants)


def local_tasks(blocks: Iterable[Block], workers: int) -> list[list[Block]]:
    """Tasks for a pool: enough to keep it busy to the end, and few files however many runs.

    The largest come first. Equal ones go seed by seed, so that a sweep cut short has whole seeds
    and the time left is judged from all streams.
    """
    ordered = sorted(blocks, key=lambda block: (-block_size(block), block.seed))
    aimed_at = max(_TASKS_AIMED_AT, _TASKS_PER_WORKER * workers)
    share = math.ceil(sum(map(block_size, ordered)) / aimed_at)
    tasks: list[list[Block]] = []
    size = runs = 0
    for block in ordered:
        size, runs = size + block_size(block), runs + len(block.variants)
        if not tasks or size > share or runs > _MOST_RUNS_IN_TASK:
            tasks.append([])
            size, runs = block_size(block), len(block.variants)
        tasks[-1].append(block)
    return tasks
