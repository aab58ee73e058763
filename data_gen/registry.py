"""The streams that a sweep file or the command line can name."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rhosweep.data_gen.named_classes import RIVER, settings_of
from rhosweep.data_gen.published import PUBLISHED
from rhosweep.data_gen.river_streams import OwnStreamSettings, RiverStreamSettings
from rhosweep.data_gen.stream import StreamSettings
from rhosweep.errors import InputError, unknown
from rhosweep.paths import user_path

KINDS = {
    "led": "rhosweep.data_gen.generators.settings:LedSettings",
    "sea": "rhosweep.data_gen.generators.settings:SeaSettings",
    "agrawal": "rhosweep.data_gen.generators.settings:AgrawalSettings",
    "random-tree": "rhosweep.data_gen.generators.settings:RandomTreeSettings",
    "rbf": "rhosweep.data_gen.generators.settings:RbfSettings",
    "hyperplane": "rhosweep.data_gen.generators.settings:HyperplaneSettings",
    "drift": "rhosweep.data_gen.drift:DriftSettings",
    "file": "rhosweep.data_gen.files.settings:FileSettings",
    "joined": "rhosweep.data_gen.paper_data:JoinedSettings",
    "adult": "rhosweep.data_gen.paper_data:AdultSettings",
    "amazon": "rhosweep.data_gen.case_studies.settings:AmazonSettings",
    "hotels": "rhosweep.data_gen.case_studies.settings:HotelsSettings",
    "tweets": "rhosweep.data_gen.case_studies.settings:TweetsSettings",
    "aaii": "rhosweep.data_gen.aaii:AaiiSettings",
}


def settings_class(kind: str) -> type[StreamSettings]:
    """The class that holds the parameters of `kind`, which may be `my.module:MySettings`."""
    if kind.startswith(RIVER):
        return RiverStreamSettings
    return settings_of("kind of stream", kind, KINDS, StreamSettings, OwnStreamSettings)


def parse_stream(entry: str | Mapping[str, Any], folder: Path) -> tuple[str, StreamSettings]:
    """The name and settings of one item of `streams`: a name, a path, a class or a table.

    Paths are relative to `folder`. The dump of the settings is itself a valid entry anywhere.

    >>> parse_stream("sea_A", Path())[0]
    'SEA_a'
    """
    table = _table_for(entry.strip(), folder) if isinstance(entry, str) else entry
    if not isinstance(table, Mapping) or not table.keys() & {"kind", "path"}:
        given = f"the keys {list(entry)}" if isinstance(entry, Mapping) else repr(entry)
        raise InputError(f"a stream is a name, a path, or a table with kind or path, not {given}")
    table = _anchored({"kind": "file", **table}, folder)
    kind = str(table["kind"])
    default_name = kind.rpartition("." if kind.startswith(RIVER) else ":")[2]
    if kind in KINDS and isinstance(table.get("path"), str):
        path = Path(table["path"])
        default_name = Path(path.stem if path.suffix.lower() == ".gz" else path.name).stem
    name = table.pop("name", default_name)
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise InputError(f"a stream's name must be one line of text, not {name!r}")
    try:
        return name, settings_class(kind).parse(table)
    except InputError as error:
        raise InputError(f"stream {name!r}: {error}") from None


def _anchored(table: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """`table` with its paths made absolute, also those of a drift's concepts."""
    anchored = dict(table)
    for key in settings_class(str(table["kind"])).path_keys(table):
        if isinstance(table.get(key), str | Path):
            anchored[key] = str(_absolute(table[key], folder))
    if table["kind"] == "drift" and isinstance(concepts := table.get("concepts"), list):
        anchored["concepts"] = [
            _anchored(each, folder) if isinstance(each, Mapping) and "kind" in each else each
            for each in concepts
        ]
    return anchored


def _table_for(text: str, folder: Path) -> dict[str, Any]:
    for name, table in PUBLISHED.items():
        if name.casefold() == text.casefold():
            return {"name": name, **table}
    if not text:
        raise unknown("stream", text, PUBLISHED)
    path = _absolute(text, folder)
    # Unlike Path.exists, this does not raise on a name that is too long.
    if os.path.exists(path):  # noqa: PTH110
        return {"path": text}
    if re.fullmatch(r"[\w.]+:\w+|river:[\w.]+", text):
        return {"kind": text}
    if path.suffix or "/" in text:
        raise InputError(f"no such file: {path}")
    raise unknown("stream", text, PUBLISHED)


def _absolute(path: str | Path, folder: Path) -> Path:
    return (folder / user_path(path)).absolute()
