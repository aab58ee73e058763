"""Which λ is best and how sure that is, in plain words."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rhosweep.analysis.basis import Value
from rhosweep.analysis.rho import RhoTable, rho_table
from rhosweep.analysis.stats.bootstrap import Uncertainty, interval_table, uncertainty
from rhosweep.analysis.stats.intervals import FEWEST_SEEDS
from rhosweep.analysis.stats.noise import Noise, noise
from rhosweep.analysis.stats.tradeoffs import USUAL_LAMBDA, gains, smaller_grids
from rhosweep.analysis.stats.trials import Trials, highest, trials_of
from rhosweep.analysis.wording import counted, listed, p_text, share_text

_MOST_NAMED = 10
_GRIDS_NAMED = 3


@dataclass(frozen=True, repr=False)
class Verdict:
    """One learner's. Printing it gives `headline` and then `reasons`."""

    trials: Trials
    uncertainty: Uncertainty | None
    """None with too few seeds."""
    intervals: pd.DataFrame
    """As `rho_intervals` gives them."""
    noise: Noise
    grids: pd.DataFrame
    """As `grid_sensitivity` gives them."""
    gains: pd.DataFrame | None
    """As `against_default` gives them. None unless λ=6 is in the grid and is not the best."""

    @property
    def best(self) -> Value:
        return self.trials.values[self.trials.best]

    @property
    def contenders(self) -> list[Value]:
        """The λs that cannot be told apart from the best, itself included."""
        kept = self.uncertainty.contends if self.uncertainty else [True] * len(self.intervals)
        return list(itertools.compress(self.trials.values, kept))

    @property
    def is_clear(self) -> bool:
        return len(self.contenders) == 1

    @property
    def headline(self) -> str:
        if self.is_clear:
            return f"{self._named([self.best])} is best."
        if self.uncertainty:
            return f"{self._named(self.contenders)} cannot be told apart."
        tied = list(self.intervals.index[highest(self.intervals["rho"].to_numpy())])
        lead = "tie for" if tied[1:] else "has"
        return (
            f"{self._named(tied)} {lead} the highest ρ, but there are too few seeds "
            "to say how sure that is."
        )

    @property
    def reasons(self) -> list[str]:
        sentences = (self._lead(), self._noise(), self._gain(), self._grid())
        return [sentence for sentence in sentences if sentence]

    def __repr__(self) -> str:
        return "\n".join([self.headline, *(f"- {reason}" for reason in self.reasons)])

    def _named(self, values: list[Value]) -> str:
        basis = self.trials.basis
        if len(values) > _MOST_NAMED:
            return f"{len(values):,} values of {basis.symbol}, {basis.at(self.best)} among them,"
        return basis.at(*values)

    def _lead(self) -> str:
        row, trials = self.intervals.iloc[self.trials.best], self.trials
        if not self.uncertainty:
            fewest = np.argmin([len(seeds) for seeds in trials.scores])
            uneven = any(len(seeds) > trials.seeds for seeds in trials.scores)
            return (
                f"The highest mean ρ is {row['rho']:.1f}. An interval takes {FEWEST_SEEDS} seeds, "
                f"and {trials.streams[fewest] if uneven else 'each stream'} has {trials.seeds}."
            )
        return (
            f"{self._named([self.best])} has the highest mean ρ, {row['rho']:.1f} (95% interval "
            f"{row['low']:.1f} to {row['high']:.1f}). Its probability of being best is "
            f"{share_text(row['p_best'])}, from {counted(trials.seeds, 'seed')}."
        )

    def _noise(self) -> str:
        found, trials = self.noise, self.trials
        differences = f"The {trials.basis.metric_name} differences"
        span = self._span()
        repeated = list(itertools.compress(trials.streams, (len(s) > 1 for s in trials.scores)))
        if np.isnan(found.p):
            return f"{differences} cannot be tested with one seed on so few streams: {span}."
        evidence = f"({found.test}, {p_text(found.p)})"
        if found.within_noise and not repeated:
            return (
                f"{differences} are within noise across streams {evidence}: {span}. That says "
                f"only that the streams agree on no order of {trials.basis.symbol}. It may still "
                "matter on each, which takes several seeds to test."
            )
        if found.within_noise:
            return (
                f"{differences} are within noise {evidence}: {span}. "
                "ρ stretches them to its full range all the same, so its winner says little."
            )
        differing = set(found.streams)
        others = [name for name in repeated if name not in differing]
        if not (found.streams and others):
            return f"{differences} are larger than noise {evidence}: {span}."
        return (
            f"{differences} are larger than noise on {len(found.streams):,} of "
            f"{len(trials.streams):,} streams {evidence}: {span}. They are within noise on "
            f"{listed(others)}."
        )

    def _span(self) -> str:
        """Streams that pull opposite ways cancel in the average, so the widest is named too."""
        score = self.trials.score
        span, spans = np.ptp(score.mean(axis=0)), np.ptp(score, axis=1)
        if len(spans) == 1:
            return f"the means span {span:.2f} points"
        widest = self.trials.streams[spans.argmax()]
        return f"the means span {span:.2f} points on average, and {spans.max():.2f} on {widest}"

    def _gain(self) -> str:
        if self.gains is None:
            return ""
        row, basis = self.gains.iloc[-1], self.trials.basis
        if not 0 < row["speed_up"] < np.inf:
            return ""
        speed, change = f"{row['speed_up']:.2f} times as", f"{row['change']:+.2f} points"
        speed += " fast" if basis.is_timed else f" cheap in {basis.cost_name}"
        if self.uncertainty:
            speed += f" ({row['speed_up_low']:.2f} to {row['speed_up_high']:.2f})"
            change += f" ({row['change_low']:+.2f} to {row['change_high']:+.2f})"
        return (
            f"Against the usual {basis.at(USUAL_LAMBDA)}, {basis.at(self.best)} is {speed}, "
            f"and changes {basis.metric_name} by {change}."
        )

    def _grid(self) -> str:
        if len(self.trials.values) == 2:
            return "With only two values, ρ ties unless one of them is both better and cheaper."
        if self.grids.empty:
            return ""
        changed, tried = self.grids[self.grids["changed"]], counted(len(self.grids), "smaller grid")
        if changed.empty:
            return f"{self._named([self.best])} also leads on the {tried} tried."
        examples = "; ".join(
            f"the grid {grid} elects {self.trials.basis.at(*best[:_MOST_NAMED])}"
            for grid, best in changed["best"][:_GRIDS_NAMED].items()
        )
        return (
            f"The winner depends on the grid. It changes on {len(changed)} of {tried}: {examples}."
        )


class Verdicts(dict[str, Verdict]):
    """By learner. Prints as text."""

    def __repr__(self) -> str:
        return "\n\n".join(f"{name}: {one}" if name else str(one) for name, one in self.items())


def verdict(runs: pd.DataFrame, **basis: str) -> Verdicts:
    """The verdict on each learner that has a ρ."""
    return verdicts_of(rho_table(runs, **basis))


def verdicts_of(table: RhoTable, most: int | None = None) -> Verdicts:
    return Verdicts((one.learner, judge(one)) for one in itertools.islice(trials_of(table), most))


def judge(trials: Trials) -> Verdict:
    sure = uncertainty(trials)
    has_usual = trials.basis.along == "lambda" and USUAL_LAMBDA in trials.values
    beats_usual = has_usual and trials.values[trials.best] != USUAL_LAMBDA
    return Verdict(
        trials=trials,
        uncertainty=sure,
        intervals=interval_table(trials, sure),
        noise=noise(trials),
        grids=smaller_grids(trials),
        gains=gains(trials, USUAL_LAMBDA, sure) if beats_usual else None,
    )
