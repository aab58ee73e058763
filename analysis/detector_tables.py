"""The tables on learners with detectors, for the page and the terminal."""

import json
from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from rhosweep.analysis.basis import label_of, parse_label
from rhosweep.analysis.findings import Report
from rhosweep.analysis.page.content import Table, plain_table
from rhosweep.analysis.page.scope import MOST_CONTENDERS, MOST_SEEDS, MOST_STREAMS
from rhosweep.analysis.page.tables import MOST_ROWS, capped, number
from rhosweep.analysis.parts import PartReader
from rhosweep.analysis.stats.detection import detection_scores, with_detectors
from rhosweep.analysis.stats.significance import LEVEL, mcnemar
from rhosweep.analysis.wording import counted, lambda_text, p_text

_PER_INSTANCES = 10_000
_MOST_LEADERS = 3
_GRID = ["window", "share"]


class DetectorTables:
    """A contender is a learner at one λ. A family is a table of the sweep with one detector."""

    def __init__(self, report: Report) -> None:
        self.parts = PartReader(report.sweeps)
        runs = report.runs
        for column, most in (("learner", MOST_ROWS), ("stream", MOST_STREAMS)):
            runs = runs[runs[column].isin(runs[column].unique()[:most])]
        runs = runs[runs["seed"].isin(runs["seed"].unique()[:MOST_SEEDS])]
        self.is_cut = len(runs) < len(report.runs)
        self.runs = runs.join(_described(runs.drop_duplicates("learner")), on="learner")
        self.runs["contender"] = [*map(_contender, runs["learner"], runs["lambda"])]

    @cached_property
    def watched(self) -> pd.DataFrame:
        return with_detectors(self.runs)

    @staticmethod
    def at_their_best(runs: pd.DataFrame) -> pd.DataFrame:
        """Of the runs on one stream, those of each family's most accurate contender."""
        means = runs.groupby(["family", "contender"], sort=False)["accuracy"].mean()
        best = [name for _, name in means.groupby(level="family", sort=False).idxmax()]
        return runs[runs["contender"].isin(best[:MOST_CONTENDERS])]

    def scores(self, best_only: bool = False) -> Iterator[Table]:
        """One for each stream with known drifts."""
        known = self.watched[self.watched["drifts"] != "[]"]
        headings = ["Learner", "Delay", "Missed", "False alarms", "Precision (%)", "Recall (%)"]
        for stream, runs in known.groupby("stream", sort=False):
            shown = self.at_their_best(runs) if best_only else runs
            scores = detection_scores(self.parts.attach(shown, ["events"]))
            rows = [
                [
                    _contender(row["learner"], row["lambda"]),
                    number(row["delay"], ",.0f"),
                    *(number(row[name], ",.1f") for name in ("missed", "false_alarms")),
                    *(number(row[name], ".1f") for name in ("precision", "recall")),
                ]
                for row in scores.to_dict("records")
            ]
            drifts = counted(len(json.loads(runs["drifts"].iloc[0])), "known drift")
            caption = f"Alarms against the {drifts} of {stream}. Counts are means over seeds."
            caption += " Of each grid, the most accurate setting." * (len(shown) < len(runs))
            yield capped(plain_table(caption, headings, rows))

    def alarm_rates(self) -> Table:
        runs = self.watched
        rates = runs.assign(rate=_PER_INSTANCES * runs["alarms"] / runs["instances"]).pivot_table(
            "rate", "contender", "stream", sort=False
        )
        caption = f"Alarms per {_PER_INSTANCES:,} instances, as the mean over seeds."
        return _of_numbers(caption, "Learner", rates, ",.1f")

    def grids(self) -> Iterator[Table]:
        """Accuracy by window and share, where both vary."""
        runs = self.runs.dropna(subset=_GRID)
        runs = runs[runs.groupby("rest")["learner"].transform("nunique") > 1]
        if runs.empty or runs[_GRID].nunique().min() < 2:
            return
        for stream, own in runs.groupby("stream", sort=False):
            own = own.assign(rest=[*map(_contender, own["rest"], own["lambda"])])
            means = own.pivot_table("accuracy", _GRID, "rest")[own["rest"].unique()]
            means.index = [f"{window:g}, {share:g}" for window, share in means.index]
            caption = f"Accuracy on {stream} in percent, by the detector's window and share."
            yield _of_numbers(caption, "Window, share", means.iloc[:, :MOST_CONTENDERS], ".2f")

    def mcnemar(self) -> Iterator[Table]:
        """The families with the sweep's first detector against the others, each at its best."""
        first = self.watched["detector"].iloc[0]
        headings = ["A", "B", "A − B (points)", "Only A", "Only B", "p", "Seeds won, lost"]
        for stream, runs in self.runs.groupby("stream", sort=False):
            chosen = self.at_their_best(runs)
            leaders: list[pd.DataFrame] = []
            others: list[pd.DataFrame] = []
            for _, own in self.parts.attach(chosen, ["correct"]).groupby("contender", sort=False):
                (leaders if own["detector"].iloc[0] == first else others).append(own)
            rows = [
                _test(one, other)
                for one in leaders[:_MOST_LEADERS]
                for other in others
                if one["seed"].isin(other["seed"]).any()
            ]
            if rows:
                caption = (
                    f"McNemar's test on {stream}. The instances that only A or only B got right, "
                    f"and p, are of the first seed. A wins or loses a seed where p<{LEVEL}."
                )
                yield plain_table(caption, headings, rows, 2)


