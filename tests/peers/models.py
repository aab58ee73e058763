"""Models with river's interface, as a user would write them."""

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
