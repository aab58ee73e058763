"""From a sweep and its overrides to a plan. All bad input is refused here, before any work."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from rhosweep.data_gen.files import cache
from rhosweep.data_gen.files.settings import CachedSettings
from rhosweep.data_gen.registry import parse_stream
from rhosweep.data_gen.stream import StreamSettings
from rhosweep.errors import InputError
from rhosweep.sweep.axes import grid_size
from rhosweep.sweep.case_studies import read_like, sole_study, with_study_options
from rhosweep.sweep.data_folder import found_in, require_files
from rhosweep.sweep.frames import with_frame_saved
from rhosweep.sweep.identity import find_modules_in, settings_fingerprint
from rhosweep.sweep.overrides import Overrides
from rhosweep.sweep.plain import plain
from rhosweep.sweep.plan import MOST_RUNS, Plan, PlannedStream
from rhosweep.sweep.planned_learners import learner_tables, planned_learners
from rhosweep.sweep.sweep_file import (
    BUILT_IN,
    DEFAULT_INSTANCES,
    LENGTH,
    SweepFile,
    read_sweep,
    seed_list,
)

_MOST_STREAMS = 10_000
_MOST_NAME_CHARACTERS = 500


class NamedStream(NamedTuple):
    name: str
    settings: StreamSettings
    instances: int | None
    """None reads a file whole."""

    def with_file_options(self, options: Mapping[str, Any]) -> "NamedStream":
        if not options or not isinstance(self.settings, CachedSettings):
            return self
        changed = self.settings.parse({**self.settings.model_dump(), **options})
        return self._replace(settings=changed)

    def checked_length(self) -> int:
        """How many instances it will give. A file is read through, and refused if faulty."""
        length = self.settings.check()
        if length == 0:
            raise InputError(f"stream {self.name!r} has no instances")
        if length is None:
            return self.instances or DEFAULT_INSTANCES
        return min(length, self.instances or length)


def make_plan(
    source: str | os.PathLike[str] | Mapping[str, Any], out: Path | None = None, /, **options: Any
) -> Plan:
    """Resolve a sweep. `options` are the fields of `Overrides`. `out` may hold converted files."""
    if out:
        cache.look_in(out)
    overrides = Overrides.parse(plain(options))
    sweep, folder = read_sweep(source)
    find_modules_in(str(folder))
    seeds = overrides.seeds or seed_list(sweep.seeds)
    tables = learner_tables(sweep, overrides)
    streams = _streams(sweep, overrides, folder, out)
    if overrides.data or (isinstance(source, str) and source.casefold() in BUILT_IN):
        require_files([stream.settings for stream in streams], sweep.streams)
    runs = sum(map(grid_size, tables)) * len(streams) * len(seeds)
    if runs > MOST_RUNS:
        raise InputError(f"this sweep has {runs:,} runs, and the limit is {MOST_RUNS:,}: split it")

    learners = tuple(planned_learners(tables))
    _check_names("learner", (learner.label for learner in learners))
    _check_names("stream", (stream.name for stream in streams))
    slurm, limits = to_jsonable_python(sweep.slurm), {one.name: one.instances for one in streams}
    return Plan(learners, tuple(map(_planned, streams)), tuple(seeds), str(folder), slurm, limits)


def lone_stream(entry: Any, instances: int | str | None, seed: int) -> NamedStream:
    """One item of `streams` outside any sweep, checked as a sweep's would be."""
    given = plain({"instances": instances, "seeds": [seed], "stream": entry})
    entry = with_frame_saved(given.pop("stream"))
    find_modules_in(str(Path.cwd()))
    return _stream(entry, Path.cwd(), Overrides.parse(given).instances, None)


def _stream(entry: Any, folder: Path, override: int | None, default: int | None) -> NamedStream:
    if isinstance(entry, Mapping) and LENGTH in entry:
        default = (entry := dict(entry)).pop(LENGTH)
    return NamedStream(*parse_stream(entry, folder), override or default)


def _streams(
    sweep: SweepFile, overrides: Overrides, folder: Path, out: Path | None
) -> list[NamedStream]:
    if max(len(sweep.streams), len(overrides.streams or ())) > _MOST_STREAMS:
        raise InputError(f"a sweep has at most {_MOST_STREAMS:,} streams")
    streams = []
    for entry in sweep.streams:
        try:
            found = with_frame_saved(found_in(overrides.data, entry), out)
            streams.append(_stream(found, folder, overrides.instances, sweep.instances))
        except InputError:
            # One that is left out may need a file or module that only its author has.
            if not overrides.streams or any(_may_name(one, entry) for one in overrides.streams):
                raise
    if overrides.streams:
        own = {stream.name.casefold(): stream for stream in streams}
        study, streams = sole_study([stream.settings for stream in streams]), []
        for entry in overrides.streams:
            if isinstance(entry, str) and entry.casefold() in own:
                streams.append(own[entry.casefold()])
                continue
            brought = read_like(with_frame_saved(entry, out), study)
            stream = _stream(brought, Path.cwd(), overrides.instances, None)
            if not (stream.instances or isinstance(stream.settings, CachedSettings)):
                stream = stream._replace(instances=sweep.instances)
            streams.append(stream)
    if not streams:
        raise InputError('this sweep has no streams: add, say, streams = ["SEA"]')
    changed = with_study_options([stream.settings for stream in streams], overrides)
    streams = [one._replace(settings=new) for one, new in zip(streams, changed, strict=True)]
    options = overrides.for_files()
    if options and not any(isinstance(stream.settings, CachedSettings) for stream in streams):
        raise InputError(f"`{min(options)}` is for a data file, and no stream here is a file")
    return [stream.with_file_options(options) for stream in streams]


def _may_name(wanted: Any, entry: Any) -> bool:
    given = entry.get("name", entry) if isinstance(entry, Mapping) else entry
    word = rf"(?<!\w){re.escape(wanted)}(?!\w)" if isinstance(wanted, str) else None
    return bool(word and re.search(word, str(given), re.IGNORECASE))


def _planned(stream: NamedStream) -> PlannedStream:
    instances = stream.checked_length()
    parameters = stream.settings.model_dump(mode="json")
    return PlannedStream(stream.name, parameters, instances, settings_fingerprint(stream.settings))


def _check_names(what: str, names: Iterable[str]) -> None:
    counts = Counter(names)
    if len(longest := max(counts, key=len)) > _MOST_NAME_CHARACTERS:
        raise InputError(
            f"the {what}'s name {longest!r} is over {_MOST_NAME_CHARACTERS} characters"
        )
    ((name, count),) = counts.most_common(1)
    if count > 1:
        raise InputError(
            f"{count} {what}s are called {name!r}: list it once, or give each its own name = …"
        )
