"""Packing blocks into tasks. Each task leaves one result file."""

import heapq
import math
from collections.abc import Callable, Iterable, Sequence

from rhosweep.sweep.plan import Block

Cost = Callable[[Block], float]

_TASKS_AIMED_AT = 128
_TASKS_PER_WORKER = 8
_MOST_RUNS_IN_TASK = 1000


def block_size(block: Block) -> int:
    """The instances that the block's runs see in all."""
    return block.stream.instances * len(block.variants)


def local_tasks(
    blocks: Iterable[Block], workers: int, cost: Cost = block_size
) -> list[list[Block]]:
    """Tasks for a pool: enough to keep it busy to the end, and few files however many runs.

    The costliest come first. Equal ones go seed by seed, so that a sweep cut short has whole seeds
    and the time left is judged from all streams.
    """
    ordered = sorted(blocks, key=lambda block: (-cost(block), block.seed))
    share = sum(map(cost, ordered)) / max(_TASKS_AIMED_AT, _TASKS_PER_WORKER * workers)
    tasks: list[list[Block]] = []
    size, runs = 0.0, 0
    for block in ordered:
        size, runs = size + cost(block), runs + len(block.variants)
        if not tasks or size > share or runs > _MOST_RUNS_IN_TASK:
            tasks.append([])
            size, runs = cost(block), len(block.variants)
        tasks[-1].append(block)
    return tasks


def tasks_wanted(blocks: Iterable[Block], cost: Cost, aimed_at: float) -> int:
    """One for each block that costs `aimed_at` or more, and enough such shares for the others."""
    return math.ceil(sum(min(1.0, cost(block) / aimed_at) for block in blocks))


def balanced_tasks(blocks: Sequence[Block], cost: Cost, count: int) -> list[list[Block]]:
    """At most `count` tasks: each block, costliest first, joins the one that has least so far."""
    tasks: list[list[Block]] = [[] for _ in range(min(count, len(blocks)))]
    loads = [(0.0, 0, index) for index in range(len(tasks))]
    for block in sorted(blocks, key=lambda block: (-cost(block), block.seed)):
        load, held, index = loads[0]
        tasks[index].append(block)
        heapq.heapreplace(loads, (load + cost(block), held + 1, index))
    return tasks
