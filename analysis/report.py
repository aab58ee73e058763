"""From sweeps' folders to a report's files."""

import re
from dataclasses import astuple
from pathlib import Path

import pandas as pd

from rhosweep.analysis.basis import Basis
from rhosweep.analysis.csv_text import csv_text
from rhosweep.analysis.findings import Report, analyse
from rhosweep.analysis.means import shared_average
from rhosweep.analysis.page.document import write_page
from rhosweep.analysis.tables import paper_table
from rhosweep.errors import InputError
from rhosweep.sweep.manifest import MANIFEST, REPORT, RESULTS
from rhosweep.sweep.publish import publishing
from rhosweep.sweep.result_file import DOCUMENTS

_MARK = ".rhosweep-report"


def report(*sweeps: Path, out: Path | None = None, figures: bool = True, **basis: str) -> Report:
    """Write each sweep's `results.h5`, and one report on the runs that have finished."""
    chosen, sweeps = Basis(**basis), tuple(map(_folder_if_known, sweeps))
    if out is not None:
        _refuse_foreign_files(out)
    elif len(sweeps) == 1 and not sweeps[0].is_file():
        out = sweeps[0] / REPORT / _subfolder(chosen)
    else:
        what = "several sweeps" if sweeps[1:] else "a file"
        raise InputError(f"a report on {what} needs a folder of its own: give --out")
    try:
        found = analyse(sweeps, out, chosen)
        out.mkdir(parents=True, exist_ok=True)
        (out / _MARK).touch()
        _write_tables(found)
        write_page(found, figures)
    except OSError as error:
        raise InputError(f"cannot write the report in {out}: {error.strerror}") from None
    return found


def _folder_if_known(sweep: Path) -> Path:
    return sweep.parent if sweep.name == RESULTS and (sweep.parent / MANIFEST).exists() else sweep


def _subfolder(basis: Basis) -> str:
    """So that `report/accuracy.csv` always holds accuracy."""
    changed = [a for a, usual in zip(astuple(basis), astuple(Basis()), strict=True) if a != usual]
    return "-".join(re.sub(r"\W", "_", name) for name in changed)


def _refuse_foreign_files(out: Path) -> None:
    if out.exists() and not (out / _MARK).exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} is neither empty nor a report: choose another folder")


def _write_tables(found: Report) -> None:
    def write(name: str, text: str) -> None:
        with publishing(found.out / name) as file:
            file.write(text.encode())

    def write_means(name: str, means: pd.DataFrame, average: pd.Series) -> None:
        write(name, csv_text(paper_table(means, average), "%.10g", found.means.basis.along))

    if found.rho:
        write_means("rho.csv", found.rho.rho, found.rho.average)
    else:
        (found.out / "rho.csv").unlink(missing_ok=True)
    write("runs.csv", csv_text(found.runs.drop(columns=list(DOCUMENTS), errors="ignore")))
    for name, means in (("accuracy.csv", found.means.score), ("time.csv", found.means.cost)):
        write_means(name, means, shared_average(means))
