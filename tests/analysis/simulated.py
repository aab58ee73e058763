"""Sweeps drawn from known truths, to count how often the statistics are wrong.

`python -m tests.analysis.simulated` prints the figures in docs/analysis.md.
"""

from typing import NamedTuple

import numpy as np

from rhosweep.analysis.basis import Basis
from rhosweep.analysis.rho import rho
from rhosweep.analysis.stats.bootstrap import uncertainty
from rhosweep.analysis.stats.noise import noise
from rhosweep.analysis.stats.tradeoffs import gains
from rhosweep.analysis.stats.trials import Trials, highest

LAMBDAS = np.arange(1.0, 11)
RISING = 90 - 2 / LAMBDAS
# Accuracy ranks exactly as much higher as time ranks lower, so that λ = 2..9 tie on ρ.
_TIME_RANKS = np.array([100, *np.linspace(90, 40, 8), 10])
_TIED = np.array([10, *(1 / (2 / 56 - 1 / _TIME_RANKS[1:-1])), 100])


class Truth(NamedTuple):
    accuracy: np.ndarray
    seconds: np.ndarray = 2 + LAMBDAS
    spread: np.ndarray | float = 0.1
    """Of one run's accuracy, besides what all λs of a seed share. Times vary by 3%."""


TRUTHS = {
    "accuracy rises by 1.8 points, noise 0.1": Truth(RISING),
    "the same, noise 0.5": Truth(RISING, spread=0.5),
    "the same, noise 1": Truth(RISING, spread=1.0),
    "accuracy rises by 0.2 points, noise 0.5": Truth(90 + RISING / 9, spread=0.5),
    "eight λs tie on ρ": Truth(88 + _TIED / 50, 13 - _TIME_RANKS / 10),
    "equal accuracy": Truth(np.full(10, 90.0)),
    "equal accuracy, noise 1/λ": Truth(np.full(10, 90.0), spread=1 / LAMBDAS),
}


def draw(truth, seeds, streams, random):
    shape = streams, seeds, len(LAMBDAS)
    shared = random.normal(0, 1, (streams, seeds, 1))
    scores = truth.accuracy + shared + random.normal(0, truth.spread, shape)
    costs = truth.seconds * random.normal(1, 0.03, shape)
    names = [f"s{at}" for at in range(streams)]
    return Trials("", LAMBDAS.tolist(), names, list(scores), list(costs), Basis())


def covered(true, low, high):
    return np.mean((low - 1e-9 <= true) & (true <= high + 1e-9))


def rates(truth, seeds, streams, sweeps):
    """The share of sweeps in which each thing happened."""
    random, true_rho = np.random.default_rng(1), rho(truth.accuracy, truth.seconds)
    outcomes = []
    for _ in range(sweeps):
        trials = draw(truth, seeds, streams, random)
        sure = uncertainty(trials)
        gain = gains(trials, 10.0, sure).iloc[-1]
        speed_up = truth.seconds[-1] / truth.seconds[trials.best]
        change = truth.accuracy[trials.best] - truth.accuracy[-1]
        outcomes.append(
            {
                "ρ covered": covered(true_rho, *sure.bounds["rho"][:, -1]),
                "accuracy covered": covered(truth.accuracy, *sure.bounds["score"][:, -1]),
                "speed-up covered": gain["speed_up_low"] <= speed_up <= gain["speed_up_high"],
                "change covered": gain["change_low"] <= change <= gain["change_high"],
                "best kept": sure.contends[highest(true_rho)].all(),
                "one winner": sure.contends.sum() == 1,
                "within noise": noise(trials).within_noise,
            }
        )
    return {name: np.mean([one[name] for one in outcomes]) for name in outcomes[0]}


if __name__ == "__main__":
    for name, truth in TRUTHS.items():
        found = [rates(truth, *shape) for shape in ((5, 1, 1000), (10, 6, 500), (5, 30, 800))]
        print(f"{name}: 5 seeds on 1 stream, 10 on 6, 5 on 30", flush=True)
        for what in found[0]:
            print(f"    {what:<17}", *(f"{one[what]:7.1%}" for one in found))
