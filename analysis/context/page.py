"""The page that `--out` writes."""

from collections.abc import Iterator
from itertools import product
from operator import attrgetter
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from rhosweep.analysis.context import plots, summary
from rhosweep.analysis.context.comparison import influential_nodes
from rhosweep.analysis.context.findings import Findings
from rhosweep.analysis.context.tree import Node, Tree
from rhosweep.analysis.page import canvas
from rhosweep.analysis.page.content import Picture
from rhosweep.analysis.page.document import PAGE, render
from rhosweep.analysis.tables.table import Table
from rhosweep.errors import InputError
from rhosweep.sweep.publish import publishing

MOST_NEW_TREES = 3
_MOST_SIBLINGS = (50, 10, 5, 3, 2)
"""At each level, so that a tree shows some thousands of nodes."""
_MOST_WORDS_SHOWN = 30
_FIGURES = ("context-similarity", "context-accuracy", "context-calibration")
_MARK = b"<h1>Contextual analysis"


class Branch(NamedTuple):
    """A node as the page shows it."""

    node: Node
    children: list["Branch"]
    hidden: int
    """Children that are left out."""


class ShownTree(NamedTuple):
    tree: Tree
    branches: list[Branch]
    hidden: int
    influential: Table | None


def check_destination(out: Path) -> None:
    """Refuse to replace a file that is not an earlier such page."""
    page = page_path(out)
    try:
        if out.is_file() and page != out:
            raise InputError(f"{out} is a file: give a folder, or a name that ends in .html")
        if page.exists():
            with page.open("rb") as file:
                if _MARK not in file.read(2**14):
                    raise InputError(f"{page} is not a page of this command: choose another place")
    except OSError as error:
        raise InputError(f"cannot write {page}: {error.strerror}") from None


def write_page(found: Findings, out: Path) -> Path:
    """`out` is a folder, which also gets the figures as files, or a file that ends in .html."""
    page = page_path(out)
    with canvas.styled():
        pictures = list(_pictures(found))
    farthest = sorted(
        (one for one in found if one.difference is not None), key=attrgetter("similarity")
    )
    trees = [found.monitor.tree, *(one.tree for one in farthest[:MOST_NEW_TREES])]
    html = render(
        "context.html.j2",
        found=found,
        farthest=farthest,
        overview=summary.overview(found),
        explanations=summary.explanations(found),
        words=_changed_words(found),
        pictures=pictures,
        has_files=page != out,
        trees=[_shown(tree) for tree in trees],
        most_words=_MOST_WORDS_SHOWN,
        uncovered=summary.UNCOVERED,
    )
    files = {page: html.encode(errors="backslashreplace")}
    try:
        page.parent.mkdir(parents=True, exist_ok=True)
        if page != out:
            files |= {out / name: data for one in pictures for name, data in one.files.items()}
            for name, kind in product(_FIGURES[len(pictures) :], ("png", "pdf")):
                (out / "figures" / f"{name}.{kind}").unlink(missing_ok=True)
        for path, content in files.items():
            with publishing(path) as file:
                file.write(content)
    except OSError as error:
        raise InputError(f"cannot write {page}: {error.strerror}") from None
    return page


def page_path(out: Path) -> Path:
    return out if out.suffix.lower() in (".html", ".htm") else out / PAGE


def _pictures(found: Findings) -> Iterator[Picture]:
    caption = "The share of each tree's words that the training tree has too."
    yield canvas.picture(plots.similarities(found), _FIGURES[0], caption)
    if estimator := found.monitor.estimator:
        caption = "The classifier's accuracy, estimated without labels."
        yield canvas.picture(plots.accuracies(found, estimator), _FIGURES[1], caption)
        size = median_low(one.documents for one in found)
        caption = "The labelled batches that the estimates rest on."
        yield canvas.picture(plots.calibration(estimator, size), _FIGURES[2], caption)


def _changed_words(found: Findings) -> Table:
    def cell(words: list[str]) -> str:
        more = len(words) - _MOST_WORDS_SHOWN
        return ", ".join(words[:_MOST_WORDS_SHOWN]) + f" and {more:,} more" * (more > 0) or "–"

    rows = [[one.name, cell(one.new_words), cell(one.gone_words)] for one in found]
    caption = "Words that entered or left the first level, commonest first."
    return Table(caption, ["collection", "new", "gone"], rows, text_columns=3)


def _shown(tree: Tree) -> ShownTree:
    """The paths to the listed influential nodes are always shown."""
    listed = list(influential_nodes(tree))
    paths = [one.path for one in listed]

    def branches(nodes: list[Node], depth: int, paths: list) -> tuple[list[Branch], int]:
        found = []
        for place, node in enumerate(nodes):
            own = [path for path in paths if path[depth:] and path[depth] == node.words]
            if own or place < _MOST_SIBLINGS[depth]:
                found.append(Branch(node, *branches(node.children, depth + 1, own)))
        return found, len(nodes) - len(found)

    table = summary.influential_table(tree.corpus.name, listed) if tree.classes else None
    return ShownTree(tree, *branches(tree.nodes, 0, paths), table)
