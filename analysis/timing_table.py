"""ρ from anyone's table of accuracies and times."""

import math
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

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
_NO_CONTENT = "^[:=+-]*$"


def rho_of_table(path: Path | str, encoding: str | None = None, **basis: str) -> RhoTable:
    """ρ from a table of `stream`, `lambda`, `accuracy`, `seconds`; `seed` and `learner`."""
    chosen = Basis(**basis)
    options = ReadOptions.parse({"header": True, "missing": (), "encoding": encoding})
    source = _layout(chosen).read(Path(path), options)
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
    batches, rows = [], 0
    for batch in source.batches():
        *columns, lines = batch.columns
        texts = [column.cast(pa.string()).fill_null("") for column in columns]
        empty = pc.match_substring_regex(pc.binary_join_element_wise(*texts, ""), _NO_CONTENT)
        batches.append(pa.table([*texts, lines], batch.schema.names).filter(pc.invert(empty)))
        if (rows := rows + len(batches[-1])) > MOST_ROWS:
            raise InputError(f"more rows than the limit of {MOST_ROWS:,}")
    if not rows:
        raise InputError("there are no rows under the header")
    cells = pa.concat_tables(batches).to_pandas().set_index("line")
    chosen = {role: cells[name] for role, name in _others(basis).items() if role != "lambda"}
    return cells.assign(**chosen, **{name: "" for name in RUN if name not in cells})


def _parse_runs(cells: pd.DataFrame, basis: Basis, decimal: str | None) -> pd.DataFrame:
    """A row per run, indexed by its line in the file."""
    limits = _NUMBERS | ({"accuracy": _KAPPA} if basis.metric.startswith("kappa") else {})
    runs = pd.DataFrame(dict(_numbers(cells, limits, decimal)))
    for name in ("learner", "stream", "seed"):
        runs[name] = _names(cells[name])
    _refuse_empty_cells(runs)
    _refuse_mixed_scales(runs, cells["accuracy"])
    if basis.along != "lambda" and basis.along in cells:
        runs[basis.along] = _names(cells[basis.along]).where(cells[basis.along] != "")
    _refuse_duplicates(runs, [key for key in dict.fromkeys([*RUN, basis.along]) if key in runs])
    if basis.along == "lambda" and (runs["seed"] == "").all():
        _refuse_gaps(runs)
    return runs


def _names(texts: pd.Series) -> pd.Series:
    """An accent may be typed as part of its letter or after it."""
    return texts.map({text: unguarded(normalize("NFC", text)) for text in texts.unique()})


def _numbers(
    cells: pd.DataFrame, limits: dict[str, _Limits], decimal: str | None
) -> Iterator[tuple[str, pd.Series]]:
    """`1,234` takes the decimal mark of the table's other numbers. An empty cell is NaN."""
    readings = {name: _readings(cells[name], limits[name]) for name in _NUMBERS}
    marks = {
        mark
        for both in readings.values()
        for mark in both
        if (both[mark].notna() & both.isna().any(axis="columns")).any()
    }
    for name, both in readings.items():
        texts, least, most = cells[name], both.min(axis="columns"), both.max(axis="columns")
        if (wrong := least.isna() & (texts != "")).any():
            line = wrong.idxmax()
            raise InputError(
                f"line {line}: {name} is {texts[line]!r}, not a number {limits[name][-1]}"
            )
        values = least.where(least == most)
        if len(marks) == 1:
            values = values.fillna(both[next(iter(marks))])
        elif decimal and not marks:
            values = values.fillna(both[decimal][texts.str.contains(decimal, regex=False)])
        if (unclear := values.isna() & least.notna()).any():
            line = unclear.idxmax()
            raise InputError(
                f"line {line}: {name} {texts[line]!r} could be {least[line]:g} or {most[line]:g}; "
                "write it without grouping the digits, or with a fourth decimal"
            )
        yield name, values


def _readings(texts: pd.Series, limits: _Limits) -> pd.DataFrame:
    """What each text means with each decimal mark, where that is a number within the limits."""
    least, most, unit, _ = limits
    bare = pa.array(texts.str.removesuffix(unit).str.strip().to_numpy(object), pa.string())
    both = pd.DataFrame({mark: Numbers(mark).parse(bare).values for mark in ".,"}, texts.index)
    return both.where((least <= both) & (both <= most) & np.isfinite(both))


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
