"""What a part of the benchmark found, and its Markdown."""

from typing import Literal, NamedTuple


class Target(NamedTuple):
    """A line of the summary."""

    measure: str
    value: float
    form: str
    """How to print the value and its bounds."""
    sense: Literal["≥", "≤"]
    required: float
    goal: float | None = None
    where: str = ""

    def reaches(self, bound: float | None) -> bool:
        return bound is not None and (
            self.value >= bound if self.sense == "≥" else self.value <= bound
        )

    def row(self) -> dict[str, str]:
        met = "goal" if self.reaches(self.goal) else "required"
        return {
            "Measure": self.measure,
            "Measured": self.form.format(self.value) + (self.where and f" ({self.where})"),
            "Required": f"{self.sense} {self.form.format(self.required)}",
            "Goal": "" if self.goal is None else self.form.format(self.goal),
            "Met": met if self.reaches(self.required) else "**no**",
        }


class Findings(NamedTuple):
    rows: list[dict[str, str]]
    targets: list[Target]
    note: str = ""


def markdown(rows: list[dict[str, str]]) -> str:
    """A table that is aligned in a terminal too. A row may lack columns."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, *([row.get(name, "") for name in names] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    padded = ([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in padded)
