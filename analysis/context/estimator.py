"""Estimating a classifier's accuracy on texts that have no labels."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rhosweep.analysis.context.calibration import Calibration
from rhosweep.analysis.context.classifiers import Classifier, Guesses
from rhosweep.analysis.context.corpus import Corpus, Labels, Rows, joined
from rhosweep.analysis.context.indices import first_level, first_words, similarity, words_of
from rhosweep.analysis.context.regression import SIGNALS, Reading, Scored
from rhosweep.analysis.context.settings import Method
from rhosweep.analysis.wording import counted, listed
from rhosweep.errors import InputError

DEFAULT_METHOD: Method = "confidence"
LEAST_LABELLED = 50
_MOST_SCORED = 5_000
"""Of each collection. More would hardly move the line."""
_FOLDS = 5
_PROBE = 500
_NO_SPREAD = 1e-9


class Judged(NamedTuple):
    """The classifier's guesses at a collection."""

    labels: Labels
    confidence: NDArray[np.float64]
    fresh: NDArray[np.bool_]
    """False for training texts, of which a classifier is surer than of any new one."""

    def window(self, start: int, stop: int) -> "Judged":
        return Judged._make(part[start:stop] for part in self)


class Estimator:
    """A trained classifier, calibrated on held-out training documents and other collections."""

    def __init__(
        self, train: Corpus, labelled: Sequence[Corpus], model: Classifier, method: Method | None
    ) -> None:
        self.notes: list[str] = []
        self._words = first_words(train)
        train = training_documents(train)
        self._learnt = train.fingerprints
        self._calibrated_on = self._learnt[:0]
        others = [self._unseen(corpus, train) for corpus in labelled]
        self.classifier = model.trained_on(train, keep_fitted=True)
        held_out, own_guesses = _cross_validated(train, self.classifier, others[0])
        self._classes = classes_of(train)
        if foreign := set(self.classifier.guess(held_out).labels) - self._classes:
            raise InputError(_class_fault(f"the classifier {model.name}", foreign, train))

        whole, sources = joined([held_out, *others])
        parts = zip(own_guesses, *map(self.classifier.guess, others), strict=True)
        guesses = Guesses(*map(np.concatenate, parts))
        has_confidence = not np.isnan(guesses.confidence).any()
        self.method: Method = method or (DEFAULT_METHOD if has_confidence else "similarity")
        if "confidence" in SIGNALS[self.method] and not has_confidence:
            cause = "has neither predict_proba nor decision_function"
            raise InputError(f"the classifier {model.name} {cause}: use the estimator 'similarity'")
        self.calibration = Calibration(Scored(whole, guesses, self._words), sources)

    @property
    def reference(self) -> float:
        """The cross-validated accuracy on the training collection."""
        return self.calibration.wholes[0].accuracy

    def judge(self, corpus: Corpus) -> Judged:
        return Judged(*self.classifier.guess(corpus), ~np.isin(corpus.fingerprints, self._learnt))

    def accuracy(self, corpus: Corpus, judged: Judged, tolerance: float) -> dict[str, Any]:
        """The fields of a `Comparison`, or none if all the texts are training ones."""
        if not len(fresh := np.flatnonzero(judged.fresh)):
            return {}
        words = words_of(corpus, first_level(corpus.word_sets[fresh]))
        confidence = float(judged.confidence[fresh].mean())
        reading = Reading(similarity([self._words], [words]) or 0.0, confidence)
        estimate = self.calibration.estimate(reading, len(fresh), self.method)
        measured = None
        if corpus.labels is not None and classes_of(corpus) <= self._classes:
            correct = (judged.labels == corpus.labels)[judged.fresh & (corpus.labels != "")]
            measured = 100 * float(correct.mean()) if len(correct) else None
        return {
            "estimated_accuracy": estimate.accuracy,
            "interval": (estimate.low, estimate.high),
            "reference_accuracy": self.reference,
            "warning": estimate.accuracy < self.reference - tolerance or estimate.extrapolated,
            "extrapolated": estimate.extrapolated,
            "measured_accuracy": measured,
            "confidence": None if np.isnan(confidence) else confidence,
        }

    def notes_on(self, corpus: Corpus, start: int) -> Iterator[str]:
        """On the texts from `start` on that are not new, and on labels that cannot be used."""
        if learnt := int(np.isin(corpus.fingerprints[start:], self._learnt).sum()):
            yield f"{corpus.name}: left {counted(learnt, 'training text')} out of the accuracy."
        if known := int(np.isin(corpus.fingerprints[start:], self._calibrated_on).sum()):
            yield (
                f"{corpus.name} shares {counted(known, 'text')} with the calibration, whose labels "
                "the estimate has seen."
            )
        if not classes_of(corpus) <= self._classes:
            cause = "its labels are not the training classes, so no accuracy is measured"
            yield f"{corpus.name}: {cause}; see --classes."

    def _unseen(self, corpus: Corpus, train: Corpus) -> Corpus:
        """A collection that counted twice would narrow the interval."""
        check_classes(corpus, train)
        rows = corpus.labelled_rows()
        for seen, kind, where in (
            (self._learnt, "training text", "among the training ones"),
            (self._calibrated_on, "repeated text", "in an earlier calibration file"),
        ):
            repeated = np.isin(corpus.fingerprints[rows], seen)
            if repeated.any():
                texts = counted(int(repeated.sum()), kind)
                self.notes.append(f"{corpus.name}: left {texts} out of the calibration.")
            if len(rows := rows[~repeated]) < LEAST_LABELLED:
                needed = f"{LEAST_LABELLED} labelled texts that are not {where}"
                raise InputError(f"{corpus.name}: calibration needs {needed}, not {len(rows)}")
        rows = rows[:_MOST_SCORED]
        self._calibrated_on = np.append(self._calibrated_on, corpus.fingerprints[rows])
        return corpus.take(rows)


