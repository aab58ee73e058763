"""What is found of one new collection or window."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from rhosweep.analysis.context.corpus import Corpus

if TYPE_CHECKING:
    from rhosweep.analysis.context.tree import Score, Tree

_INFLUENTIAL_LISTED = 10
_SCORES: tuple[Score, ...] = ("coverage", "purity")


@dataclass(frozen=True)
class Influential:
    """A node in which over 90% of the documents have one label."""

    label: str
    ranked_by: str
    path: list[list[str]]
    """The words of its ancestors, then its own."""
    documents: int
    purity: float
    coverage: float


@dataclass(frozen=True)
class Comparison:
    """One new collection or window against the training collection. Accuracies are in percent."""

    name: str
    documents: int
    similarity: float | None
    """The Tree Similarity Index, from 0 to 1. None for a window that has no words."""
    difference: float | None
    new_words: list[str]
    """In the first level of its tree and not in the training tree's, commonest first."""
    gone_words: list[str]
    estimated_accuracy: float | None = None
    interval: tuple[float, float] | None = None
    reference_accuracy: float | None = None
    """Cross-validated on the training collection."""
    warning: bool | None = None
    extrapolated: bool | None = None
    measured_accuracy: float | None = None
    """If the collection has labels after all. The estimate does not use them."""
    confidence: float | None = None
    influential: list[Influential] | None = None
    _tree: Tree | tuple[Corpus, int | None] = field(kw_only=True, repr=False, compare=False)

    @cached_property
    def tree(self) -> Tree:
        return tree_of(*self._tree) if isinstance(self._tree, tuple) else self._tree

    def to_json(self) -> dict[str, Any]:
        values = {key.name: getattr(self, key.name) for key in fields(self) if key.compare}
        nodes = None if self.influential is None else [asdict(node) for node in self.influential]
        return values | {"influential": nodes}


def tree_of(corpus: Corpus, depth: int | None) -> Tree:
    """Imports the compiler, which similarity at one level does without."""
    from rhosweep.analysis.context.tree import Tree

    return Tree.grown(corpus, depth)


def influential_nodes(tree: Tree) -> Iterator[Influential]:
    """Each class's best by each score. Paths with the same words in another order count once."""
    for label in tree.classes:
        for score in _SCORES:
            yield from islice(_distinct_nodes(tree, label, score), _INFLUENTIAL_LISTED)


def _distinct_nodes(tree: Tree, label: str, score: Score) -> Iterator[Influential]:
    seen = set()
    for node in tree.influential(label, score):
        path = [step.words for step in node.path]
        if node.words and (key := frozenset(map(frozenset, path))) not in seen:
            seen.add(key)
            yield Influential(label, score, path, node.size, node.purity, node.coverage)
