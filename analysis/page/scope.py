"""How much of a sweep the page shows, so that a large one costs no more than a middling one."""

from functools import cached_property

import numpy as np
import pandas as pd

from rhosweep.analysis.basis import Value
from rhosweep.analysis.findings import Report
from rhosweep.analysis.means import SeedMeans, seed_means
from rhosweep.analysis.page.fonts import drawable
from rhosweep.analysis.parts import PartReader
from rhosweep.analysis.stats.tradeoffs import USUAL_LAMBDA
from rhosweep.analysis.wording import listed, printable

MOST_LEARNERS = 6
MOST_STREAMS = 30
MOST_STREAMS_OF_ALL_LEARNERS = 48
MOST_CONTENDERS = 20
MOST_SEEDS = 30


class Scope:
    """A report, and the part of it that is shown in detail."""

    def __init__(self, report: Report, figures: bool) -> None:
        self.report, self.basis, self.figures = report, report.means.basis, figures
        self.parts = PartReader(report.sweeps)
        measured = report.means.score.dropna(how="all")
        self.all_learners: list[str] = list(measured.index.unique("learner"))
        self.learners = [name for name in self.all_learners if name in report.verdicts]
        self.learners = self.learners[:MOST_LEARNERS]
        sections = len(self.learners) + self.compares_learners
        self.streams = min(MOST_STREAMS, MOST_STREAMS_OF_ALL_LEARNERS // max(1, sections))

    @property
    def compares_learners(self) -> bool:
        return len(self.all_learners) > 1 or len(self.all_learners) > len(self.learners)

    @cached_property
    def used(self) -> pd.DataFrame:
        """The runs of complete seeds. `run` is the position of each in `report.runs`."""
        used, finished = self.report.means.used, self.report.expected["cpu_seconds"].notna()
        return used.assign(run=(finished.cumsum() - 1).to_numpy()[used.index])

    @cached_property
    def compared(self) -> SeedMeans:
        """The means on which learners are set against each other."""
        if len(self.all_learners) < 2:
            return self.report.means
        return seed_means(self.report.expected, self.basis, shared_seeds=True)

    def unlike_seeds(self) -> list[str]:
        """What to say above `compared`."""
        used = self.compared.used
        seeds = used.groupby(["stream", "learner"])["seed"].agg(frozenset)
        if (seeds.groupby(level="stream").nunique() > 1).any():
            return ["The learners ran on different seeds, which adds noise to their differences."]
        if len(used) < len(self.report.means.used):
            return [
                f"Only seeds that all learners have count here: {listed(used['seed'].unique())}."
            ]
        return []

    def limits(self) -> list[str]:
        """What the page leaves out."""
        verdicts, means = self.report.verdicts, self.report.means
        shown = [verdicts[name].trials for name in self.learners]
        cuts = {
            f"only the first {MOST_LEARNERS} learners have their own sections and are drawn": (
                len(self.all_learners) > MOST_LEARNERS
            ),
            f"only the first {self.streams} streams are drawn and searched for dips": (
                means.score.shape[1] > self.streams
            ),
            f"tests and dips take at most {MOST_CONTENDERS} contenders": (
                max([len(self.all_learners), *(len(one.values) for one in shown)]) > MOST_CONTENDERS
            ),
            f"curves and dips take the first {MOST_SEEDS} seeds": (
                means.used["seed"].nunique() > MOST_SEEDS
            ),
        }
        made = "; ".join(text for text, cut in cuts.items() if cut)
        notes = [f"This sweep is large, so {made}. Verdicts and CSV files use every run."]
        return notes * bool(made) + self._about_figures()

    def _about_figures(self) -> list[str]:
        if not self.figures:
            return ["Figures were turned off."]
        names = [*self.all_learners, *self.report.means.score]
        lacking = [name for name in map(printable, names) if drawable(name) != name]
        return [
            f"No installed font has the letters of {listed(lacking)}, so figures give their code "
            "points. Install one, such as a Noto font, and report again."
        ] * bool(lacking)

    def values(self, learner: str) -> list[Value]:
        """Its grid, or an even sample of it that keeps the best and the usual λ."""
        trials = self.report.verdicts[learner].trials
        if len(trials.values) <= MOST_CONTENDERS:
            return trials.values
        even = np.linspace(0, len(trials.values) - 1, MOST_CONTENDERS - 2).round().astype(int)
        kept = {*even, trials.best}
        return [one for at, one in enumerate(trials.values) if at in kept or one == USUAL_LAMBDA]
