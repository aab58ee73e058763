"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument, Option

Sweep = Annotated[str, Argument(metavar="SWEEP", help="A TOML file, or 'paper', the built-in one.")]
Folder = Annotated[str, Argument(metavar="DIR", help="A sweep's folder.")]
Out = Annotated[str, Option(metavar="DIR", help="The sweep's folder, created if need be.")]

_OVERRIDES = {
    "lambdas": (str, "LIST", "Values of λ: 1-10, or 0.5,1,6."),
    "seeds": (str, "N", "Seeds 1 to N, or a list: 3,5-7."),
    "instances": (str, "N", "Instances per stream: 100000, or 1e6."),
    "trees": (int, "N", "Trees per forest."),
    "streams": (list[str], "LIST", "Names or data files: SEA,elec.arff."),
    "target": (str, "COLUMN", "The label column of data files, by name or position."),
    "learners": (list[str], "LIST", "Names or kinds: arf,my.module:MySettings."),
}


def with_overrides(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command's `**overrides` the options that change a sweep."""
    *own, _ = inspect.signature(command).parameters.values()
    added = []
    for name, (kind, metavar, text) in _OVERRIDES.items():
        option: Any = Annotated[kind | None, Option(metavar=metavar, help=text)]
        keyword = inspect.Parameter.KEYWORD_ONLY
        added.append(inspect.Parameter(name, keyword, default=None, annotation=option))
    command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    return command


def examples(*commands: str) -> str:
    """The end of a command's help. The backspace keeps these lines from being wrapped."""
    return "\n".join(["\b", "Examples:", *(f"  rhosweep {command}" for command in commands)])
