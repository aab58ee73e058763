"""ρ from anyone's table of accuracies and times."""

import math
import unicodedata
from dataclasses import astuple
from pathlib import Path

import pandas as pd

from rhosweep.analysis.basis import Basis
from rhosweep.analysis.delimited import Columns, plain_heading, read_columns
from rhosweep.analysis.means import RUN
from rhosweep.analysis.rho import RhoTable, rho_table
from rhosweep.analysis.typed_numbers import readings
from rhosweep.analysis.wording import lambda_text
from rhosweep.data_gen.files.text import detect_encoding, read_lines
from rhosweep.errors import InputError
from rhosweep.spreadsheet import unguarded

MOST_CHARACTERS = 500_000_000

_HEADINGS = {
    "learner": ("learner",),
    "stream": ("stream", "dataset", "data_set"),
    "seed": ("seed",),
    "lambda": ("lambda", "λ", "lambda_λ", "lambda_value"),
    "accuracy": ("accuracy", "acc"),
    "seconds": ("seconds", "cpu_seconds", "cpu_time", "time", "time_s", "wall_seconds"),
}
_REQUIRED = ("stream", "lambda", "accuracy", "seconds")
# The least and the most that each can be, and the unit that may stand beside it.
_Limits = tuple[float, float, str, str]
_KAPPA = (-math.inf, 100, "%", "of 100 or less")
_NUMBERS: dict[str, _Limits] = {
    "lambda": (math.ulp(0), math.inf, "", "above 0"),
    "accuracy": (0, 100, "%", "from 0 to 100"),
    "seconds": (0, math.inf, "s", "of 0 or more"),
}


def rho_of_table(path: Path | str, **basis: str) -> RhoTable:
    """ρ from a text table of `stream`, `lambda`, `accuracy`, `seconds`; `seed` and `learner`."""
    text = _read_text(Path(path))
    try:
        chosen = Basis(**basis)
        cost = "seconds" if chosen.cost == "cpu_seconds" else chosen.cost
        runs = _parse_runs(text, chosen)
        runs = runs.assign(**{chosen.metric: runs["accuracy"], cost: runs["seconds"]})
        return rho_table(runs, **basis)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read_text(path: Path) -> str:
    blocks, length = [], 0
    for lines in read_lines(path, detect_encoding(path)):
        blocks.append(lines.text)
        length += len(lines.text)
        if length > MOST_CHARACTERS:
            raise InputError(f"{path}: longer than the limit of {MOST_CHARACTERS:,} characters")
    return unicodedata.normalize("NFC", "".join(blocks))


def _read_columns(text: str, basis: Basis) -> Columns:
    """The cells of the chosen score and cost go under `accuracy` and `seconds`."""
    chosen = {"accuracy": basis.metric, "seconds": basis.cost, "lambda": basis.along}
    others = {role: name for role, name in chosen.items() if name not in astuple(Basis())}
    headings = {role: found for role, found in _HEADINGS.items() if role not in others}
    headings |= {"lambda": _HEADINGS["lambda"]}
    headings |= {name: (plain_heading(name),) for name in others.values()}
    # Another parameter may be in the learners' labels instead, as it is in runs.csv.
    required = [
        others.get(role, role) for role in _REQUIRED if role != "lambda" or role not in others
    ]
    columns = read_columns(text, headings, required)
    for role in others.keys() - {"lambda"}:
        columns.cells[role] = columns.cells[others[role]]
    columns.cells.setdefault("lambda", [""] * len(columns.lines))
    return columns


def _parse_runs(text: str, basis: Basis) -> pd.DataFrame:
    """A row per run, indexed by its line in the file."""
    columns = _read_columns(text, basis)
    limits = _NUMBERS | ({"accuracy": _KAPPA} if basis.metric.startswith("kappa") else {})
    runs = pd.DataFrame(_numbers(columns, limits), columns.lines)
    for name in ("learner", "stream", "seed"):
        runs[name] = [*map(unguarded, columns.cells[name])] if name in columns.cells else ""
    _refuse_empty_cells(runs)
    _refuse_mixed_scales(runs, columns)
    if basis.along != "lambda" and basis.along in columns.cells:
        runs[basis.along] = [unguarded(cell) or None for cell in columns.cells[basis.along]]
    _refuse_duplicates(runs, [key for key in dict.fromkeys([*RUN, basis.along]) if key in runs])
    if basis.along == "lambda" and (runs["seed"] == "").all():
        _refuse_gaps(runs)
    return runs


