"""Comparing new collections of texts with the one that a model learnt from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rhosweep.analysis.context.corpus import Corpus
from rhosweep.analysis.context.indices import Words, first_level, similarity, words_of
from rhosweep.analysis.context.loading import Loader, Source, sources_of
from rhosweep.analysis.context.settings import ContextSettings
from rhosweep.errors import InputError
from rhosweep.paths import PathLike, user_path

if TYPE_CHECKING:
    from rhosweep.analysis.context.classifiers import Guesses
    from rhosweep.analysis.context.estimator import Estimator
    from rhosweep.analysis.context.tree import Score, Tree

MOST_WINDOWS = 10_000
_INFLUENTIAL_LISTED = 10
_FEW_DOCUMENTS = 100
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
    collection: _Collection | None = field(default=None, repr=False, compare=False)

    @property
    def tree(self) -> Tree:
        assert self.collection
        return self.collection.tree

    def to_json(self) -> dict[str, Any]:
        values = {key.name: getattr(self, key.name) for key in fields(self) if key.compare}
        nodes = None if self.influential is None else [asdict(node) for node in self.influential]
        return values | {"influential": nodes}


class _Collection(NamedTuple):
    """Builds its tree when asked, and keeps none: a file may have thousands of windows."""

    corpus: Corpus
    depth: int | None

    @property
    def tree(self) -> Tree:
        from rhosweep.analysis.context.tree import Tree

        return Tree.grown(self.corpus, self.depth)

    def words(self, levels: int) -> list[Words]:
        first = words_of(self.corpus, first_level(self.corpus.word_sets))
        if levels == 1:
            return [first]
        return [first, *map(self._replace(depth=levels).tree.words_at, range(2, levels + 1))]


class _Judged(NamedTuple):
    """The classifier's guesses, and which of them are at texts that it did not learn from."""

    guesses: Guesses
    fresh: NDArray[np.bool_]

    def window(self, start: int, stop: int) -> _Judged:
        return _Judged(self.guesses.window(start, stop), self.fresh[start:stop])