def summary_tables(report: Report) -> list[Table]:
    """What the terminal shows."""
    if with_detectors(report.runs).empty:
        return []
    return list(DetectorTables(report).scores(best_only=True))


def _described(runs: pd.DataFrame) -> pd.DataFrame:
    """By learner. `rest` is its label without the axes of the grid."""
    rows = []
    for label, text in zip(runs["learner"], runs["parameters"], strict=True):
        (name, axes), parameters = parse_label(label), json.loads(text)
        detector = parameters.get("detector")
        detector = detector if isinstance(detector, dict) else {"kind": parameters.get("kind")}
        family = label_of(name, {key: axes[key] for key in axes if key.endswith("kind")})
        rest = {key: axes[key] for key in axes if key.removeprefix("detector.") not in _GRID}
        sizes = (size if isinstance(size := detector.get(k), int | float) else None for k in _GRID)
        rows.append((detector.get("kind"), family, label_of(name, rest), *sizes))
    described = pd.DataFrame(rows, runs["learner"], ["detector", "family", "rest", *_GRID])
    return described.astype(dict.fromkeys(_GRID, float))


def _contender(learner: str, lambda_value: float) -> str:
    return learner if pd.isna(lambda_value) else f"{learner} λ={lambda_text(lambda_value)}"


def _of_numbers(caption: str, corner: str, values: pd.DataFrame, form: str) -> Table:
    rows = [[name, *(number(value, form) for value in row)] for name, *row in values.itertuples()]
    return capped(plain_table(caption, [corner, *values.columns], rows))


def _test(one: pd.DataFrame, other: pd.DataFrame) -> list[str]:
    tests = mcnemar(one, other).sort_index()
    leads = tests["only_first"] - tests["only_second"]
    decided, first = leads[tests["p"] < LEVEL], tests.iloc[0]
    return [
        one["contender"].iloc[0],
        other["contender"].iloc[0],
        number(100 * leads.mean() / one["instances"].iloc[0], "+.2f"),
        f"{first['only_first']:,.0f}",
        f"{first['only_second']:,.0f}",
        p_text(first["p"]).removeprefix("p").removeprefix("="),
        f"{(decided > 0).sum()}, {(decided < 0).sum()} of {len(tests)}",
    ]
