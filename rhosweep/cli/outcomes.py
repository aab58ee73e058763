"""Statuses as text, and how a command that ran a sweep ends."""

from __future__ import annotations

import shlex
import sys
from collections import defaultdict
from typing import TYPE_CHECKING, NoReturn, TextIO

from typer import Exit

from rhosweep.analysis.wording import counted, kept_notes, listed, printable

if TYPE_CHECKING:
    from rhosweep.api import Outcome
    from rhosweep.jobs.status import FailedRun, Status

INTERRUPTED = 130

_MOST_CAUSES = 10


def exit_with(outcome: Outcome, folder: str) -> NoReturn:
    from rhosweep.analysis.terminal import show_report

    status = outcome.status
    show_report(outcome.report)
    for note in status.notes:
        if note not in outcome.report.notes:
            print(printable(note), file=sys.stderr)
    _show_failures(status, folder, sys.stderr)
    raise Exit(0 if status.done == status.total else 1)


def show_status(status: Status, folder: str) -> None:
    width = len(f"{status.total:,}")
    for state, count in {"total": status.total, **status.counts}.items():
        print(f"{state:<9}{count:>{width},}")
    _show_failures(status, folder, sys.stdout)
    damaged = [f"Skipped as damaged: {listed(status.damaged)}."] if status.damaged else []
    for note in [*damaged, *kept_notes(status.others), *status.notes]:
        print(printable(note), file=sys.stderr)


def _show_failures(status: Status, folder: str, file: TextIO) -> None:
    """Each cause once, with the runs that it ended and their logs."""
    by_cause: dict[str, list[FailedRun]] = defaultdict(list)
    for run in status.failures:
        by_cause[run.failure.cause].append(run)
    for cause, runs in list(by_cause.items())[:_MOST_CAUSES]:
        print(f"\n{counted(len(runs), 'run')} failed: {printable(cause)}", file=file)
        print(f"  {printable(listed(runs, '; '))}", file=file)
        if logs := dict.fromkeys(run.failure.log for run in runs if run.failure.log):
            print(f"  log: {printable(listed(logs))}", file=file)
    if len(by_cause) > _MOST_CAUSES:
        print(f"\nand {counted(len(by_cause) - _MOST_CAUSES, 'more cause')}", file=file)
    if by_cause:
        advice = f"For tracebacks: rhosweep status {shlex.quote(folder)} --json"
        print(f"\n{advice}\nThe same `run` or `submit` tries these again.", file=sys.stderr)
