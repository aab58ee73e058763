"""Writing `index.html`, `tables.tex` and `figures/`."""

import functools
import re
from pathlib import Path
from typing import Any

import jinja2

from rhosweep import __version__
from rhosweep.analysis.findings import Report
from rhosweep.analysis.page.content import Picture, Table
from rhosweep.analysis.page.latex import latex_tables
from rhosweep.analysis.page.scope import Scope
from rhosweep.analysis.page.sections import sections
from rhosweep.analysis.wording import counted, printable, share_text
from rhosweep.sweep.publish import publishing

PAGE = "index.html"
_FIGURE_FILE = re.compile(
    r"(\d+-[a-z0-9-]*-)?(average|accuracy|time|rho|against-6|curves|ranks|pareto|alarms|windows"
    r"|positivity|aspects|dae-(scores|alarms)|block-(settings|alarms))\.(png|pdf)"
)


def write_page(report: Report, figures: bool = True) -> None:
    scope = Scope(report, figures)
    parts = [section for section in sections(scope) if section.items]
    items = [item for section in parts for item in section.items]
    pictures = [item for item in items if isinstance(item, Picture)]
    drawn = {f"{p.name}.{kind}": getattr(p, kind) for p in pictures for kind in ("png", "pdf")}
    for name, content in drawn.items():
        _write(report.out / "figures" / name, content)
    for path in report.out.glob("figures/*"):
        if _FIGURE_FILE.fullmatch(path.name) and path.name not in drawn:
            path.unlink(missing_ok=True)
    numeric = [t for t in items if isinstance(t, Table) and t.text_columns == 1]
    _write(report.out / "tables.tex", latex_tables(numeric).encode())
    page = render("report.html.j2", report=report, scope=scope, sections=parts)
    _write(report.out / PAGE, page.encode(errors="backslashreplace"))


def render(template: str, **values: Any) -> str:
    """A page from `templates/`, which extends `base.html.j2`. All values are escaped."""
    return _environment().get_template(template).render(**values)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(counted=counted, printable=printable, share=share_text)
    environment.tests["table"] = lambda item: isinstance(item, Table)
    environment.globals["version"] = __version__
    return environment


def _write(path: Path, content: bytes) -> None:
    with publishing(path) as file:
        file.write(content)
