"""How the command line brings a user's copy of the data to a case study's sweep."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rhosweep.data_gen.case_studies import STUDIES
from rhosweep.data_gen.registry import parse_stream
from rhosweep.data_gen.stream import StreamSettings
from rhosweep.errors import InputError
from rhosweep.sweep.overrides import Overrides

_STUDY_OF_OPTION = {"lexicon": "hotels", "period": "tweets"}


def sole_study(own: Sequence[StreamSettings]) -> StreamSettings | None:
    """The first of a sweep's `own` streams, if all are of one study."""
    kinds = {settings.kind for settings in own}
    return own[0] if len(kinds) == 1 and own[0].kind in STUDIES else None


def read_like(entry: Any, study: StreamSettings | None) -> Any:
    """A data file that is brought to a study's sweep is read as that study's."""
    if study is None:
        return entry
    if isinstance(entry, str) and parse_stream(entry, Path.cwd())[1].kind == "file":
        entry = {"path": entry}
    if isinstance(entry, Mapping) and "kind" not in entry:
        return {**study.model_dump(), **entry}
    return entry


def with_study_options(
    streams: Sequence[StreamSettings], overrides: Overrides
) -> list[StreamSettings]:
    """`streams`, with `lexicon` and `period` given to those that take them."""
    changed = list(streams)
    for option, study in _STUDY_OF_OPTION.items():
        if (value := getattr(overrides, option)) is None:
            continue
        if all(settings.kind != study for settings in streams):
            raise InputError(f"a {option} is for the {study} study, which this sweep lacks")
        for at, settings in enumerate(changed):
            if settings.kind == study:
                changed[at] = parse_stream({**settings.model_dump(), option: value}, Path.cwd())[1]
    return changed
