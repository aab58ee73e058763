"""The experiments of Abdul Aziz and Starkey, repeated on random splits and set beside baselines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rhosweep.analysis.context.calibration import Calibration
from rhosweep.analysis.context.classifiers import BUILT_IN, Classifier
from rhosweep.analysis.context.corpus import Corpus, Rows, joined
from rhosweep.analysis.context.estimator import Estimator, check_classes
from rhosweep.analysis.context.indices import first_words
from rhosweep.analysis.context.loading import Loader, Source
from rhosweep.analysis.context.regression import SIGNALS, Line, Reading, Scored
from rhosweep.analysis.context.settings import ContextSettings
from rhosweep.analysis.tables.table import Table
from rhosweep.errors import InputError

FOREIGN_SHARES = (0.0, 0.2, 0.4, 0.6, 0.8)
_FOREIGN_DOMAINS = (1, 1, 1, 2, 3)
CALIBRATION_MIXES, SCORED_MIXES = 12, 14
RAW = "raw confidence"
MOST_REPEATS = 1_000
_READING = {"text", "target", "classes", "language", "encoding", "separator", "header", "sheet"}
_LEAST_TEXTS = 200
_LARGEST_BATCH = 2_000

Records = dict[str, list[dict[str, Any]]]


@dataclass(frozen=True)
class Experiments:
    """A row for each batch, split (`repeat`) and classifier. Accuracy and errors are in points."""

    growing: pd.DataFrame
    """The five test sets: `share` of other domains, `similarity`, `confidence`, `accuracy`."""
    mixes: pd.DataFrame
    """The scored random mixes: `estimator`, `error`."""
    unseen: pd.DataFrame
    """Each `domain`, as `rhosweep context` estimates it when calibrated on the others: `estimator`,
    `error`, `width` of the interval, and whether it `covered` the accuracy."""
    notes: list[str]

    def tables(self) -> list[Table]:
        return [self._growing_table(), self._mixes_table(), self._unseen_table()]

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name).to_dict("records") for name in _PARTS}

    def _growing_table(self) -> Table:
        means = self.growing.pivot_table("accuracy", "share", "classifier", sort=False)
        shared = self.growing.groupby("share")["similarity"].mean()
        rows = [[f"{share:.0%}", shared[share], *accuracy] for share, accuracy in means.iterrows()]
        by_split = self.growing.groupby(["classifier", "repeat"])[["similarity", "accuracy"]]
        r = by_split.corr().xs("similarity", level=-1)["accuracy"]
        for name, quantile in (("r, median", 0.5), ("r, lowest", 0), ("r, highest", 1)):
            rows.append([name, "", *(f"{r[c].quantile(quantile):.2f}" for c in means)])
        forms = [".2f", *[".1f"] * len(means.columns)]
        caption = "Accuracy (%) as other domains come in, and its correlation with similarity"
        return Table(caption, ["other domains", "similarity", *means], rows, forms)

    def _mixes_table(self) -> Table:
        def cell(errors: pd.Series) -> str:
            return f"{_rmse(errors):.2f} / {errors.abs().mean():.2f}"

        cells = self.mixes.groupby(["estimator", "classifier"], sort=False)["error"].agg(cell)
        return _table("Random mixes: RMSE / mean absolute error, in points", cells)

    def _unseen_table(self) -> Table:
        def cell(rows: pd.DataFrame) -> str:
            interval = f"±{rows['width'].mean() / 2:.1f} / {rows['covered'].mean():.0%}"
            return f"{_rmse(rows['error']):.2f} / {interval}"

        groups = self.unseen.groupby(["estimator", "classifier"], sort=False)
        cells = groups[["error", "width", "covered"]].apply(cell)
        return _table("A domain left out of the calibration: RMSE / interval / coverage", cells)


_PARTS = ("growing", "mixes", "unseen")


def context_experiments(
    home: Source, *others: Source, repeats: int = 10, seed: int = 1, **options: Any
) -> Experiments:
    """Train on half of `home`, and test on its other half mixed with `others`. All need labels."""
    if len(others) < 2:
        raise InputError("the experiments need at least two domains besides the training one")
    if not 1 <= repeats <= MOST_REPEATS or seed < 0:
        raise InputError(f"repeats should be from 1 to {MOST_REPEATS:,}, and the seed 0 or more")
    settings = ContextSettings.given(options)
    if idle := sorted(settings.model_fields_set - _READING):
        raise InputError(f"the experiments take no {idle[0]}, only options for reading files")
    loader = Loader(settings)
    domains = [loader.load(s, f"domain {i}") for i, s in enumerate((home, *others), 1)]
    whole, pools = _distinct_texts(domains)
    names = [domain.name for domain in domains]
    records: Records = defaultdict(list)
    for repeat in range(repeats):
        split = _Split(whole, pools, names, np.random.default_rng([seed, repeat]))
        for name in BUILT_IN:
            for part, row in split.run(Classifier(name, loader.class_names)):
                records[part].append({"repeat": repeat + 1, "classifier": name, **row})
    growing, mixes, unseen = (pd.DataFrame(records[part]) for part in _PARTS)
    return Experiments(growing, mixes, unseen, loader.notes)


def _distinct_texts(domains: Sequence[Corpus]) -> tuple[Corpus, list[Rows]]:
    """A review that occurs twice could be both learnt from and tested on."""
    for domain in domains:
        check_classes(domain, domains[0])
    whole, rows = joined([domain.take(domain.labelled_rows()) for domain in domains])
    firsts = np.unique(whole.fingerprints, return_index=True)[1]
    pools = [np.intersect1d(own, firsts) for own in rows]
    for domain, pool in zip(domains, pools, strict=True):
        if len(pool) < _LEAST_TEXTS:
            needed = f"{_LEAST_TEXTS} labelled texts of its own"
            raise InputError(f"{domain.name}: a domain needs {needed}, not {len(pool)}")
    return whole, pools


class _Split:
    """One draw of the training half and of all batches, which the classifiers share."""

    def __init__(
        self, whole: Corpus, pools: list[Rows], names: list[str], random: np.random.Generator
    ) -> None:
        self._whole, self._names, self._random = whole, names, random
        home, *others = map(random.permutation, pools)
        self._train = whole.take(home[: len(home) // 2], names[0])
        self._pools = [home[len(home) // 2 :], *others]
        self._size = min(_LARGEST_BATCH, *map(len, self._pools))
        self.growing = list(map(self._test_set, FOREIGN_SHARES, _FOREIGN_DOMAINS))
        # No text serves both to calibrate and to score.
        self.calibration = [self._mix(slice(0, None, 2)) for _ in range(CALIBRATION_MIXES)]
        self.scored = [self._mix(slice(1, None, 2)) for _ in range(SCORED_MIXES)]

    def run(self, model: Classifier) -> Iterator[tuple[str, dict[str, Any]]]:
        foreign = [self._whole.take(p[: self._size], n) for p, n in self._named_pools()[1:]]
        estimator = Estimator(self._train, foreign, model, None)
        scored = Scored(
            self._whole, estimator.classifier.guess(self._whole), first_words(self._train)
        )
        for share, rows in zip(FOREIGN_SHARES, self.growing, strict=True):
            yield "growing", {"share": share, **scored.reading(rows)._asdict()}

        known, tested = ([*map(scored.reading, rows)] for rows in (self.calibration, self.scored))
        errors: dict[str, list[float]]
        errors = {name: Line(known, name).errors(tested).tolist() for name in SIGNALS}
        raw = [100 * reading.confidence - reading.accuracy for reading in tested]
        for name, values in {**errors, RAW: raw if model.gives_probabilities else []}.items():
            yield from (("mixes", {"estimator": name, "error": error}) for error in values)

        for place, (pool, name) in enumerate(self._named_pools()[1:], 1):
            reading = scored.reading(pool[: self._size])
            for row in self._unseen(estimator.calibration.without(place), reading):
                yield "unseen", {"domain": name, **row}

    def _unseen(self, calibration: Calibration, reading: Reading) -> Iterator[dict[str, Any]]:
        for method in SIGNALS:
            estimate = calibration.estimate(reading, self._size, method)
            yield {
                "estimator": method,
                "error": estimate.accuracy - reading.accuracy,
                "width": estimate.high - estimate.low,
                "covered": estimate.low <= reading.accuracy <= estimate.high,
            }

    def _named_pools(self) -> list[tuple[Rows, str]]:
        return list(zip(self._pools, self._names, strict=True))

    def _test_set(self, share: float, domains: int) -> Rows:
        others = self._pools[1 : 1 + domains]
        each = round(self._size * share / len(others))
        counts = [self._size - each * len(others), *[each] * len(others)]
        return self._drawn(self._pools[: 1 + domains], counts)

    def _mix(self, half: slice) -> Rows:
        """Shares are uniform among those that the domains have enough texts for."""
        pools = [pool[half] for pool in self._pools]
        while True:
            counts = self._random.multinomial(self._size, self._random.dirichlet([1] * len(pools)))
            if (counts <= [len(pool) for pool in pools]).all():
                return self._drawn(pools, counts.tolist())

    def _drawn(self, pools: list[Rows], counts: list[int]) -> Rows:
        pairs = zip(pools, counts, strict=True)
        return np.concatenate([self._random.choice(pool, count, False) for pool, count in pairs])


def _rmse(errors: pd.Series) -> float:
    return float(np.sqrt((errors**2).mean()))


def _table(caption: str, cells: pd.Series) -> Table:
    estimators = cells.index.unique("estimator")
    rows = [[name, *(cells.get((name, model)) for model in BUILT_IN)] for name in estimators]
    return Table(caption, ["estimator", *BUILT_IN], rows)