def _numbers(columns: Columns, limits: dict[str, _Limits]) -> dict[str, list[float]]:
    """`1,234` takes the decimal mark of the table's other numbers. An empty cell is NaN."""
    meanings = {
        name: {text: _possible_readings(limits[name], text) for text in set(columns.cells[name])}
        for name in _NUMBERS
    }
    cells = [possible for by_text in meanings.values() for possible in by_text.values()]
    marks = {mark for possible in cells if len(possible) == 1 for mark in possible}

    def number(name: str, text: str, line: int) -> float:
        possible = meanings[name][text]
        values = set(possible.values())
        if len(values) == 1:
            return values.pop()
        if not text:
            return math.nan
        if not values:
            raise InputError(f"line {line}: {name} is {text!r}, not a number {limits[name][-1]}")
        if len(marks) == 1:
            return possible[next(iter(marks))]
        if not marks and columns.separator == "," and "," not in text:
            return possible["."]
        raise InputError(
            f"line {line}: {name} {text!r} could be {min(values):g} or {max(values):g}; "
            "write it without grouping the digits, or with a fourth decimal"
        )

    return {
        name: [number(name, *cell) for cell in zip(columns.cells[name], columns.lines, strict=True)]
        for name in _NUMBERS
    }


def _possible_readings(limits: _Limits, text: str) -> dict[str, float]:
    least, most, unit, _ = limits
    found = readings(text.removesuffix(unit).strip())
    return {mark: v for mark, v in found.items() if least <= v <= most and math.isfinite(v)}


def _refuse_empty_cells(runs: pd.DataFrame) -> None:
    empty = runs.isna() | runs.eq("")
    # A learner may have no λ at all, and a table no learners or seeds.
    empty["lambda"] &= ~empty["lambda"].groupby(runs["learner"]).transform("all")
    for name in ("learner", "seed"):
        empty[name] &= not empty[name].all()
    if empty.any(axis=None):
        line = empty.any(axis="columns").idxmax()
        name = next(name for name in _HEADINGS if empty.loc[line, name])
        raise InputError(f"line {line}: {name} is empty; fill it in or remove the row")


def _refuse_mixed_scales(runs: pd.DataFrame, columns: Columns) -> None:
    """Ranks do not depend on the unit, as long as there is only one."""
    texts = pd.Series(columns.cells["accuracy"], runs.index)
    percent = texts.str.endswith("%")
    share = ~percent & (runs["accuracy"] <= 1)
    if percent.any() and share.any():
        line = share.idxmax()
        raise InputError(
            f"line {line}: accuracy {texts[line]!r} may be a fraction, but line "
            f"{percent.idxmax()} is in percent; write all accuracies alike"
        )


def _refuse_duplicates(runs: pd.DataFrame, keys: list[str]) -> None:
    lines = runs.index.to_series()
    first = lines.groupby([runs[key] for key in keys], dropna=False).transform("first")
    if (repeated := first != lines).any():
        line = repeated.idxmax()
        raise InputError(
            f"line {line} is the same run as line {first[line]}; "
            "remove one, or tell them apart in a seed or learner column"
        )


def _refuse_gaps(runs: pd.DataFrame) -> None:
    for _, of_learner in runs.dropna().groupby("learner", sort=False):
        grid = of_learner.drop_duplicates("lambda")
        for stream, lambdas in of_learner.groupby("stream", sort=False)["lambda"]:
            if len(lambdas) < len(grid):
                absent = grid[~grid["lambda"].isin(lambdas)].iloc[0]
                raise InputError(
                    f"stream {stream!r} (line {lambdas.index[0]}) has no row for "
                    f"λ={lambda_text(absent['lambda'])}, which {absent['stream']!r} has on line "
                    f"{absent.name}; all streams need the same λs"
                )
