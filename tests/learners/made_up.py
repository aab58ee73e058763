"""Small streams with a known rule, and forests for them."""

import numpy as np

from rhosweep.learners.forest.model import Forest, column_for
from rhosweep.learners.forest.settings import ForestSettings


def forest_for(levels, classes=2, seed=1, threads=1, **settings):
    """`levels` has None for each numeric feature."""
    columns = [column_for(count) for count in levels]
    return Forest(ForestSettings(**settings), columns, classes, seed, threads)


def drifting(levels, classes=2, rows=2000, seed=1, missing=0.0, noise=0.1):
    """The label follows the first and last feature, and is shifted from halfway on."""
    random = np.random.default_rng(seed)
    shares = random.random((rows, len(levels)))
    features = np.column_stack(
        [
            s * 10 - 3 if n is None else np.floor(s * n)
            for s, n in zip(shares.T, levels, strict=True)
        ]
    )
    labels = ((shares[:, 0] + shares[:, -1]) / 2 * classes).astype(np.int32)
    labels[rows // 2 :] = (labels[rows // 2 :] + 1) % classes
    noisy = random.random(rows) < noise
    labels[noisy] = random.integers(classes, size=noisy.sum())
    features[random.random(features.shape) < missing] = np.nan
    return features, labels


def accuracy(votes, labels):
    return np.mean(votes.argmax(axis=1) == labels)
