"""Student's t intervals on means over seeds, which are the rows of each array."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from rhosweep.analysis.stats.trials import Floats

FEWEST_SEEDS = 5
CONFIDENCE = 0.95


def margin(seeds: Floats, candidates: int = 1) -> Floats:
    """Half the interval's width. It holds for whichever of some `candidates` the same runs pick."""
    t = stdtrit(len(seeds) - 1, 1 - (1 - CONFIDENCE) / 2 / candidates)
    return t * seeds.std(axis=0, ddof=1) / np.sqrt(len(seeds))


def margin_of_average(streams: Sequence[Floats], candidates: int = 1) -> Floats:
    """A seed may move all streams alike, so streams are summed seed by seed.

    Those with other numbers of seeds cannot be, and their margins add as in the worst case.
    """
    by_count = defaultdict(list)
    for seeds in streams:
        by_count[len(seeds)].append(seeds)
    margins = [margin(np.sum(alike, axis=0), candidates) for alike in by_count.values()]
    return np.sum(margins, axis=0) / len(streams)
