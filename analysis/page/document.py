"""Pages as HTML."""

import functools
from typing import Any

import jinja2

from rhosweep import __version__
from rhosweep.analysis.tables.table import Table
from rhosweep.analysis.wording import counted, printable, share_text

PAGE = "index.html"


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
