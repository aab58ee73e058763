"""The five batch learners: scikit-learn's nearest to the paper's, which are Weka's."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from rhosweep.learners.ensembles.block.preparation import Encoder
from rhosweep.learners.learner import Features, Labels, Shares, as_shares, padded

NAMES = ("naive Bayes tree", "decision tree", "logistic regression", "random forest", "bagging")
_FEWEST_ROWS_FOR_BAYES = 30
_SMOOTHING = 0.1
"""Of the largest variance. With less, one level that a class has not shown rules it out."""


class Committee:
    """Fitted once. With a single class or no feature to learn from, all give the class shares."""

    def __init__(
        self,
        features: Features,
        labels: Labels,
        nominal: NDArray[np.bool_],
        trees: int,
        seed: int,
    ) -> None:
        self._counts = np.bincount(labels)
        self._present = np.unique(labels)
        self._models: list[Any] = []
        if len(self._present) < 2:
            return
        self._encoder = Encoder(features, nominal)
        if not (encoded := self._encoder.encoded(features)).size:
            return
        self._models = [
            _BayesTree(seed),
            DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=seed),
            _Logistic(),
            _Forest(trees, random_state=seed),
            BaggingClassifier(n_estimators=10, random_state=seed),
        ]
        with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            for model in self._models:
                model.fit(encoded, labels)

    def shares(self, features: Features, classes: int) -> NDArray[np.float64]:
        """Members × instances × classes."""
        shares = np.tile(
            as_shares(padded(self._counts, [classes])[None]), (len(NAMES), len(features), 1)
        )
        if self._models and len(features):
            encoded = self._encoder.encoded(features)
            shares[..., self._present] = [model.predict_proba(encoded) for model in self._models]
        return shares


class _Logistic:
    """A missing number counts as the mean, which is 0."""

    def fit(self, features: Features, labels: Labels) -> Self:
        self._model = LogisticRegression().fit(np.nan_to_num(features), labels)
        return self

    def predict_proba(self, features: Features) -> Shares:
        return np.asarray(self._model.predict_proba(np.nan_to_num(features)))


class _Forest(RandomForestClassifier):
    def predict_proba(self, features: Features) -> Shares:
        # On a block, scikit-learn's dispatch to each tree takes ten times as long as the tree.
        features = np.ascontiguousarray(features, np.float32)
        return as_shares(np.sum([tree.tree_.predict(features) for tree in self.estimators_], 0))


class _BayesTree:
    """A shallow tree with naive Bayes in each leaf where that beats the majority class."""

    def __init__(self, seed: int) -> None:
        self._tree = DecisionTreeClassifier(max_depth=3, random_state=seed)
        self._leaves: dict[int, GaussianNB] = {}

    def fit(self, features: Features, labels: Labels) -> Self:
        reached, filled = self._tree.fit(features, labels).apply(features), np.nan_to_num(features)
        for leaf in np.unique(reached).tolist():
            own, own_labels = filled[reached == leaf], labels[reached == leaf]
            if len(own) >= _FEWEST_ROWS_FOR_BAYES and np.ptp(own_labels) and np.ptp(own, 0).any():
                bayes = GaussianNB(var_smoothing=_SMOOTHING).fit(own, own_labels)
                if np.sum(bayes.predict(own) == own_labels) > np.bincount(own_labels).max():
                    self._leaves[leaf] = bayes
        return self

    def predict_proba(self, features: Features) -> Shares:
        shares, reached = np.asarray(self._tree.predict_proba(features)), self._tree.apply(features)
        for leaf, bayes in self._leaves.items():
            if len(rows := np.flatnonzero(reached == leaf)):
                cells = np.ix_(rows, np.searchsorted(self._tree.classes_, bayes.classes_))
                shares[cells] = bayes.predict_proba(np.nan_to_num(features[rows]))
        return shares