def classes_of(corpus: Corpus) -> set[str]:
    return set() if corpus.labels is None else set(corpus.labels) - {""}


def training_documents(corpus: Corpus) -> Corpus:
    """The labelled ones, if they are enough to learn from."""
    check_classes(corpus, corpus)
    rows = corpus.labelled_rows()
    if len(rows) < LEAST_LABELLED or len(classes_of(corpus)) < 2:
        found = f"{len(rows):,} of {listed(sorted(classes_of(corpus)))}"
        needed = f"{LEAST_LABELLED} labelled texts and two classes"
        raise InputError(f"{corpus.name}: a classifier needs {needed}, not {found}")
    return corpus.take(rows)


def check_classes(corpus: Corpus, train: Corpus) -> None:
    if corpus.labels is None:
        cause = "calibration needs labels, and no one column is clearly them; name it with --target"
        raise InputError(f"{corpus.name}: {cause}")
    if foreign := classes_of(corpus) - classes_of(train):
        raise InputError(_class_fault(corpus.name, foreign, train))


def _class_fault(owner: str, foreign: set[str], train: Corpus) -> str:
    ours = sorted(classes_of(train))
    return (
        f"{owner} has classes that {train.name} lacks: {listed(sorted(foreign))}, against "
        f"{listed(ours)}. Match them up, as in --classes {min(foreign)}={ours[0]},…"
    )


def _cross_validated(train: Corpus, model: Classifier, unseen: Corpus) -> tuple[Corpus, Guesses]:
    """Training documents, each guessed by a copy of the model that saw neither it nor its twins.

    A copy learns from less and so is less confident. Its confidence is put on the model's scale,
    by comparing the two on documents that both find `unseen`.
    """
    probe = unseen.window(0, _PROBE)
    scale = model.guess(probe).confidence
    folds = np.unique(train.fingerprints, return_inverse=True)[1] % _FOLDS
    held_out: list[Rows] = []
    guesses = []
    for fold in np.unique(folds):
        if (room := _MOST_SCORED - sum(map(len, held_out))) > 0:
            held_out.append(np.flatnonzero(folds == fold)[:room])
            trained = model.trained_on(train.take(np.flatnonzero(folds != fold)))
            labels, confidence = trained.guess(train.take(held_out[-1]))
            own = trained.guess(probe).confidence
            stretch = scale.std() / own.std() if own.std() > _NO_SPREAD else 1
            guesses.append(Guesses(labels, scale.mean() + stretch * (confidence - own.mean())))
    together = Guesses(*map(np.concatenate, zip(*guesses, strict=True)))
    return train.take(np.concatenate(held_out)), together
