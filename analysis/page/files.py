"""The page's sections as files: `index.html`, `tables.tex`, `tables/` and `figures/`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from rhosweep.analysis.page import canvas
from rhosweep.analysis.page.content import Item, Picture, Plot, Section
from rhosweep.analysis.page.document import PAGE, render
from rhosweep.analysis.page.scope import Scope
from rhosweep.analysis.tables import latex
from rhosweep.analysis.tables.csv import csv_text
from rhosweep.analysis.tables.table import Table


def page_files(scope: Scope, sections: Iterable[Section]) -> dict[str, bytes]:
    """By path within the report's folder. The page comes last."""
    taken: Counter[tuple[type, str]] = Counter()
    shown = [replace(one, items=list(_finished(scope, one, taken))) for one in sections]
    items = [item for section in shown for item in section.items]
    tables = [item for item in items if isinstance(item, Table) and item.name]
    pictures = [item for item in items if isinstance(item, Picture)]
    texts, floats = {}, [latex.floats(table.cut()) for table in tables]
    for table, own in zip(tables, floats, strict=True):
        texts[f"tables/{table.name}.csv"] = csv_text(table)
        texts[f"tables/{table.name}.tex"] = latex.together([own])
        texts[f"tables/{table.name}.tabular.tex"] = latex.tabular(table)
    texts["tables.tex"] = latex.together(floats)
    shown = [section for section in shown if section.items]
    texts[PAGE] = render("report.html.j2", report=scope.report, scope=scope, sections=shown)
    files = {path: content for picture in pictures for path, content in picture.files.items()}
    return files | {path: text.encode(errors="backslashreplace") for path, text in texts.items()}


def _finished(scope: Scope, section: Section, taken: Counter[tuple[type, str]]) -> Iterator[Item]:
    """Its items under names that no other has, and with the plots drawn or dropped."""
    for item in section.items:
        if isinstance(item, Table | Plot) and item.name:
            name = section.prefix + item.name
            taken[type(item), name] += 1
            count = taken[type(item), name]
            item = replace(item, name=f"{name}-{count}" if count > 1 else name)
        if not isinstance(item, Plot):
            yield item
        elif scope.figures:
            with canvas.styled():
                yield canvas.picture(item.draw(), item.name, item.caption)
