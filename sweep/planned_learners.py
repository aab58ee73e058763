"""From the `[[learners]]` tables of a sweep to the learners of its plan."""

import itertools
import json
from typing import Any

from pydantic_core import to_jsonable_python

from rhosweep.errors import InputError
from rhosweep.learners.learner import LearnerSettings
from rhosweep.learners.registry import settings_class
from rhosweep.sweep.axes import grid, grid_size, is_axis
from rhosweep.sweep.identity import settings_fingerprint
from rhosweep.sweep.overrides import Overrides
from rhosweep.sweep.plan import PlannedLearner, Variant
from rhosweep.sweep.sweep_file import PLACE, SweepFile

Table = dict[str, Any]

_MOST_SETTINGS = 100_000
_MOST_PLAN_BYTES = 128 * 2**20


def learner_tables(sweep: SweepFile, overrides: Overrides) -> list[Table]:
    """The tables to expand, with overrides applied, each with a `kind` and a `name`."""
    tables = [_named(table) for table in sweep.learners]
    if overrides.learners:
        tables = [table for wanted in overrides.learners for table in _selected(wanted, tables)]
    for key, value in (("lambda", overrides.lambdas), ("trees", overrides.trees)):
        if value is not None:
            if not any(_takes(table, key) for table in tables):
                raise InputError(f"no learner of this sweep has the parameter {key!r}")
            tables = [_with(table, key, value) if _takes(table, key) else table for table in tables]
            # Those of a plan that differed only in this are now one.
            tables = list(
                {repr(t) if PLACE in t else at: t for at, t in enumerate(tables)}.values()
            )
    return tables


def _with(table: Table, key: str, value: Any) -> Table:
    if PLACE in table:
        place = {axis: at for axis, at in table[PLACE]["value"].items() if axis != key}
        table = {**table, PLACE: {"value": place}}
    return {**table, key: value}


def planned_learners(tables: list[Table]) -> list[PlannedLearner]:
    """A learner for each point on each table's axes other than λ."""
    if (settings := sum(map(grid_size, tables))) > _MOST_SETTINGS:
        raise InputError(
            f"the learners have {settings:,} settings, and the limit is {_MOST_SETTINGS:,}"
        )
    learners, plan_bytes = [], 0
    for table in tables:
        others = {key: value for key, value in table.items() if key not in ("name", "lambda")}
        try:
            kind = settings_class(table["kind"])
            lambdas = [{"lambda": value} for value in _lambda_axis(table)] or [{}]
            for parameters, place in grid(others):
                variants, place = [], parameters.pop(PLACE, place)
                for one in lambdas:
                    variants.append(_variant(parsed := kind.parse(parameters | one)))
                    plan_bytes += len(json.dumps(variants[-1].parameters))
                    if plan_bytes > _MOST_PLAN_BYTES:
                        raise InputError(f"its settings fill over {_MOST_PLAN_BYTES >> 20} MiB")
                learners.append(_learner(table["name"], place, variants, parsed))
        except InputError as error:
            raise InputError(f"learner {table['name']!r}: {error}") from None
    return learners


def _learner(
    name: str, place: Table, variants: list[Variant], settings: LearnerSettings
) -> PlannedLearner:
    variants = sorted(variants, key=lambda variant: variant.lambda_value or 0)
    for one, following in itertools.pairwise(variants):
        if one.lambda_value == following.lambda_value:
            raise InputError(f"lambda: {one.lambda_value} is listed twice")
    family = variants[0].fingerprint
    if variants[0].lambda_value is not None:
        family = settings_fingerprint(settings.model_copy(update={"lambda_value": 1}))
    return PlannedLearner(name, to_jsonable_python(place), tuple(variants), family)


def _lambda_axis(table: Table) -> list[Any]:
    return [value for value, _ in grid(table["lambda"], "lambda")] if "lambda" in table else []


def _variant(settings: LearnerSettings) -> Variant:
    resolved = settings.model_dump(mode="json", by_alias=True)
    lambda_value = None if resolved.get("lambda") is None else float(resolved["lambda"])
    return Variant(lambda_value, resolved, settings_fingerprint(settings))


def _named(table: Table) -> Table:
    kind = table.get("kind", "arf")
    if not (isinstance(kind, str) and kind):
        advice = ": write one [[learners]] table for each kind" if is_axis(kind) else ""
        raise InputError(f"a learner's kind is one name, not {kind!r}{advice}")
    kind = kind if ":" in kind else kind.casefold()
    name = table.get("name", kind.rpartition(":")[2])
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise InputError(f"a learner's name must be one line of text, not {name!r}")
    if table.keys() >= {"lambda", "lambda_value"}:
        raise InputError(f"learner {name!r}: lambda and lambda_value are the same parameter")
    for key in table.keys() & SweepFile.model_fields.keys():
        if not _takes({"kind": kind}, key):
            raise InputError(f"learner {name!r}: {key!r} belongs above the first [[learners]]")
    keyed = {"lambda" if key == "lambda_value" else key: value for key, value in table.items()}
    return {**keyed, "kind": kind, "name": name}


def _selected(wanted: str | Table, tables: list[Table]) -> list[Table]:
    """The sweep's tables of this name or kind; else a new one, on the sweep's λ and trees."""
    if isinstance(wanted, str):
        for key in ("name", "kind"):
            if found := [table for table in tables if table[key].casefold() == wanted.casefold()]:
                return found
        wanted = {"kind": wanted}
    new = _named(wanted)
    shared = [key for key in ("lambda", "trees") if key not in new and _takes(new, key)]
    return [new | {key: t[key] for t in reversed(tables) for key in shared if key in t}]


def _takes(table: Table, key: str) -> bool:
    fields = settings_class(table["kind"]).model_fields
    return any(key == (field.alias or name) for name, field in fields.items())
