"""What a back end has to do for a plan, given what its folder holds."""

from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path

from rhosweep.analysis.wording import counted, kept_notes
from rhosweep.jobs.checkpoints import Checkpoints
from rhosweep.jobs.tasks import block_size
from rhosweep.sweep.plan import Block, Plan
from rhosweep.sweep.publish import remove_abandoned
from rhosweep.sweep.store import finished_ids, tally_runs


@dataclass(frozen=True)
class Backlog:
    blocks: list[Block]
    done: int
    """Runs of the plan that have a result and are left alone."""
    queued: int
    """Runs that another job is to do."""
    others: int
    """Stored runs that are not of the plan."""

    @property
    def runs(self) -> int:
        return sum(len(block.variants) for block in self.blocks)

    @property
    def instances(self) -> int:
        return sum(map(block_size, self.blocks))

    def summary(self, where: str) -> str:
        if self.blocks or self.queued:
            parts = [f"{counted(self.runs, 'run')} to do {where}" if self.blocks else "No new runs"]
            counts = {"done": self.done, "queued": self.queued}
            parts += [f"{count:,} {state} already" for state, count in counts.items() if count]
            text = f"{'; '.join(parts)}."
        else:
            text = "Every run is done already."
        return "\n".join([*kept_notes(self.others), text])


def take_backlog(
    folder: Path, plan: Plan, retime: bool = False, queued: Set[str] = frozenset()
) -> Backlog:
    """The runs that are neither stored nor `queued`. Clears away what earlier processes left.

    With `retime`, a block that is split, or would be by finishing it, is done again whole.
    """
    remove_abandoned(folder)
    stored = finished_ids(folder)[0]
    split = tally_runs(folder, plan).splits if retime else {}
    checkpoints = Checkpoints(folder)
    checkpoints.discard(stored - queued)
    taken = stored | queued
    blocks = []
    found = done = waiting = 0
    for block in plan.blocks():
        run_ids = block.run_ids()
        finished = sum(run_id in stored for run_id in run_ids)
        found += finished
        is_split = (block.learner.label, block.stream.name, block.seed) in split
        if retime and (is_split or finished < len(run_ids)) and queued.isdisjoint(run_ids):
            checkpoints.discard(run_ids)
            blocks.append(block)
            continue
        left = tuple(v for v, i in zip(block.variants, run_ids, strict=True) if i not in taken)
        if left:
            blocks.append(block._replace(variants=left))
        done += finished
        waiting += len(run_ids) - finished - len(left)
    return Backlog(blocks, done, waiting, len(stored) - found)
