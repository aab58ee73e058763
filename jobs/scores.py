"""Test-then-train scores of a run, cumulative and per window, in percent."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

NO_PREDICTION = -1
LAST_INSTANCES = 1000
"""How many instances `last_accuracy` looks back on, as in MOA's EvaluatePrequential."""

# Instances, and windows × classes, counted at once: small enough to stay in the CPU's cache.
_BATCH = 2**15


class _Counts(NamedTuple):
    """The margins and diagonal of confusion matrices: a row per window, a column per class."""

    actual: NDArray[np.int64]
    predicted: NDArray[np.int64]
    correct: NDArray[np.int64]
    repeated: NDArray[np.int64]
    """Instances whose label is that of the instance before."""


class Scorer:
    """Scores predictions as they come. How they are cut into chunks makes no difference.

    Precision, recall and F1 are means over the classes that occur as a label or a prediction,
    and balanced accuracy over those that occur as a label, as in scikit-learn. A kappa is NaN
    where its baseline is never wrong.

    >>> scorer = Scorer(classes=2, window=2)
    >>> scorer.update(np.array([0, 1, 1, 0]), np.array([-1, 1, 1, 0]))
    >>> scorer.scores()["accuracy"], scorer.curves()["accuracy"].tolist()
    (75.0, [50.0, 100.0])
    """

    def __init__(self, classes: int, window: int) -> None:
        if classes < 1 or window < 1:
            raise ValueError(f"classes and window must be positive, not {classes} and {window}")
        self._classes = classes
        self._window = window
        self._instances = 0
        self._previous_label = 0
        self._total = np.zeros((len(_Counts._fields), 1, classes), np.int64)
        self._open_window = np.zeros_like(self._total)
        self._closed_windows: dict[str, bytearray] = {}
        self._packed_bits = bytearray()
        self._loose_bits = np.empty(0, bool)

    def update(self, labels: NDArray[np.integer], predictions: NDArray[np.integer]) -> None:
        """Count the next instances. A prediction of -1 means none, and is wrong."""
        labels, predictions = np.asarray(labels), np.asarray(predictions)
        if fault := self._fault(predictions, labels.shape, NO_PREDICTION):
            raise ValueError(
                f"predictions should be a class index from 0 to {self._classes - 1}, or -1 for "
                f"none, for each of {len(labels):,} rows, not {fault}"
            )
        if fault := self._fault(labels, labels.shape, 0):
            raise ValueError(f"labels should be from 0 to {self._classes - 1}, not {fault}")
        step = min(_BATCH, self._window * max(1, _BATCH // self._classes))
        for start in range(0, len(labels), step):
            self._count(labels[start : start + step], predictions[start : start + step])

    def scores(self) -> dict[str, float]:
        """The scores of all instances so far, and the accuracy on the last 1,000."""
        scores = {name: float(value[0]) for name, value in _score(self._total).items()}
        tail = np.frombuffer(self._packed_bits[-(LAST_INSTANCES // 8 + 1) :], np.uint8)
        last = np.concatenate([np.unpackbits(tail), self._loose_bits])[-LAST_INSTANCES:]
        return {**scores, "last_accuracy": float(_ratio(100 * last.sum(), len(last)))}

    def curves(self) -> dict[str, NDArray[np.float64] | NDArray[np.int64]]:
        """Each window's own scores. `instances` is where each ends; the last may be short."""
        ends = np.arange(self._window, self._instances + self._window, self._window)
        curves = {
            name: np.append(np.frombuffer(self._closed_windows.get(name, b"")), last)[: len(ends)]
            for name, last in _score(self._open_window).items()
        }
        return {"instances": np.minimum(ends, self._instances), **curves}

    def correct_bits(self) -> NDArray[np.uint8]:
        """One bit per instance, set if it was predicted right. `numpy.unpackbits` undoes it."""
        return np.append(np.frombuffer(self._packed_bits, np.uint8), np.packbits(self._loose_bits))

    def _fault(self, indices: NDArray[np.integer], shape: tuple[int, ...], lowest: int) -> str:
        if indices.shape != shape:
            return f"an array of shape {indices.shape}" if indices.ndim else repr(indices.item())
        if not indices.size:
            return ""
        if not np.can_cast(indices.dtype, np.int64):
            return f"{indices.dtype} values such as {indices[:1].tolist()[0]!r}"
        ends = (int(indices.min()), int(indices.max()))
        return next((str(end) for end in ends if not lowest <= end < self._classes), "")

    def _count(self, labels: NDArray[np.integer], predictions: NDArray[np.integer]) -> None:
        correct = labels == predictions
        repeated = np.append(labels[0] == self._previous_label, labels[1:] == labels[:-1])
        start = self._instances % self._window
        closed = (start + len(labels)) // self._window
        # The last window stays open, even if it is still empty.
        edges = np.clip(np.arange(closed + 2) * self._window - start, 0, len(labels))
        counts = _count_windows(
            np.diff(edges), self._classes, labels, predictions, correct, repeated
        )

        self._total += counts.sum(axis=1, keepdims=True)
        counts[:, :1] += self._open_window
        self._open_window = counts[:, closed:].copy()
        if closed:
            for name, values in _score(counts[:, :closed]).items():
                self._closed_windows.setdefault(name, bytearray()).extend(values.tobytes())
        self._keep_bits(correct)
        self._instances += len(labels)
        self._previous_label = int(labels[-1])

    def _keep_bits(self, correct: NDArray[np.bool_]) -> None:
        bits = np.concatenate([self._loose_bits, correct])
        whole = len(bits) - len(bits) % 8
        self._packed_bits += np.packbits(bits[:whole]).tobytes()
        self._loose_bits = bits[whole:].copy()


def _count_windows(
    lengths: NDArray[np.int64],
    classes: int,
    labels: NDArray[np.integer],
    predictions: NDArray[np.integer],
    correct: NDArray[np.bool_],
    repeated: NDArray[np.bool_],
) -> NDArray[np.int64]:
    """The fields of `_Counts`, stacked, for consecutive windows of these `lengths`."""
    # Each window has a cell per class, after one that takes the missing predictions.
    cells = len(lengths) * (classes + 1)
    first_class = np.repeat(np.arange(1, cells, classes + 1), lengths)
    predicted = np.bincount(first_class + predictions, minlength=cells)
    # One pass counts the labels by all four outcomes.
    outcome = 2 * correct.view(np.uint8) + repeated
    by_outcome = np.bincount(4 * (first_class + labels) + outcome, minlength=4 * cells)
    neither, only_repeated, only_correct, both = by_outcome.reshape(cells, 4).T
    counts = _Counts(
        actual=neither + only_repeated + only_correct + both,
        predicted=predicted,
        correct=only_correct + both,
        repeated=only_repeated + both,
    )
    return np.reshape(counts, (len(counts), len(lengths), classes + 1))[:, :, 1:]


def _score(stacked_counts: NDArray[np.int64]) -> dict[str, NDArray[np.float64]]:
    actual, predicted, correct, repeated = stacked_counts.astype(np.float64)
    instances = actual.sum(axis=1)
    accuracy = _ratio(correct.sum(axis=1), instances)
    occurring = np.count_nonzero(actual + predicted, axis=1)

    def kappa(baseline: NDArray[np.float64]) -> NDArray[np.float64]:
        return _ratio(accuracy - baseline, 1 - baseline)

    def summed_shares(among: NDArray[np.float64]) -> NDArray[np.float64]:
        return (correct / np.maximum(among, 1)).sum(axis=1)

    shares = {
        "accuracy": accuracy,
        "kappa": kappa(_ratio((actual * predicted).sum(axis=1), instances**2)),
        "kappa_temporal": kappa(_ratio(repeated.sum(axis=1), instances)),
        "balanced_accuracy": _ratio(summed_shares(actual), np.count_nonzero(actual, axis=1)),
        "precision": _ratio(summed_shares(predicted), occurring),
        "recall": _ratio(summed_shares(actual), occurring),
        "f1": _ratio(2 * summed_shares(actual + predicted), occurring),
    }
    return {name: 100 * share for name, share in shares.items()}


def _ratio(part: NDArray[np.float64], whole: NDArray[np.number] | int) -> NDArray[np.float64]:
    return part / np.where(whole == 0, np.nan, whole)
