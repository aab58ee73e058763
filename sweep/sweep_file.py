"""The sweep file, as written: its keys are checked here, its streams and learners later."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, StrictInt, field_validator

from rhosweep.data_gen.case_studies import STUDIES
from rhosweep.data_gen.stream import MOST_INSTANCES
from rhosweep.errors import InputError, unknown
from rhosweep.paths import PathLike, user_path
from rhosweep.settings import Settings
from rhosweep.sweep.manifest import FRAMES, read_plan
from rhosweep.sweep.plain import MOST_DEPTH, plain
from rhosweep.sweep.plan import Plan, PlannedLearner, PlannedStream

BUILT_IN = {
    name: Path(__file__).with_name(f"{name}.toml")
    for name in ("paper", "dae", "block-ensemble", "window-forest", *STUDIES)
}
DEFAULT_INSTANCES = 1_000_000
"""The length of an endless stream where none is given."""
PLACE, LENGTH = "(place)", "(length)"
"""Tables that are made from a plan keep a learner's `axes` and a stream's `instances` in these."""
MOST_SEED = 2**31 - 1
_MOST_BYTES = 2**20
# tomllib takes time and memory by the square of the parts of a dotted key.
_KEY_PART = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = f"(?:{_KEY_PART}){{{2 * MOST_DEPTH}}}"

Instances = Annotated[StrictInt, Field(ge=1, le=MOST_INSTANCES)]
Seed = Annotated[StrictInt, Field(ge=0, le=MOST_SEED)]


class SweepFile(Settings):
    """`docs/sweeps.md` explains each key."""

    instances: Instances | None = None
    seeds: Any = 1
    streams: list[Any] = Field(default=[])
    learners: list[dict[str, Any]] = Field(
        default=[{"kind": "arf", "lambda": list(range(1, 11))}], min_length=1
    )
    slurm: dict[str, Any] = Field(default={})
    """For the Slurm back ends alone, so that one file serves a laptop and a cluster."""

    @field_validator("instances", mode="before")
    @classmethod
    def _allow_exponent(cls, given: Any) -> Any:
        return int(given) if isinstance(given, float) and given.is_integer() else given

    @field_validator("streams", mode="before")
    @classmethod
    def _allow_one_stream(cls, given: Any) -> Any:
        return given if isinstance(given, list) else [given]

    @field_validator("learners", mode="before")
    @classmethod
    def _allow_kinds_and_one_table(cls, given: Any) -> Any:
        listed = given if isinstance(given, list) else [given]
        return [{"kind": one} if isinstance(one, str) else one for one in listed]

    @field_validator("seeds")
    @classmethod
    def _check_seeds(cls, given: Any) -> Any:
        seed_list(given)
        return given


def seed_list(given: Any) -> Sequence[int]:
    """The seeds that a count, or a list, stands for."""
    if type(given) is int and 1 <= given <= MOST_SEED:
        return range(1, given + 1)
    if not (isinstance(given, list) and given):
        raise InputError(f"should be a count from 1 to {MOST_SEED}, or a list, not {given!r}")
    for seed in given:
        if type(seed) is not int or not 0 <= seed <= MOST_SEED:
            raise InputError(f"a seed is a whole number from 0 to {MOST_SEED}, not {seed!r}")
    if len(set(given)) < len(given):
        raise InputError("a seed is listed twice")
    return given


def read_sweep(source: PathLike | Mapping[str, Any]) -> tuple[SweepFile, Path]:
    """A sweep by path, built-in name, content or folder, and where its paths start from."""
    if isinstance(source, Mapping):
        return SweepFile.parse(plain(source)), Path.cwd()
    built_in, name = _built_in(source), os.fspath(source)
    path = built_in or user_path(source)
    if is_folder(source):
        plan = read_plan(path)
        home = Path(plan.module_folder or ".")
        return _sweep_of(plan, path), home if os.path.isdir(home) else Path.cwd()  # noqa: PTH112
    if not (path.suffix or os.path.lexists(path)) and path.name == name:
        raise unknown("sweep", name, [*BUILT_IN, *map(str, Path().glob("*.toml"))])
    hint = "" if path.suffix == ".toml" else f". For a data file: paper --streams {name}"
    table = read_toml(path, "sweep file", hint)
    try:
        return SweepFile.parse(plain(table)), Path.cwd() if built_in else path.absolute().parent
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def is_folder(source: PathLike) -> bool:
    return not _built_in(source) and os.path.isdir(user_path(source))  # noqa: PTH112


def _built_in(source: PathLike) -> Path | None:
    """A folder named `paper`, say of results, does not hide the built-in sweep: `./paper` is it."""
    is_file = os.path.isfile(user_path(source))  # noqa: PTH113
    return None if is_file else BUILT_IN.get(os.fspath(source).casefold())


def _sweep_of(plan: Plan, folder: Path) -> SweepFile:
    generated = [stream.instances for stream in plan.streams if "path" not in stream.parameters]
    return SweepFile(
        instances=max(generated, default=None),
        seeds=list(plan.seeds),
        streams=[_entry_of(stream, plan, folder) for stream in plan.streams],
        learners=list(map(_table_of, plan.learners)),
        slurm=plan.slurm,
    )


def _entry_of(stream: PlannedStream, plan: Plan, folder: Path) -> dict[str, Any]:
    entry = {**stream.parameters, "name": stream.name}
    path = Path(str(entry.get("path")))
    # The folder may have been moved or merged since it saved a frame.
    if path.parent.name == FRAMES and os.path.isfile(own := folder / FRAMES / path.name):  # noqa: PTH113
        entry["path"] = str(own.absolute())
    return entry | {LENGTH: plan.limits.get(stream.name, stream.instances)}


def _table_of(learner: PlannedLearner) -> dict[str, Any]:
    parameters = learner.variants[0].parameters
    table: dict[str, Any] = {key: {"value": value} for key, value in parameters.items()}
    if "lambda" in table:
        table["lambda"] = [variant.parameters["lambda"] for variant in learner.variants]
    own = {"kind": parameters["kind"], "name": learner.name, PLACE: {"value": learner.axes}}
    return table | own


def read_toml(path: Path, what: str, hint: str = "") -> dict[str, Any]:
    """`hint` ends the message for a file that is something else."""
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            fault = f"over {_MOST_BYTES // 2**20} MiB, the most for a {what}"
        elif re.search(_LONG_KEY, text := content.decode("utf-8-sig")):
            raise RecursionError
        else:
            return tomllib.loads(text)
    except OSError as error:
        raise InputError(f"cannot read the {what} {path}: {error.strerror}") from None
    except RecursionError:
        fault = f"nested more than {MOST_DEPTH} deep"
    except ValueError as error:
        fault = "not UTF-8 text" if isinstance(error, UnicodeError) else f"not TOML: {error}"
    raise InputError(f"{path} is {fault}{hint}")
