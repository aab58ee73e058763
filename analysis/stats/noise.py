"""Whether λ changes the score by more than seeds do."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from rhosweep.analysis.rho import RELATIVE_ROUNDING
from rhosweep.analysis.stats.significance import LEVEL, friedman_can_tell, friedman_p, holm
from rhosweep.analysis.stats.trials import Floats, Trials
from rhosweep.analysis.wording import counted


class Noise(NamedTuple):
    p: float
    """Small if λ matters. NaN if there are too few results to tell."""
    test: str
    streams: list[str]
    """Those on which λ matters, where seeds allow a test of each."""

    @property
    def within_noise(self) -> bool:
        return self.p >= LEVEL


def noise(trials: Trials) -> Noise:
    """Test each stream over its seeds, and their average; with one seed, test over streams."""
    repeated = [at for at, seeds in enumerate(trials.scores) if len(seeds) > 1]
    if not repeated:
        streams, values = trials.score.shape
        p = friedman_p(trials.score) if friedman_can_tell(streams, values) else np.nan
        return Noise(p, f"Friedman's test over {counted(streams, 'stream')}", [])
    tables = [trials.scores[at] for at in repeated]
    if len(tables) > 1 and len({len(table) for table in tables}) == 1:
        tables.append(np.mean(tables, axis=0))
    adjusted = holm(np.array([repeated_measures_p(table) for table in tables]))
    of_streams = pd.Series(adjusted[: len(repeated)], [trials.streams[at] for at in repeated])
    return Noise(adjusted.min(), "ANOVA over seeds", list(of_streams.index[of_streams < LEVEL]))


def repeated_measures_p(scores: Floats) -> float:
    """Do the columns differ? Rows are seeds. Greenhouse–Geisser's ε allows unequal spreads."""
    seeds, values = scores.shape
    within = scores - scores.mean(axis=1, keepdims=True)
    effects = within.mean(axis=0)
    residuals = within - effects
    rounding = RELATIVE_ROUNDING * np.abs(scores).max()
    if np.abs(effects).max() <= rounding:
        return 1.0
    if np.abs(residuals).max() <= rounding:
        return 0.0
    squares = (residuals**2).sum()
    statistic = seeds * (seeds - 1) * (effects**2).sum() / squares
    products = residuals.T @ residuals if values < seeds else residuals @ residuals.T
    # From two seeds ε always comes out at its floor, where no difference would ever count.
    freedom = squares**2 / (products**2).sum() if seeds > 2 else values - 1
    return float(fdtrc(freedom, freedom * (seeds - 1), statistic))
