"""ρ from anyone's table of accuracies and times."""

import math
import re
import unicodedata
from dataclasses import astuple
from pathlib import Path

import pandas as pd
import pyarrow as pa

from rhosweep.analysis.basis import Basis
from rhosweep.analysis.means import RUN
from rhosweep.analysis.rho import RhoTable, rho_table
from rhosweep.analysis.wording import lambda_text
from rhosweep.data_gen.files.options import ReadOptions
from rhosweep.data_gen.files.roles import Layout, Role, Source
from rhosweep.data_gen.files.spellings import Numbers
from rhosweep.errors import InputError
from rhosweep.spreadsheet import unguarded

MOST_ROWS = 5_000_000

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
# Nothing, or a rule such as Markdown's |---|---|.
_NO_CONTENT = re.compile(r"[:=+-]*")


def rho_of_table(path: Path | str, **basis: str) -> RhoTable:
    """ρ from a table of `stream`, `lambda`, `accuracy`, `seconds`; `seed` and `learner`."""
    chosen = Basis(**basis)
    source = _layout(chosen).read(Path(path), ReadOptions(header=True, missing=()))
    try:
        cost = "seconds" if chosen.cost == "cpu_seconds" else chosen.cost
        runs = _parse_runs(_cells(source, chosen), chosen, source.table.decimal)
        runs = runs.assign(**{chosen.metric: runs["accuracy"], cost: runs["seconds"]})
        return rho_table(runs, **basis)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _others(basis: Basis) -> dict[str, str]:
    """The columns that stand in for the usual ones."""
    chosen = {"accuracy": basis.metric, "seconds": basis.cost, "lambda": basis.along}
    return {role: name for role, name in chosen.items() if name not in astuple(Basis())}


def _layout(basis: Basis) -> Layout:
    others = _others(basis)
    roles = {
        role: Role(names, "nominal", role in _REQUIRED and role not in others)
        for role, names in _HEADINGS.items()
        if role not in others or role == "lambda"
    }
    # Another parameter may be in the learners' labels instead, as it is in runs.csv.
    roles |= {name: Role((name,), "nominal", role != "lambda") for role, name in others.items()}
    return Layout(roles)


def _cells(source: Source, basis: Basis) -> pd.DataFrame:
    """The text of each cell, by line. The chosen score and cost are `accuracy` and `seconds`."""
    rows: dict[int, list[str]] = {}
    for batch in source.batches():
        for *row, line in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            texts = [unicodedata.normalize("NFC", cell or "") for cell in row]
            if not _NO_CONTENT.fullmatch("".join(texts)):
                rows[line] = texts
        if len(rows) > MOST_ROWS:
            raise InputError(f"more rows than the limit of {MOST_ROWS:,}")
    if not rows:
        raise InputError("there are no rows under the header")
    cells = pd.DataFrame(list(rows.values()), list(rows), list(source.columns), object)
    chosen = {role: cells[name] for role, name in _others(basis).items() if role != "lambda"}
    return cells.assign(**chosen, **{name: "" for name in RUN if name not in cells})


def _parse_runs(cells: pd.DataFrame, basis: Basis, decimal: str | None) -> pd.DataFrame:
    """A row per run, indexed by its line in the file."""
    limits = _NUMBERS | ({"accuracy": _KAPPA} if basis.metric.startswith("kappa") else {})
    runs = pd.DataFrame(_numbers(cells, limits, decimal), cells.index)
    for name in ("learner", "stream", "seed"):
        runs[name] = [*map(unguarded, cells[name])]
    _refuse_empty_cells(runs)
    _refuse_mixed_scales(runs, cells["accuracy"])
    if basis.along != "lambda" and basis.along in cells:
        runs[basis.along] = [unguarded(cell) or None for cell in cells[basis.along]]
    _refuse_duplicates(runs, [key for key in dict.fromkeys([*RUN, basis.along]) if key in runs])
    if basis.along == "lambda" and (runs["seed"] == "").all():
        _refuse_gaps(runs)
    return runs


def _numbers(
    cells: pd.DataFrame, limits: dict[str, _Limits], decimal: str | None
) -> dict[str, list[float]]:
    """`1,234` takes the decimal mark of the table's other numbers. An empty cell is NaN."""
    meanings = {name: _readings(list(cells[name].unique()), limits[name]) for name in _NUMBERS}
    found = [possible for by_text in meanings.values() for possible in by_text.values()]
    marks = {mark for possible in found if len(possible) == 1 for mark in possible}

    def number(name: str, line: int, text: str) -> float:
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
        if not marks and decimal and decimal in text:
            return possible[decimal]
        raise InputError(
            f"line {line}: {name} {text!r} could be {min(values):g} or {max(values):g}; "
            "write it without grouping the digits, or with a fourth decimal"
        )

    return {name: [number(name, *cell) for cell in cells[name].items()] for name in _NUMBERS}


def _readings(texts: list[str], limits: _Limits) -> dict[str, dict[str, float]]:
    """What each text means, for each decimal mark that makes it a number within the limits."""
    least, most, unit, _ = limits
    bare = pa.array([text.removesuffix(unit).strip() for text in texts])
    found: dict[str, dict[str, float]] = {text: {} for text in texts}
    for mark in ".,":
        for text, value in zip(texts, Numbers(mark).parse(bare).values.tolist(), strict=True):
            if least <= value <= most and math.isfinite(value):
                found[text][mark] = value
    return found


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


def _refuse_mixed_scales(runs: pd.DataFrame, texts: pd.Series) -> None:
    """Ranks do not depend on the unit, as long as there is only one."""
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
