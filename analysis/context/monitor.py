"""Comparing new collections of texts with the one that a model learnt from."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from rhosweep.analysis.context.comparison import Comparison, influential_nodes, tree_of
from rhosweep.analysis.context.corpus import Corpus
from rhosweep.analysis.context.indices import Words, first_words, similarity
from rhosweep.analysis.context.loading import Loader, Source
from rhosweep.analysis.context.settings import ContextSettings
from rhosweep.errors import InputError

if TYPE_CHECKING:
    from rhosweep.analysis.context.estimator import Estimator, Judged
    from rhosweep.analysis.context.tree import Tree

MOST_WINDOWS = 10_000
NOTHING_NEW = "give a new collection, or --window to follow one file"
_FEW_DOCUMENTS = 100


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
        self._words = self._words_by_level(self.train)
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
        return tree_of(self.train, self.settings.depth)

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
        return self._compare(corpus, self._judge(corpus), keep_tree=True)

    def follow(self, new: Source | None = None, name: str = "the new texts") -> list[Comparison]:
        """Compare each `window` of documents. With no `new`, those after the opening one."""
        corpus = self._whole if new is None else self._loader.load(new, name, ordered=True)
        bounds = self._bounds(corpus)[new is None :]
        if not bounds:
            cause = f"{len(corpus):,} texts are too few for two windows of {self.settings.window:,}"
            raise InputError(f"{corpus.name}: {cause}")
        self._note_if_few(f"A window of {corpus.name}", bounds[0][1] - bounds[0][0])
        judged = self._judge(corpus, bounds[0][0])
        return [
            self._compare(
                corpus.window(start, stop), judged.window(start, stop) if judged else None
            )
            for start, stop in bounds
        ]

    def _bounds(self, corpus: Corpus) -> list[tuple[int, int]]:
        """A remainder of under half a window goes into the last."""
        if (size := self.settings.window) is None:
            raise InputError(NOTHING_NEW)
        count = max(1, (len(corpus) + size // 2) // size)
        if count > MOST_WINDOWS:
            cause = f"{count:,} windows, more than the limit of {MOST_WINDOWS:,}; widen them"
            raise InputError(f"{corpus.name}: {cause}")
        return list(pairwise([*range(0, count * size, size), len(corpus)]))

    def _judge(self, corpus: Corpus, start: int = 0) -> Judged | None:
        """The documents before `start` are the training ones."""
        if self.estimator is None:
            return None
        self._loader.notes += self.estimator.notes_on(corpus, start)
        return self.estimator.judge(corpus)

    def _compare(
        self, corpus: Corpus, judged: Judged | None, keep_tree: bool = False
    ) -> Comparison:
        """A file may have thousands of windows, whose trees would not fit in memory."""
        known, words = self._words, self._words_by_level(corpus)
        shared, accuracy, tree = similarity(known, words), {}, None
        if self.estimator and judged and words[0]:
            accuracy = self.estimator.accuracy(corpus, judged, self.settings.tolerance)
        if self.settings.influential and corpus.labels is not None:
            tree = tree_of(corpus, self.settings.depth)
        return Comparison(
            corpus.name,
            len(corpus),
            shared,
            None if shared is None else 1 - shared,
            [word for stem, word in words[0].items() if stem not in known[0]],
            [word for stem, word in known[0].items() if stem not in words[0]],
            **accuracy,
            influential=list(influential_nodes(tree)) if tree else None,
            _tree=tree if tree and keep_tree else (corpus, self.settings.depth),
        )

    def _words_by_level(self, corpus: Corpus) -> list[Words]:
        if (levels := self.settings.levels) == 1:
            return [first_words(corpus)]
        return [first_words(corpus), *map(tree_of(corpus, levels).words_at, range(2, levels + 1))]

    def _note_if_few(self, name: str, documents: int) -> None:
        if documents < _FEW_DOCUMENTS:
            self._loader.notes.append(
                f"{name} has under {_FEW_DOCUMENTS} texts, so similarity is noisy."
            )
