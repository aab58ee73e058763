"""The findings as text."""

from rhosweep.analysis.context import summary
from rhosweep.analysis.context.comparison import influential_nodes
from rhosweep.analysis.context.findings import Findings
from rhosweep.analysis.tables.text import show_table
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