class TextMonitor:
    """Holds the training texts, and checks new ones against them.

    >>> monitor = TextMonitor(["The battery died", "Weak battery", "A loud speaker"])
    >>> found = monitor.check(["The battery is sharp", "A sharp knife", "Batteries"])
    >>> found.similarity, found.new_words
    (0.5, ['sharp'])

    A collection is a path, a list of strings or a pair of texts and labels. `options` are those of
    `rhosweep context`. With `window` and `opening=True`, the first window is the training
    collection, and `follow()` gives the rest.
    """

    def __init__(self, train: Source, *, opening: bool = False, **options: Any) -> None:
        self.settings = ContextSettings.given(options)
        self.estimator: Estimator | None = None
        self._loader = Loader(self.settings)
        self._whole = self._loader.load(train, "the training texts", ordered=opening)
        self.train = self._whole.window(*self._bounds(self._whole)[0]) if opening else self._whole
        self._words = _Collection(self.train, self.settings.depth).words(self.settings.levels)
        if not self._words[0]:
            raise InputError(f"{self.train.name}: there are no words to compare with")
        self._note_if_few(self.train.name, len(self.train))

    @property
    def notes(self) -> list[str]:
        """What a user might not expect of how the collections were read."""
        labels_used = self.estimator or "tree" in vars(self) or self.settings.influential
        return self._loader.notes + (self._loader.guessed_labels if labels_used else [])

    @cached_property
    def tree(self) -> Tree:
        """Of the training texts."""
        return _Collection(self.train, self.settings.depth).tree

    def calibrate(self, *labelled: Source) -> TextMonitor:
        """Train the classifier, and learn how its accuracy follows what is seen without labels."""
        from rhosweep.analysis.context.classifiers import Classifier
        from rhosweep.analysis.context.estimator import Estimator

        if not labelled:
            raise InputError("calibration needs a labelled collection besides the training one")
        model = Classifier(self.settings.classifier, self._loader.class_names)
        others = [self._loader.load(s, f"labelled texts {i}") for i, s in enumerate(labelled, 1)]
        self.estimator = Estimator(self.train, others, model, self.settings.estimator)
        self._loader.notes += self.estimator.notes
        return self

    def check(self, new: Source, name: str = "the new texts") -> Comparison:
        """Compare a whole collection. `name` stands for one that is no file."""
        corpus = self._loader.load(new, name)
        self._note_if_few(corpus.name, len(corpus))
        return self._compare(corpus, self._guess(corpus))

    def follow(self, new: Source | None = None, name: str = "the new texts") -> list[Comparison]:
        """Compare each `window` of documents. With no `new`, those after the opening one."""
        corpus = self._whole if new is None else self._loader.load(new, name, ordered=True)
        bounds = self._bounds(corpus)[new is None :]
        if not bounds:
            cause = f"{len(corpus):,} texts are too few for two windows of {self.settings.window:,}"
            raise InputError(f"{corpus.name}: {cause}")
        self._note_if_few(f"A window of {corpus.name}", bounds[0][1] - bounds[0][0])
        judged = self._guess(corpus, bounds[0][0])
        return [
            self._compare(
                corpus.window(start, stop), judged.window(start, stop) if judged else None
            )
            for start, stop in bounds
        ]

    def _bounds(self, corpus: Corpus) -> list[tuple[int, int]]:
        """A remainder of under half a window goes into the last."""
        if (size := self.settings.window) is None:
            raise InputError("give a new collection, or --window to follow one file")
        count = max(1, (len(corpus) + size // 2) // size)
        if count > MOST_WINDOWS:
            cause = f"{count:,} windows, more than the limit of {MOST_WINDOWS:,}; widen them"
            raise InputError(f"{corpus.name}: {cause}")
        return list(pairwise([*range(0, count * size, size), len(corpus)]))

    def _guess(self, corpus: Corpus, start: int = 0) -> _Judged | None:
        """The documents before `start` are the training ones."""
        if self.estimator is None:
            return None
        self._loader.notes += self.estimator.overlaps(corpus, start)
        if corpus.labels is not None and not self._has_known_labels(corpus):
            cause = "its labels are not the training classes, so no accuracy is measured"
            self._loader.notes.append(f"{corpus.name}: {cause}; see --classes.")
        return _Judged(self.estimator.classifier.guess(corpus), self.estimator.is_fresh(corpus))

    def _has_known_labels(self, corpus: Corpus) -> bool:
        found = set() if corpus.labels is None else set(corpus.labels) - {""}
        return bool(self.estimator and found and found <= self.estimator.classes)

    def _compare(self, corpus: Corpus, judged: _Judged | None) -> Comparison:
        collection = _Collection(corpus, self.settings.depth)
        known, words = self._words, collection.words(self.settings.levels)
        shared = similarity(known, words)
        listing = self.settings.influential and corpus.labels is not None
        return Comparison(
            corpus.name,
            len(corpus),
            shared,
            None if shared is None else 1 - shared,
            [word for stem, word in words[0].items() if stem not in known[0]],
            [word for stem, word in known[0].items() if stem not in words[0]],
            **(self._accuracy(corpus, judged) if judged and words[0] else {}),
            influential=list(influential_nodes(collection.tree)) if listing else None,
            collection=collection,
        )

    def _accuracy(self, corpus: Corpus, judged: _Judged) -> dict[str, Any]:
        from rhosweep.analysis.context.regression import Reading

        assert self.estimator
        guesses, fresh = judged
        if not fresh.any():
            return {}
        words = words_of(corpus, first_level(corpus.word_sets[np.flatnonzero(fresh)]))
        confidence = float(guesses.confidence[fresh].mean())
        reading = Reading(similarity(self._words[:1], [words]) or 0.0, confidence)
        documents, method = int(fresh.sum()), self.estimator.method
        estimate = self.estimator.calibration.estimate(reading, documents, method)
        fallen = estimate.accuracy < self.estimator.reference - self.settings.tolerance
        measured = None
        if corpus.labels is not None and self._has_known_labels(corpus):
            correct = (guesses.labels == corpus.labels)[fresh & (corpus.labels != "")]
            measured = 100 * float(correct.mean()) if len(correct) else None
        return {
            "estimated_accuracy": estimate.accuracy,
            "interval": (estimate.low, estimate.high),
            "reference_accuracy": self.estimator.reference,
            "warning": fallen or estimate.extrapolated,
            "extrapolated": estimate.extrapolated,
            "measured_accuracy": measured,
            "confidence": None if np.isnan(confidence) else confidence,
        }

    def _note_if_few(self, name: str, documents: int) -> None:
        if documents < _FEW_DOCUMENTS:
            self._loader.notes.append(
                f"{name} has under {_FEW_DOCUMENTS} texts, so similarity is noisy."
            )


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


class Findings(list[Comparison]):
    """A comparison for each new collection or window, and the `monitor` that made them."""

    monitor: TextMonitor


def context(
    train: Source,
    *new: Source,
    calibrate: Sequence[Source] | Source = (),
    out: PathLike | None = None,
    **options: Any,
) -> Findings:
    """Compare each of `new` with `train`, as `rhosweep context` does."""
    settings = ContextSettings.given(options)
    labelled = sources_of(calibrate)
    _refuse_idle_options(settings, bool(new), bool(labelled))
    if out is not None:
        from rhosweep.analysis.context.page import check_destination

        check_destination(user_path(out))

    found = Findings()
    found.monitor = monitor = TextMonitor(train, opening=not new, **options)
    if settings.influential and monitor.train.labels is None:
        cause = "influential nodes need labels; name their column with --target"
        raise InputError(f"{monitor.train.name}: {cause}")
    if labelled:
        monitor.calibrate(*labelled)
    if not new:
        found += monitor.follow()
    for place, source in enumerate(new, 1):
        name = f"new texts {place}"
        found += monitor.follow(source, name) if settings.window else [monitor.check(source, name)]
    if out is not None:
        from rhosweep.analysis.context.page import write_page

        write_page(found, user_path(out))
    return found


def _refuse_idle_options(settings: ContextSettings, has_new: bool, calibrated: bool) -> None:
    if not has_new and not settings.window:
        raise InputError("give a new collection, or --window to follow one file")
    if settings.order_by is not None and not settings.window:
        raise InputError("order matters only to windows: give --window, or leave out --order-by")
    for option in sorted({"classifier", "estimator", "tolerance"} & settings.model_fields_set):
        if not calibrated:
            raise InputError(f"--{option} needs labelled files to learn from: give --calibrate")
