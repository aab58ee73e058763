"""The converted data files of a sweep, which its workers read in place of the user's own."""

from pathlib import Path

from rhosweep.data_gen.files import cache
from rhosweep.data_gen.files.settings import CachedSettings
from rhosweep.data_gen.registry import parse_stream
from rhosweep.sweep.plan import Plan
from rhosweep.sweep.publish import publish_copy


def keep_converted_files(folder: Path, plan: Plan) -> None:
    """Publish in `folder` the files that planning converted, unless it found them there."""
    cache.look_in(folder)
    for stream in plan.streams:
        settings = (
            parse_stream(stream.parameters, Path())[1] if "path" in stream.parameters else None
        )
        if isinstance(settings, CachedSettings):
            found, _ = settings.converted()
            if found != (kept := folder.absolute() / cache.CACHE / found.name):
                publish_copy(found, kept)
                cache.hand_over(found, kept)
