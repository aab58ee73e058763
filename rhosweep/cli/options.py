"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument, Option

from rhosweep.cli.file_options import FILE_OPTIONS

_BUILT_IN = "paper, amazon, hotels, tweets, dae, block-ensemble or window-forest"
Sweep = Annotated[
    str, Argument(metavar="SWEEP", help=f"A TOML file, a sweep's folder, or {_BUILT_IN}.")
]
Folder = Annotated[str, Argument(metavar="DIR", help="A sweep's folder.")]
OutOrOwn = Annotated[
    str | None, Option(metavar="DIR", help="The sweep's folder, unless SWEEP is that.")
]
Retime = Annotated[
    bool, Option("--retime", help="Also redo blocks whose λs were not timed side by side.")
]
Pilot = Annotated[bool, Option(help="Time a few short runs to estimate the cost.")]

Options = dict[str, tuple[Any, str, str]]
"""By name: the type, what stands for the value, and the help."""

_OVERRIDES: Options = {
    "lambdas": (str, "LIST", "Values of λ: 1-10, or 0.5,1,6."),
    "seeds": (str, "N", "Seeds 1 to N, or a list: 3,5-7."),
    "instances": (str, "N", "Instances per stream: 100000, or 1e6."),
    "trees": (int, "N", "Trees per forest."),
    "streams": (list[str], "LIST", "Names or data files: SEA,elec.arff."),
    "learners": (list[str], "LIST", "Names or kinds: arf,my.module:MySettings."),
    "data": (str, "DIR", "The folder with your copies of the data files that the sweep names."),
    "lexicon": (str, "FILE", "For the hotels study: a table of terms and polarities."),
    "period": (str, "DATES", "For the tweets study: 2020-04, or 2020-03-15..2020-05."),
    **FILE_OPTIONS,
}


def with_overrides(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command's `**overrides` the options that change a sweep."""
    return with_options(command, _OVERRIDES)


def with_options(command: Callable[..., None], options: Options) -> Callable[..., None]:
    """Add options that are None unless given. They arrive as keyword arguments."""
    parameters = inspect.signature(command).parameters.values()
    own = [one for one in parameters if one.kind != one.VAR_KEYWORD]
    added = []
    for name, (kind, metavar, text) in options.items():
        option: Any = Annotated[kind | None, Option(metavar=metavar, help=text)]
        keyword = inspect.Parameter.KEYWORD_ONLY
        added.append(inspect.Parameter(name, keyword, default=None, annotation=option))
    command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    return command


def examples(*commands: str) -> str:
    """The end of a command's help. The backspace keeps these lines from being wrapped."""
    return "\n".join(["\b", "Examples:", *(f"  rhosweep {command}" for command in commands)])
