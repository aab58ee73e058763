"""What ρ is computed from: a score, a cost, and the parameter that it is ranked along."""

import re
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from rhosweep.analysis.wording import capitalised, joined, lambda_text
from rhosweep.errors import InputError, unknown

METRICS = {
    "accuracy": "accuracy",
    "last_accuracy": "last-window accuracy",
    "kappa": "kappa",
    "balanced_accuracy": "balanced accuracy",
    "f1": "F1",
}
COSTS = {"cpu_seconds": "CPU seconds", "wall_seconds": "wall seconds", "work": "work"}

Value = float | str
"""A point on the grid: a λ, or a value of another parameter."""

_SPELLINGS = {"cpu": "cpu_seconds", "wall": "wall_seconds", "last": "last_accuracy", "λ": "lambda"}
_KNOWN = {*METRICS, *COSTS, "lambda"}
# The label that `sweep.plan.PlannedLearner` gives: arf(trees=100, base.depth=3).
_LABEL = re.compile(r"(.*?)\(([\w.]+=.*)\)")
_NEXT_AXIS = re.compile(r", (?=[\w.]+=)")


@dataclass(frozen=True)
class Basis:
    """The keywords that every analysis takes. `metric` and `cost` may be any numeric columns."""

    metric: str = "accuracy"
    cost: str = "cpu_seconds"
    along: str = "lambda"

    def __post_init__(self) -> None:
        for field, given in list(vars(self).items()):
            plain = given.strip().casefold().replace("-", "_")
            plain = _SPELLINGS.get(plain, plain)
            object.__setattr__(self, field, plain if plain in _KNOWN else given)

    @property
    def symbol(self) -> str:
        return "λ" if self.along == "lambda" else self.along

    @property
    def metric_name(self) -> str:
        return METRICS.get(self.metric, self.metric)

    @property
    def cost_name(self) -> str:
        return COSTS.get(self.cost, self.cost)

    @property
    def metric_heading(self) -> str:
        return f"{capitalised(self.metric_name)} (%)"

    @property
    def cost_heading(self) -> str:
        return capitalised(self.cost_name)

    @property
    def is_timed(self) -> bool:
        return self.cost.endswith("seconds")

    def at(self, *values: Value) -> str:
        """`λ=3`, or `λ=2, 3 and 4`."""
        return f"{self.symbol}={joined(map(lambda_text, values))}"

    def contender(self, learner: str, value: Value) -> str:
        """`arf λ=3`, or whichever part of that there is."""
        return learner if pd.isna(value) else f"{learner} {self.at(value)}".lstrip()

    def fitted_to(self, runs: pd.DataFrame) -> Self:
        """Other tools' tables have plain `seconds`."""
        require_table(runs)
        plain = self.cost == "cpu_seconds" and "cpu_seconds" not in runs and "seconds" in runs
        return replace(self, cost="seconds") if plain else self

    def require_columns(self, runs: pd.DataFrame) -> None:
        require_table(runs)
        _require(runs, "column", "stream", list(runs))
        _require(runs, "metric", self.metric, [*METRICS])
        _require(runs, "cost", self.cost, [*COSTS])

    def select(self, runs: pd.DataFrame) -> pd.DataFrame:
        """`learner`, `stream`, `seed`, `value`, `score` and `cost` of each run."""
        self.require_columns(runs)
        if runs.empty:
            raise InputError("the table has no runs")
        runs = runs.reset_index(drop=True)
        names = pd.DataFrame({"learner": runs.get("learner", ""), "stream": runs["stream"]})
        if names.isna().any(axis=None):
            raise InputError("a run has no learner or no stream")
        table = names.astype(str).assign(seed=runs.get("seed", ""))
        table["learner"], table["value"] = self._places(runs, table["learner"])
        for name, column in (("score", self.metric), ("cost", self.cost)):
            table[name] = _numbers(runs, column)
        return table

    def _places(self, runs: pd.DataFrame, learners: pd.Series) -> tuple[pd.Series, pd.Series]:
        """Each run's learner and value. Along another parameter, λ joins the learner's label."""
        if self.along == "lambda":
            _require(runs, "column", "lambda", list(runs))
            return learners, _numbers(runs, "lambda")
        parsed = {label: parse_label(label) for label in learners.unique()}
        swept = dict.fromkeys(key for _, axes in parsed.values() for key in axes)
        if self.along in swept:
            texts = learners.map({k: axes.pop(self.along, None) for k, (_, axes) in parsed.items()})
        elif self.along in runs and self.along not in ("learner", "stream", "seed"):
            texts = runs[self.along].map(str, na_action="ignore")
        else:
            raise unknown("swept parameter", self.along, ["lambda", *swept])
        lambdas = runs.get("lambda", pd.Series(None, runs.index, float))
        labels = []
        for label, value in zip(learners, lambdas, strict=True):
            name, axes = parsed[label]
            labels.append(
                label_of(name, axes if pd.isna(value) else axes | {"λ": lambda_text(value)})
            )
        numbers = pd.to_numeric(texts, errors="coerce").astype(float)
        return pd.Series(labels), numbers if numbers.count() == texts.count() else texts


def require_table(runs: object) -> None:
    if not isinstance(runs, pd.DataFrame):
        raise InputError(
            "this takes a DataFrame of runs, as rhosweep.load(DIR) gives, "
            f"not a {type(runs).__name__}"
        )


def _numbers(runs: pd.DataFrame, column: str) -> pd.Series:
    try:
        return runs[column].astype(float)
    except (TypeError, ValueError):
        raise InputError(f"the column {column!r} does not hold numbers") from None


def _require(runs: pd.DataFrame, what: str, column: str, usual: list[str]) -> None:
    if column not in runs:
        raise unknown(what, column, [str(name) for name in usual if name in runs] or usual)


def parse_label(label: str) -> tuple[str, dict[str, str]]:
    if not (match := _LABEL.fullmatch(label)):
        return label, {}
    return match[1], dict(axis.split("=", 1) for axis in _NEXT_AXIS.split(match[2]))


def label_of(name: str, axes: dict[str, str]) -> str:
    place = ", ".join(f"{key}={value}" for key, value in axes.items())
    return f"{name}({place})" if name and place else name or place
