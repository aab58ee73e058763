"""Models with river's interface, as a user would write them."""

import itertools

import numpy as np
import pandas as pd
from river import compose, linear_model, preprocessing


class Recorder:
    """Predicts `answer`, and keeps all that it is shown."""

    def __init__(self, answer=None, lambda_value=2, seed=None, inner=None):
        self.answer, self.lambda_value, self.seed, self.inner = answer, lambda_value, seed, inner
        self.calls = []

    def predict_one(self, x):
        self.calls.append((x,))
        return self.answer

    def learn_one(self, x, y):
        self.calls.append((x, y))


class Demanding(Recorder):
    def __init__(self, depth):
        super().__init__()


def scaled_regression(l2=0.0):
    return compose.Pipeline(preprocessing.StandardScaler(), linear_model.LogisticRegression(l2=l2))


def flipping(rows=3000, seed=0, late=None):
    """A stream, with a third class from `late` on."""
    random = np.random.default_rng(seed)
    for row in itertools.islice(itertools.count(), rows):
        x = random.random(2)
        yield x, "late" if late and row >= late else str(x[0] > 0.5)


def frame_and_labels(seed):
    table = {"size": [1.5, None, 3], "sky": pd.array(["sun", "rain", None], "string")}
    return pd.DataFrame(table).assign(route=pd.Categorical([7, None, 12])), pd.Series([3, 7, 3])


def listed(pairs):
    return pairs
