"""The commands."""

import json
import sys
from functools import partial
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

from rhosweep import __version__, api, cluster_api
from rhosweep.analysis.wording import counted, printable
from rhosweep.cli import cluster_commands, context_commands, inspecting
from rhosweep.cli.file_options import FILE_OPTIONS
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
from rhosweep.cli.outcomes import INTERRUPTED, exit_with, show_status
from rhosweep.errors import InputError

app = Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"rhosweep {__version__}")
        raise Exit


@app.callback(
    epilog=examples(
        "run paper --seeds 2 --out results/paper",
        "run paper --streams elec.arff --out results/elec",
        "submit paper --out results/paper",
        "status results/paper",
    )
)
def _before_any_command(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Benchmarks for learning from drifting data streams.

    Exit status: 0 done, 1 some run failed, 2 bad input.
    """


@app.command(epilog=examples("plan paper", "plan sweep.toml --seeds 30 --no-pilot"))
@with_overrides
def plan(sweep: Sweep, pilot: Pilot = True, **overrides: Any) -> None:
    """Check a sweep, count its runs and estimate their cost."""
    preview = api.plan(sweep, pilot=pilot, **overrides)
    print(preview)
    for problem in preview.problems:
        print(f"The pilot failed for {printable(problem)}", file=sys.stderr)
    raise Exit(1 if preview.problems else 0)


@app.command(
    epilog=examples(
        "run paper --seeds 2 --out results/paper",
        "run paper --streams SEA,elec.arff --lambdas 1,3,6 --out results/few",
        "run sweep.toml --workers 4 --out results/mine",
        "run results/mine --seeds 10",
    )
)
@with_overrides
def run(
    sweep: Sweep,
    out: OutOrOwn = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="Processes to use.", show_default="one per core")
    ] = None,
    threads: Annotated[int, Option(metavar="N", help="Threads for each worker.")] = 1,
    retime: Retime = False,
    mpi: Annotated[bool, Option("--mpi", help="Use the ranks of mpiexec or srun.")] = False,
    **overrides: Any,
) -> None:
    """Do a sweep's missing runs on this machine, then report.

    Stop it at any time: the same command goes on from the runs that had finished.
    """
    if mpi and workers is not None:
        raise InputError("with --mpi there is one worker per rank: leave out --workers")
    folder = api.out_folder(sweep, out)
    start = cluster_api.run_mpi if mpi else partial(api.run, workers=workers)
    try:
        outcome = start(sweep, folder, threads=threads, retime=retime, **overrides)
    except KeyboardInterrupt:
        print("Stopped. Finished runs are kept: the same command does the rest.", file=sys.stderr)
        raise Exit(INTERRUPTED) from None
    if outcome:
        exit_with(outcome, str(folder))


app.add_typer(cluster_commands.app)
inspecting.add_to(app)
context_commands.add_to(app)


@app.command(epilog=examples("status results/paper", "status results/paper --json"))
def status(
    folder: Folder,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with all tracebacks.")] = False,
) -> None:
    """Count a sweep's runs by state, and say why any failed."""
    found = api.status(folder)
    if as_json:
        print(json.dumps(found.to_json()))
    else:
        show_status(found, folder)


Folders = Annotated[list[str], Argument(metavar="DIR...", help="One sweep's folder, or more.")]
Metric = Annotated[
    str,
    Option(metavar="SCORE", help="accuracy, last_accuracy, kappa, balanced_accuracy or f1."),
]
Cost = Annotated[
    str, Option("--cost", metavar="COST", help="cpu, wall, or work, which has no timing noise.")
]
Along = Annotated[str, Option(metavar="PARAMETER", help="The swept parameter that ρ ranks.")]
_SELECTION: Options = {
    "learners": (list[str], "LIST", "Only these, in this order: arf,tree."),
    "streams": (list[str], "LIST", "Only these, in this order: SEA,AGR."),
    "lambdas": (str, "LIST", "Only these: 1-4, or 3,6."),
    "seeds": (str, "N", "Only seeds 1 to N, or a list: 3,5-7."),
}


@app.command(
    epilog=examples(
        "report results/paper",
        "report results/paper --metric kappa --cost work",
        "report results/ours results/moa --out both",
        "report results/paper --streams SEA,AGR --lambdas 1-6 --out paper",
    )
)
@partial(with_options, options=_SELECTION)
def report(
    folders: Folders,
    metric: Metric = "accuracy",
    cost: Cost = "cpu",
    along: Along = "lambda",
    out: Annotated[
        str | None, Option(metavar="DIR", help="Where the report goes.", show_default="DIR/report")
    ] = None,
    figures: Annotated[bool, Option(help="Draw the figures.")] = True,
    **only: Any,
) -> None:
    """Say which λ is best and how sure that is; write the page, figures and tables."""
    from rhosweep.analysis.terminal import show_report

    options = {"metric": metric, "cost": cost, "along": along, **only}
    show_report(api.report(*folders, out=out, figures=figures, **options))


@app.command(epilog=examples("merge laptop cluster --out both", "merge results/paper"))
def merge(
    folders: Folders,
    out: Annotated[
        str | None, Option(metavar="DIR", help="Where they are pooled.", show_default="the first")
    ] = None,
) -> None:
    """Pool folders that hold parts of one sweep, then report.

    One folder alone gets back the seeds, streams, learners and λs of its earlier plans.
    """
    from rhosweep.analysis.terminal import show_report

    show_report(api.merge(*folders, out=out))


@app.command(epilog=examples("rho timings.csv", "rho timings.csv --csv > rho.csv"))
@partial(with_options, options={"encoding": FILE_OPTIONS["encoding"]})
def rho(
    table: Annotated[str, Argument(metavar="TABLE", help="A CSV file, or other delimited text.")],
    csv: Annotated[bool, Option("--csv", help="Print stream,lambda,rho as CSV.")] = False,
    metric: Metric = "accuracy",
    cost: Cost = "cpu",
    along: Along = "lambda",
    **reading: Any,
) -> None:
    """Give ρ and the verdict for any table of stream, lambda, accuracy and seconds.

    The columns seed and learner are optional.
    """
    from rhosweep.analysis import terminal

    found = api.rho(table, metric=metric, cost=cost, along=along, **reading)
    if csv:
        print(terminal.rho_csv(found), end="")
        terminal.show_notes(found.notes)
    else:
        terminal.show_rho(found)


@app.command(
    epilog=examples(
        "generate SEA --out sea.arff", "generate RBF_f --instances 1e5 --seed 2 --out rbf.parquet"
    )
)
def generate(
    stream: Annotated[str, Argument(metavar="STREAM", help="A stream's name, or a data file.")],
    out: Annotated[str, Option(metavar="FILE", help="Ends in .arff, .csv (or .gz) or .parquet.")],
    instances: Annotated[
        str | None, Option(metavar="N", help="Rows.", show_default="a million, or the whole file")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Decides the instances.")] = 1,
) -> None:
    """Write a stream as ARFF, CSV or Parquet."""
    rows = api.generate(stream, out, instances=instances, seed=seed)
    print(f"Wrote {counted(rows, 'instance')} to {out}", file=sys.stderr)


# The list of commands would cut each summary off at the end of its line.
for _command in (*app.registered_commands, *cluster_commands.app.registered_commands):
    _command.short_help = (_command.callback.__doc__ or "").partition("\n")[0]
