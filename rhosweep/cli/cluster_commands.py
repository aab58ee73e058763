"""The commands for Slurm."""

import os
import shlex
import sys
from collections.abc import Callable
from enum import StrEnum
from importlib import resources
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

from rhosweep import cluster_api
from rhosweep.analysis.wording import counted
from rhosweep.api import out_folder
from rhosweep.cli.options import (
    Folder,
    Options,
    OutOrOwn,
    Pilot,
    Retime,
    Sweep,
    examples,
    with_options,
    with_overrides,
)
from rhosweep.cli.outcomes import INTERRUPTED, exit_with

app = Typer()

_SLURM: Options = {
    "site": (str, "NAME", "A site profile: generic, sanam or a TOML file."),
    "partition": (str, "NAME", "The partition."),
    "account": (str, "NAME", "The account to charge."),
    "qos": (str, "NAME", "The quality of service."),
    "time": (str, "TIME", "A task's time limit: 90, 2h or 1-12:00:00."),
    "memory": (str, "SIZE", "A task's memory: 4G."),
    "max_parallel": (int, "N", "The most tasks to run at once."),
    "pack": (str, "HOW", "auto, or a task per block, or per run."),
    "threads": (int, "N", "Threads, and cores, for each task."),
    "exclusive": (bool, "", "Share no node with other jobs."),
    "setup": (list[str], "LINE", "A shell line to run first: 'module load python'."),
    "directive": (list[str], "KEY=VALUE", "Any other sbatch option: constraint=skylake."),
    "without": (list[str], "KEY", "A directive to leave out: mem."),
}


def _with_slurm_options(command: Callable[..., None]) -> Callable[..., None]:
    return with_options(with_overrides(command), _SLURM)


def _as_keywords(options: dict[str, Any]) -> dict[str, Any]:
    """Gather the options of `_SLURM` into a table like a sweep file's `[slurm]`."""
    slurm = {name: options[name] for name in _SLURM if options[name] is not None}
    pairs = (text.partition("=") for text in slurm.pop("directive", ()))
    flags = {"true": True, "false": False}
    directives = {key: flags.get(text.lower(), text) if has else True for key, has, text in pairs}
    slurm["directives"] = directives | dict.fromkeys(slurm.pop("without", ()), False)
    return {"slurm": slurm, **{key: value for key, value in options.items() if key not in _SLURM}}


@app.command(
    epilog=examples(
        "submit paper --out results/paper",
        "submit sweep.toml --partition short --max-parallel 50 --wait --out results/mine",
    )
)
@_with_slurm_options
def submit(
    sweep: Sweep,
    out: OutOrOwn = None,
    wait: Annotated[bool, Option("--wait", help="Show progress, then the report.")] = False,
    retime: Retime = False,
    pilot: Pilot = True,
    **options: Any,
) -> None:
    """Queue a sweep's missing runs on Slurm, and its report after them.

    The same command again queues only what is neither done nor queued.
    """
    out = str(out_folder(sweep, out))
    folder = shlex.quote(out)
    try:
        found = cluster_api.submit(
            sweep, out, wait=wait, retime=retime, pilot=pilot, **_as_keywords(options)
        )
    except KeyboardInterrupt:
        print(f"Jobs that are queued go on. To end them: rhosweep cancel {folder}", file=sys.stderr)
        raise Exit(INTERRUPTED) from None
    if found.outcome:
        exit_with(found.outcome, out)
    print(f"You can log out. To see how far it is: rhosweep status {folder}", file=sys.stderr)


@app.command(epilog=examples("sbatch paper --site sanam --out results/paper"))
@_with_slurm_options
def sbatch(
    sweep: Sweep, out: OutOrOwn = None, retime: Retime = False, pilot: Pilot = True, **options: Any
) -> None:
    """Write sbatch scripts for a sweep's missing runs, and DIR/submit.sh.

    Nothing is submitted, so the scripts can be edited first.
    """
    scripts = cluster_api.sbatch(sweep, out, retime=retime, pilot=pilot, **_as_keywords(options))
    for path in scripts:
        print(path)
    if scripts:
        print(f"To submit them: bash {shlex.quote(str(scripts[0]))}", file=sys.stderr)


@app.command(epilog=examples("cancel results/paper"))
def cancel(folder: Folder) -> None:
    """Cancel a sweep's Slurm jobs, and no others. Finished runs are kept."""
    print(f"Cancelled {counted(cluster_api.cancel(folder), 'job')}.", file=sys.stderr)


class _Action(StrEnum):
    UP = "up"
    DOWN = "down"


@app.command(epilog=examples("local-slurm up /tmp/try", "local-slurm down /tmp/try"))
def local_slurm(
    action: Annotated[_Action, Argument(metavar="up|down", help="Start or stop it.")],
    folder: Annotated[str, Argument(metavar="DIR", help="A folder of its own, new or empty.")],
    nodes: Annotated[int, Option(metavar="N", help="Nodes.")] = 2,
    cpus: Annotated[int, Option(metavar="N", help="Cores of each node.")] = 1,
    config: Annotated[
        list[str] | None, Option(metavar="LINE", help="A line for slurm.conf: MaxArraySize=4.")
    ] = None,
) -> None:
    """Start or stop a small real Slurm on this machine, to try things out.

    `up` prints the line that points Slurm's commands at it: give that to the shell's `eval`.
    """
    script = resources.files("rhosweep.slurm_templates") / "local-slurm.sh"
    arguments = [action, folder, str(nodes), str(cpus), *(config or ())]
    os.execvp("bash", ["bash", str(script), *arguments])
