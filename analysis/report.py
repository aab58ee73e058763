"""From sweeps' folders to a report's files."""

import re
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any

from rhosweep.analysis.basis import Basis
from rhosweep.analysis.findings import Report, analyse
from rhosweep.analysis.page.files import page_files
from rhosweep.analysis.page.scope import Scope
from rhosweep.analysis.page.sections import sections
from rhosweep.analysis.selection import Selection
from rhosweep.analysis.tables.by_stream import paper_table, shared_average
from rhosweep.analysis.tables.csv import csv_text
from rhosweep.analysis.tables.table import Table
from rhosweep.analysis.wording import lambda_text
from rhosweep.errors import InputError, unknown
from rhosweep.sweep.manifest import MANIFEST, REPORT, RESULTS
from rhosweep.sweep.publish import publishing
from rhosweep.sweep.result_file import DOCUMENTS

_MARK = ".rhosweep-report"
"""Lists the report's files, so that the next report removes those and none of the user's."""


def report(*sweeps: Path, out: Path | None = None, figures: bool = True, **options: Any) -> Report:
    """Write each sweep's `results.h5`, and one report on the runs that have finished.

    `options` are those of `Basis` and of `Selection`.
    """
    only = Selection(**{key: options.pop(key, None) for key in asdict(Selection())})
    for key in options.keys() - asdict(Basis()):
        raise unknown("option", key, [*asdict(Basis()), *asdict(only), "out", "figures"])
    basis, sweeps = Basis(**options), tuple(map(_folder_if_known, sweeps))
    if out is not None:
        _refuse_foreign_files(out)
    elif len(sweeps) == 1 and not sweeps[0].is_file():
        out = sweeps[0] / REPORT / _subfolder(basis, only)
    else:
        what = "several sweeps" if sweeps[1:] else "a file"
        raise InputError(f"a report on {what} needs a folder of its own: give --out")
    try:
        found = analyse(sweeps, out, basis, only)
        scope = Scope(found, figures)
        parts = list(sections(scope))
        _publish(out, _csv_files(found) | page_files(scope, parts))
    except OSError as error:
        raise InputError(f"cannot write the report in {out}: {error.strerror}") from None
    return replace(found, summary=tuple(item for part in parts for item in part.summary))


def _folder_if_known(sweep: Path) -> Path:
    return sweep.parent if sweep.name == RESULTS and (sweep.parent / MANIFEST).exists() else sweep


def _subfolder(basis: Basis, only: Selection) -> str:
    """So that `report/accuracy.csv` always holds the accuracy of all runs."""
    changed = [a for a, usual in zip(astuple(basis), astuple(Basis()), strict=True) if a != usual]
    return "-".join(re.sub(r"\W", "_", name) for name in changed + ["chosen"] * bool(only))


def _refuse_foreign_files(out: Path) -> None:
    if out.exists() and not (out / _MARK).exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} is neither empty nor a report: choose another folder")


def _csv_files(found: Report) -> dict[str, bytes]:
    runs = found.runs.drop(columns=list(DOCUMENTS), errors="ignore")
    runs["lambda"] = runs["lambda"].map(lambda_text, na_action="ignore")
    texts = {"runs.csv": csv_text(Table("", list(runs), runs.to_numpy(object).tolist()), "")}
    for name, means in (("accuracy.csv", found.means.score), ("time.csv", found.means.cost)):
        texts[name] = csv_text(paper_table(means, shared_average(means)))
    if found.rho:
        texts["rho.csv"] = csv_text(paper_table(found.rho.rho, found.rho.average))
    return {name: text.encode() for name, text in texts.items()}


def _publish(out: Path, files: dict[str, bytes]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    (out / _MARK).touch()
    earlier = set((out / _MARK).read_text(errors="replace").splitlines())
    for name, content in (files | {_MARK: "\n".join(files).encode()}).items():
        with publishing(out / name) as file:
            file.write(content)
    for path in [*out.glob("*.csv"), *out.glob("figures/*"), *out.glob("tables/*")]:
        if (name := path.relative_to(out).as_posix()) in earlier and name not in files:
            path.unlink(missing_ok=True)
