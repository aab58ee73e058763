"""The classifier whose accuracy is estimated."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.validation import check_is_fitted

from rhosweep.analysis.context.corpus import Corpus, Labels
from rhosweep.errors import InputError, unknown

BUILT_IN: dict[str, Callable[[], Any]] = {
    "naive-bayes": MultinomialNB,
    "random-forest": lambda: RandomForestClassifier(random_state=0),
    "linear-svm": lambda: LinearSVC(random_state=0),
}


class Guesses(NamedTuple):
    labels: Labels
    confidence: NDArray[np.float64]
    """The probability of the label, or else its margin. NaN if the classifier gives neither."""


class Classifier:
    """A built-in classifier, on the TF-IDF of a corpus's terms, or the user's, on its raw texts."""

    def __init__(self, given: Any, class_names: Callable[[Iterable[Any]], Labels]) -> None:
        self.name = given if isinstance(given, str) else type(given).__name__
        self._class_names = class_names
        self._built_in = isinstance(given, str) and ":" not in given
        self._terms: list[str] = []
        if self._built_in and given not in BUILT_IN:
            raise unknown("classifier", given, [*BUILT_IN, "my.module:pipeline"])
        if self._built_in:
            self._model = make_pipeline(TfidfTransformer(sublinear_tf=True), BUILT_IN[given]())
        else:
            self._model = _named(given) if isinstance(given, str) else given

    @property
    def gives_probabilities(self) -> bool:
        return hasattr(self._model, "predict_proba")

    def trained_on(self, corpus: Corpus, keep_fitted: bool = False) -> "Classifier":
        """A copy that has learnt from `corpus`. `keep_fitted` spares a trained model."""
        with self._blamed():
            with contextlib.suppress(NotFittedError):
                if keep_fitted:
                    check_is_fitted(self._model)
                    return self
            # The copy learns labels that have been renamed already.
            trained = Classifier(clone(self._model), partial(np.array, dtype=object))
            trained.name, trained._built_in = self.name, self._built_in
            present = np.zeros(len(corpus.terms), bool)
            present[corpus.counts.indices] = True
            trained._terms = list(compress(corpus.terms, present))
            assert corpus.labels is not None
            trained._model.fit(trained._input(corpus), corpus.labels.astype(str))
        return trained

    def guess(self, corpus: Corpus) -> Guesses:
        with self._blamed():
            given = self._input(corpus)
            if self._built_in and self.gives_probabilities:
                # Their `predict` would work these out a second time.
                shares = self._model.predict_proba(given)
                labels = self._class_names(self._model.classes_[shares.argmax(axis=1)])
                return Guesses(labels, shares.max(axis=1))
            labels = self._class_names(self._model.predict(given))
            if self.gives_probabilities:
                return Guesses(labels, self._model.predict_proba(given).max(axis=1))
            if not hasattr(self._model, "decision_function"):
                return Guesses(labels, np.full(len(corpus), np.nan))
            scores = self._model.decision_function(given)
        if scores.ndim == 1:
            return Guesses(labels, np.abs(scores))
        return Guesses(labels, np.ptp(np.sort(scores)[:, -2:], axis=1))

    def _input(self, corpus: Corpus) -> Any:
        return corpus.counts_of(self._terms) if self._built_in else corpus.texts.to_pylist()

    @contextlib.contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except (AttributeError, TypeError, ValueError) as error:
            cause = f"the classifier {self.name} failed: {' '.join(str(error).split())[:200]}"
            advice = ". It must take raw texts, as make_pipeline(TfidfVectorizer(), model) does"
            raise InputError(cause if self._built_in else cause + advice) from error


def _named(name: str) -> Any:
    """A classifier in a module of the current folder or an installed one, or what makes one."""
    from rhosweep.data_gen.named_classes import find
    from rhosweep.sweep.identity import find_modules_in

    find_modules_in(str(Path.cwd()))
    found = find(name)
    try:
        return found() if callable(found) else found
    except Exception as error:  # This runs the user's code.
        raise InputError(f"cannot make the classifier {name!r}: {error}") from error
