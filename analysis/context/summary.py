"""The findings as tables and sentences, for the terminal and the page."""

from collections.abc import Iterable, Sequence
from typing import Any

from rhosweep.analysis.context.comparison import Comparison, Influential
from rhosweep.analysis.context.findings import Findings
from rhosweep.analysis.tables.table import Table, number
from rhosweep.analysis.wording import counted

UNCOVERED = "(other)"
_SOURCES = {
    "similarity": "similarity",
    "confidence": "the classifier's confidence",
    "both": "similarity and the classifier's confidence",
    "mean": "the mean of the labelled batches",
}


def overview(found: Sequence[Comparison]) -> Table:
    columns: dict[str, list[Any]] = {
        "collection": [one.name for one in found],
        "texts": [f"{one.documents:,}" for one in found],
        "similarity": [one.similarity for one in found],
        "difference": [one.difference for one in found],
    }
    if any(one.interval for one in found):
        columns["estimate (%)"] = [_percent(one.estimated_accuracy) for one in found]
        columns["95% interval"] = ["–".join(map(_percent, one.interval or [None])) for one in found]
        if any(one.measured_accuracy is not None for one in found):
            columns["measured (%)"] = [_percent(one.measured_accuracy) for one in found]
        columns["flag"] = [_flag(one) for one in found]
    return Table("", list(columns), list(zip(*columns.values(), strict=True)))


def explanations(found: Findings) -> list[str]:
    """What the estimates rest on, and what their flags mean."""
    if (estimator := found.monitor.estimator) is None:
        return []
    lines = [
        f"{estimator.classifier.name} scores {estimator.reference:.1f}% on held-out training "
        f"texts. The estimates come from {_SOURCES[estimator.method]}, calibrated on those and "
        f"{counted(len(estimator.calibration.wholes) - 1, 'other collection')}."
    ]
    if any(one.warning and not one.extrapolated for one in found):
        points = f"{found.monitor.settings.tolerance:g} points"
        lines.append(f"WARNING marks an estimate more than {points} below that score.")
    if any(one.extrapolated for one in found):
        lines.append(
            "WARNING* marks texts less similar than any in the calibration: trust neither the "
            "classifier nor the estimate."
        )
    return lines


def influential_table(name: str, nodes: Iterable[Influential]) -> Table:
    rows = [
        [
            node.label,
            node.ranked_by,
            " > ".join(", ".join(words) or UNCOVERED for words in node.path),
            node.documents,
            node.purity,
            node.coverage,
        ]
        for node in nodes
    ]
    headings = ["class", "ranked by", "path", "texts", "purity", "coverage"]
    caption = f"Influential nodes of {name}{'' if rows else ': none'}"
    return Table(caption, headings, rows, (",", ".0%", ".1%"), text_columns=3)


def _flag(one: Comparison) -> str:
    return "WARNING*" if one.extrapolated else "WARNING" if one.warning else ""


def _percent(value: float | None) -> str:
    return number(value, ".1f")
