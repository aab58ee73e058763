"""What a user can say about Slurm: a site profile, under `[slurm]`, under the command's options."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StrictBool, StrictInt, field_validator

from rhosweep import slurm_templates
from rhosweep.errors import InputError, unknown
from rhosweep.jobs.slurm.client import Cluster
from rhosweep.jobs.slurm.environment import chosen_cluster
from rhosweep.jobs.slurm.units import megabytes, minutes
from rhosweep.jobs.supervisor import CHECKPOINT_SECONDS
from rhosweep.paths import user_path
from rhosweep.settings import Settings
from rhosweep.sweep.sweep_file import read_sweep, read_toml

TEMPLATES = Path(slurm_templates.__file__).parent

Directives = dict[str, str | int | bool]
"""sbatch's long options. True stands for one without a value, and False for none."""

_REFUSED = {
    "array": "the array's size is set by pack and max_parallel",
    "cluster": "write it as clusters",
    **dict.fromkeys(("parsable", "quiet", "test-only", "wait", "wrap"), "it is not for a script"),
}


def _one_line(given: Any) -> Any:
    if isinstance(given, str) and not (given.strip() and given.isprintable()):
        raise InputError(f"should be one line of text, not {given!r}")
    return str(given) if type(given) is int else given


Count = Annotated[StrictInt, Field(ge=1, le=10**7)]
Line = Annotated[str, BeforeValidator(_one_line)]
Minutes = Annotated[int, BeforeValidator(minutes)]
Megabytes = Annotated[int, BeforeValidator(megabytes)]


class SlurmSettings(Settings):
    """`docs/cluster.md` explains each key."""

    site: str = "generic"
    partition: Line | None = None
    account: Line | None = None
    qos: Line | None = None
    time: Minutes | None = None
    memory: Megabytes | None = None
    exclusive: StrictBool = False
    threads: Count = 1
    pack: Literal["auto", "block", "run"] = "auto"
    task_minutes: float = Field(default=1, gt=0)
    checkpoint_minutes: float = Field(default=CHECKPOINT_SECONDS / 60, gt=0)
    max_parallel: Count | None = None
    max_jobs: Annotated[StrictInt, Field(ge=2)] | None = None
    max_array_size: Count | None = None
    max_time: Minutes | None = None
    node_memory: Megabytes | None = None
    node_cores: Count | None = None
    mpi_nodes: Count = 1
    setup: list[str] = Field(default=[])
    directives: Directives = Field(default={})
    reducer_directives: Directives = Field(default={})
    launcher: str = "srun --nodes=1 --ntasks=1"
    mpi_launcher: Line | None = None
    slurm_version: Annotated[str, Field(pattern=r"^\d+\.\d+(\.\d+)?$")] | None = None
    templates: str | None = None

    @field_validator("setup", mode="before")
    @classmethod
    def _allow_one_line(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @field_validator("directives", "reducer_directives", mode="before")
    @classmethod
    def _check_directives(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            raise InputError('should be a table, like { constraint = "skylake", mem = false }')
        named = {str(key).strip().lstrip("-").replace("_", "-"): given[key] for key in given}
        for key, value in named.items():
            if not re.fullmatch(r"[a-z][a-z0-9-]+", key):
                raise InputError(f"{key!r} is not the long name of an sbatch option")
            if key in _REFUSED:
                raise InputError(f"{key}: {_REFUSED[key]}")
            if not isinstance(value, str | int):
                raise InputError(f"{key}: should be text, a whole number, true or false")
            _one_line(value)
        return named

    @property
    def cluster(self) -> Cluster:
        name = str(self.directives.get("clusters") or chosen_cluster() or "")
        if "," in name or name == "all":  # The reducer can wait only for jobs beside it.
            raise InputError(
                f"a sweep goes to one cluster, not {name!r}: --directive clusters=NAME"
            )
        return Cluster(name or None)

    def has_options_of(self, version: str) -> bool:
        """Whether the site's Slurm is at least this release."""
        return not self.slurm_version or _numbers(self.slurm_version) >= _numbers(version)


def slurm_settings(
    sweep: str | os.PathLike[str] | Mapping[str, Any], options: Mapping[str, Any] | None = None
) -> SlurmSettings:
    """Setup lines and directives add up over the layers. Of any other key the last one counts."""
    sweep_file, folder = read_sweep(sweep)
    layers = [_layer("[slurm]", sweep_file.slurm, folder), _layer("", options or {}, Path.cwd())]
    site = next((layer["site"] for layer in reversed(layers) if "site" in layer), "generic")
    merged: dict[str, Any] = {}
    for layer in [_site_layer(site), *layers]:
        for key, value in layer.items():
            if key in merged and isinstance(value, list | dict):
                value = merged[key] + value if isinstance(value, list) else merged[key] | value
            merged[key] = value
    return SlurmSettings.parse(merged)


def _layer(source: str, table: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The keys that `table` sets, checked, with paths that start at `folder`."""
    try:
        layer = SlurmSettings.parse(table).model_dump(exclude_unset=True, exclude_none=True)
    except InputError as error:
        hint = ". Other sbatch options go in `directives`" * str(error).startswith("unknown key")
        raise InputError(f"{source}: {error}{hint}".removeprefix(": ")) from None
    sites = _built_in_sites()
    if (site := layer.get("site")) is not None:
        path = sites.get(site.casefold()) or folder / user_path(site)
        if not (path.suffix or os.path.isfile(path)):  # noqa: PTH113
            raise unknown("site", site, sites)
        layer["site"] = str(path)
    if "templates" in layer:
        layer["templates"] = str(folder / user_path(layer["templates"]))
    return layer


def _site_layer(site: str) -> dict[str, Any]:
    path = _built_in_sites().get(site, Path(site))
    table = read_toml(path, "site profile")
    # As it would be copied out of a sweep file.
    if table.keys() == {"slurm"} and isinstance(table["slurm"], dict):
        table = table["slurm"]
    layer = _layer(str(path), table, path.parent)
    if "site" in layer:
        raise InputError(f"{path}: a site profile cannot name another")
    return layer


def _built_in_sites() -> dict[str, Path]:
    return {path.stem: path for path in sorted(TEMPLATES.glob("*.toml"))}


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
