"""What a part of the benchmark found."""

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
