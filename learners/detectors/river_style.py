"""The detectors and the wrapper in river's style: one instance at a time, as dicts and labels."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rhosweep.data_gen.files.target import MOST_CLASSES
from rhosweep.data_gen.schema import Schema
from rhosweep.errors import InputError
from rhosweep.learners.detectors.detector import Alarm, Detector
from rhosweep.learners.detectors.four_rates import FourRates
from rhosweep.learners.detectors.one_class import OneClass
from rhosweep.learners.detectors.settings import (
    FourRatesSettings,
    OneClassSettings,
    WindowForestSettings,
)
from rhosweep.learners.detectors.window_forest import WindowForest
from rhosweep.learners.learner import features_of
from rhosweep.learners.named_features import NamedFeatures, is_missing
from rhosweep.learners.named_labels import NamedLabels, as_series
from rhosweep.learners.river_style import Nestable, Options, RiverStyle, plain

Instance = Mapping[Any, Any]

_NO_FEATURES = np.empty((1, 0))
_ONE_CLASS = np.zeros(1, np.int32)


class _Stepwise(Nestable):
    _detector: Detector
    _alarm: Alarm | None = None

    @property
    def drift_detected(self) -> bool:
        """Whether the last update signalled drift."""
        return self._alarm is not None


class LinearFourRates(_Stepwise):
    """Linear Four Rates, of Wang and Abraham (2015), on labels and their predictions.

    Parameters
    ----------
    classes
        How many different labels there are at most.
    settings
        `decay`, `warning_level`, `drift_level` and `grace_period`, as in `docs/detectors.md`.

    Examples
    --------
    >>> LinearFourRates().update_many(["up", "down"] * 300, ["up", "down"] * 250 + ["up"] * 100)
    array([507])
    """

    kind = "lfr"

    def __init__(self, classes: int = 2, **settings: Any) -> None:
        if not (isinstance(classes, int | np.integer) and 2 <= classes <= MOST_CLASSES):
            raise InputError(f"classes is a count from 2 to {MOST_CLASSES:,}, not {classes!r}")
        self.classes, self.settings = classes, settings
        self._detector: FourRates = FourRates(FourRatesSettings.parse(plain(settings)), classes)
        self._labels = NamedLabels(classes, "set `classes`")

    @property
    def warning_detected(self) -> bool:
        """Whether a rate is outside its warning bounds, short of a drift."""
        return self._detector.is_warning

    def update(self, y_true: Any, y_pred: Any) -> None:
        """A prediction of None, as from a model that has learnt nothing, is skipped."""
        self._alarm = None
        if isinstance(y_pred, np.ndarray) or not is_missing(y_pred):
            pair = np.array([self._labels.index(y_true), self._labels.index(y_pred)], np.int32)
            self._alarm = self._detector.watch(_NO_FEATURES, pair[:1], pair[1:])

    def update_many(self, y_true: Iterable[Any], y_pred: Iterable[Any]) -> NDArray[np.int64]:
        """`update` on each pair in turn, only faster. Return the positions of the alarms."""
        actual, predicted = as_series(y_true), as_series(y_pred)
        if len(actual) != len(predicted):
            raise InputError(f"got {len(predicted):,} predictions for {len(actual):,} labels")
        rows = np.flatnonzero(predicted.notna())
        labels, predictions = (
            self._labels.index_all(one.iloc[rows]) for one in (actual, predicted)
        )
        features, alarms, read, last = np.empty((len(rows), 0)), [], 0, None
        while alarm := self._detector.watch(features[read:], labels[read:], predictions[read:]):
            read, last = read + alarm.row + 1, alarm
            alarms.append(read - 1)
        if len(actual):
            self._alarm = last if alarms and rows[alarms[-1]] == len(actual) - 1 else None
        return rows[alarms]


class WindowForestDetector(_Stepwise):
    """The sliding-window random-forest detector of Abdul Razak et al. (2022).

    Parameters
    ----------
    seed
        Fixes all alarms. None draws one.
    settings
        `window`, `share`, `threshold` and the others in `docs/detectors.md`.
    """

    kind = "window-forest"

    def __init__(self, seed: int | None = None, **settings: Any) -> None:
        self.seed, self.settings = seed, settings
        drawn = Options.parse({"seed": seed}).drawn_seed()
        self._detector = WindowForest(WindowForestSettings.parse(plain(settings)), drawn)
        self._features = NamedFeatures(())
        self._labels = NamedLabels()

    def update(self, x: Instance, y: Any) -> None:
        self._labels.check([y])
        row = features_of(self._features.row(x, learning=True))
        label = np.array([self._labels.index(y)], np.int32)
        self._alarm = self._detector.watch(row, label, label)


class OCDD(_Stepwise):
    """The one-class drift detector of Gozuacik and Can (2021), which needs no labels.

    Parameters
    ----------
    nominal_attributes
        Features whose numbers are categories. Text is always a category.
    settings
        `window`, `share`, `nu` and the others in `docs/detectors.md`.
    """

    kind = "ocdd"

    def __init__(self, nominal_attributes: list[Hashable] | None = None, **settings: Any) -> None:
        self.nominal_attributes, self.settings = nominal_attributes, settings
        nominal = Options.parse({"nominal_attributes": nominal_attributes}).nominal_attributes
        self._features = NamedFeatures(nominal or ())
        self._detector = OneClass(OneClassSettings.parse(plain(settings)), Schema((), ()))

    def update(self, x: Instance) -> None:
        width, row = len(self._features.features), features_of(self._features.row(x, learning=True))
        if row.shape[1] > width:
            self._detector.widen(Schema(tuple(self._features.features), ()))
        self._alarm = self._detector.watch(row, _ONE_CLASS, _ONE_CLASS)


class WithDetector(RiverStyle):
    """A classifier that starts again at each alarm of a detector.

    `base` and `detector` are each a kind, a dict as in a sweep file, or an object.
    `docs/detectors.md` has the other keys.

    >>> model = WithDetector(seed=1, base="naive-bayes", detector={"kind": "lfr", "decay": 0.9})
    >>> for step in range(1000):
    ...     model.learn_one({"hour": step % 24}, (step % 24 < 12) == (step < 500))
    >>> model.events()["index"].tolist(), model.predict_one({"hour": 20})
    ([503], True)
    """

    kind = "with-detector"
