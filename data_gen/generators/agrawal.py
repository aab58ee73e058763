"""The Agrawal generator."""

from functools import partial

import numpy as np
from numba import types

from rhosweep.compiled.jit import entry_point, inlined, kernel
from rhosweep.data_gen.generators.balance import accepts, first_wanted
from rhosweep.data_gen.generators.base import Features, Fill, Labels
from rhosweep.data_gen.generators.java_random import (
    INTEGERS,
    MATRIX,
    STATE,
    State,
    below,
    seeded,
    uniform,
)
from rhosweep.data_gen.generators.settings import AgrawalSettings

SALARY, COMMISSION, AGE, ELEVEL, CAR, ZIPCODE, HVALUE, HYEARS, LOAN = range(9)

# Where each range starts, for ages below 40, below 60, and from 60. "Else" is for
# those who fail function 3 (salary) or function 2 (loan).
_INCOME = (50_000, 75_000, 25_000)
_ELEVEL_FROM = (0, 1, 2)
_ELEVEL_TO = (1, 3, 4)
_SALARY = (25_000, 50_000, 50_000)
_SALARY_ELSE = (50_000, 75_000, 25_000)
_LOAN = (100_000, 200_000, 300_000)
_LOAN_ELSE = (200_000, 300_000, 100_000)


def start(settings: AgrawalSettings, seed: int) -> Fill:
    wanted = first_wanted(settings.balance_classes)
    return partial(_fill_agrawal(), seeded(seed), wanted, settings.function, settings.perturbation)


@inlined
def _draw_applicant(random: State, x: Features) -> None:
    x[SALARY] = 20_000 + 130_000 * uniform(random)
    x[COMMISSION] = 0 if x[SALARY] >= 75_000 else 10_000 + 65_000 * uniform(random)
    x[AGE] = 20 + below(random, 61)
    x[ELEVEL] = below(random, 5)
    x[CAR] = below(random, 20)
    x[ZIPCODE] = below(random, 9)
    x[HVALUE] = (9 - x[ZIPCODE]) * 100_000 * (0.5 + uniform(random))
    x[HYEARS] = 1 + below(random, 30)
    x[LOAN] = 500_000 * uniform(random)


@inlined
def _within(value: float, low: int, span: int) -> bool:
    return (low <= value) & (value <= low + span)


@kernel
def _in_group_a(function: int, x: Features) -> bool:
    age_group = int(x[AGE] >= 40) + int(x[AGE] >= 60)
    income = x[SALARY] + x[COMMISSION]
    paid = _within(x[SALARY], _INCOME[age_group], 50_000)
    educated = (_ELEVEL_FROM[age_group] <= x[ELEVEL]) & (x[ELEVEL] <= _ELEVEL_TO[age_group])
    if function == 1:
        return age_group != 1
    if function == 2:
        return paid
    if function == 3:
        return bool(educated)
    if function == 4:
        return _within(x[SALARY], (_SALARY if educated else _SALARY_ELSE)[age_group], 50_000)
    if function == 5:
        return _within(x[LOAN], (_LOAN if paid else _LOAN_ELSE)[age_group], 200_000)
    if function == 6:
        return _within(income, _INCOME[age_group], 50_000)
    if function == 7:
        disposable = 2 * income / 3 - x[LOAN] / 5 - 20_000
    elif function == 8:
        disposable = 2 * income / 3 - 5_000 * x[ELEVEL] - 20_000
    elif function == 9:
        disposable = 2 * income / 3 - 5_000 * x[ELEVEL] - x[LOAN] / 5 - 10_000
    else:
        equity = x[HVALUE] * max(0.0, x[HYEARS] - 20) / 10
        disposable = 2 * income / 3 - 5_000 * x[ELEVEL] + equity / 5 - 10_000
    return bool(disposable > 0)


@inlined
def _shift(random: State, span: float, share: float) -> float:
    return span * (2 * (uniform(random) - 0.5)) * share


@inlined
def _perturbed(random: State, value: float, low: float, high: float, share: float) -> float:
    return min(max(value + _shift(random, high - low, share), low), high)


@inlined
def _perturb(random: State, x: Features, share: float) -> None:
    x[SALARY] = _perturbed(random, x[SALARY], 20e3, 150e3, share)
    if x[COMMISSION] > 0:
        x[COMMISSION] = _perturbed(random, x[COMMISSION], 10e3, 75e3, share)
    x[AGE] = np.floor(_perturbed(random, x[AGE], 20.0, 80.0, share) + 0.5)
    # Houses are worth up to 1,350,000, but the published streams have MOA's cap of a tenth of that.
    hvalue = x[HVALUE] + _shift(random, (9 - x[ZIPCODE]) * 100_000, share)
    x[HVALUE] = min(max(hvalue, 0.0), 135e3)
    x[HYEARS] = np.floor(_perturbed(random, x[HYEARS], 1.0, 30.0, share) + 0.5)
    x[LOAN] = _perturbed(random, x[LOAN], 0.0, 500e3, share)


@entry_point(STATE, INTEGERS, types.int64, types.float64, MATRIX, INTEGERS)
def _fill_agrawal(
    random: State,
    wanted: Labels,
    function: int,
    perturbation: float,
    features: Features,
    labels: Labels,
) -> None:
    row = 0
    while row < len(labels):
        x = features[row]
        _draw_applicant(random, x)
        label = int(not _in_group_a(function, x))
        if accepts(wanted, label):
            if perturbation > 0:
                _perturb(random, x, perturbation)
            labels[row] = label
            row += 1
