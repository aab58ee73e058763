"""From blocks to the elements of job arrays."""

from collections.abc import Sequence

from rhosweep.jobs.pilot import Estimate
from rhosweep.jobs.slurm.settings import SlurmSettings
from rhosweep.jobs.tasks import balanced_tasks, block_size, tasks_wanted
from rhosweep.sweep.plan import Block

_USUAL_MAX_ARRAY_SIZE = 1001
_MOST_AUTO_TASKS = 1000


def packed(
    blocks: Sequence[Block], estimate: Estimate | None, settings: SlurmSettings
) -> list[list[Block]]:
    """Tasks as `pack` asks, or fewer and longer ones where the site's limits leave no room."""
    cost = estimate.seconds if estimate else block_size
    if settings.pack == "run":
        blocks = [block._replace(variants=(one,)) for block in blocks for one in block.variants]
    counts = [len(blocks)]
    if settings.pack == "auto":
        counts.append(_MOST_AUTO_TASKS)
        if estimate:
            counts.append(max(1, tasks_wanted(blocks, cost, 60 * settings.task_minutes)))
    if settings.max_jobs:
        counts.append(settings.max_jobs - 1)  # One is the reducer.
    if settings.max_parallel and not can_throttle(settings):
        counts.append(settings.max_parallel)
    return balanced_tasks(blocks, cost, min(counts))


def can_throttle(settings: SlurmSettings) -> bool:
    return settings.has_options_of("14.11")


def largest_array(settings: SlurmSettings) -> int:
    return settings.max_array_size or _USUAL_MAX_ARRAY_SIZE


def array_sizes(tasks: int, settings: SlurmSettings) -> list[int]:
    """`MaxArraySize` caps the index, so each array starts at 0 and is told its first task."""
    most = largest_array(settings)
    return [min(most, tasks - first) for first in range(0, tasks, most)]
