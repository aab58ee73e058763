"""An exception in a run, as the cause of its failure."""

import sysconfig
import traceback
from pathlib import Path

from rhosweep.errors import InputError

_MOST_CHARACTERS = 500
_INSTALLED = tuple(map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))


def one_line(error: BaseException) -> str:
    """With the last line of the user's own code that it passed through, if any."""
    is_ours = isinstance(error, InputError)
    text = str(error) if is_ours else f"{type(error).__name__}: {error}"
    text = " ".join(text.split()).removesuffix(":")[:_MOST_CHARACTERS]
    places = [
        f"{Path(frame.f_code.co_filename).name}:{line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith((*_INSTALLED, "<"))
        and not frame.f_globals.get("__name__", "").startswith("rhosweep.")
    ]
    return f"{text} (at {places[-1]})" if places and not is_ours else text
