"""The findings as text."""

from rich.cells import cell_len

from rhosweep.analysis.context import summary
from rhosweep.analysis.context.comparison import influential_nodes
from rhosweep.analysis.context.findings import Findings
from rhosweep.analysis.page.content import Table
from rhosweep.analysis.wording import listed, printable


def show_findings(found: Findings) -> None:
    show_table(summary.overview(found))
    if lines := summary.explanations(found):
        print("", *map(printable, lines), sep="\n")
    for one in found:
        print(f"\n{printable(one.name)}")
        for kind, words in (("new", one.new_words), ("gone", one.gone_words)):
            print(printable(f"  {kind + ':':<6}{listed(words) or 'none'}"))
    if found.monitor.settings.influential:
        train = found.monitor.train.name, list(influential_nodes(found.monitor.tree))
        for name, nodes in [train, *((one.name, one.influential) for one in found)]:
            if nodes is not None:
                print()
                show_table(summary.influential_table(name, nodes))


def show_table(table: Table) -> None:
    if table.caption:
        print(printable(table.caption))
    if not table.rows:
        return
    rows = [table.headings, *([printable(cell.text) for cell in row] for row in table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)]
        cells = (
            text + gap if place < table.text_columns else gap + text
            for place, (text, gap) in enumerate(zip(row, gaps, strict=True))
        )
        print("  ".join(cells).rstrip())
