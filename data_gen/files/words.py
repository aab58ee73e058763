"""Texts as features. Hashing needs no vocabulary, and weights come from the rows so far."""

import unicodedata

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

# \w alone would cut words at combining accents, and at Arabic and Indic vowels.
_WORD = r"[\w\u0300-\u036f\u0610-\u061a\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff]+"


def hash_words(texts: pa.Array, width: int) -> tuple[NDArray[np.int32], NDArray[np.uint16]]:
    """How many words each text has, or -1 if it is missing, and the column of every word."""
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(
        n_features=width, token_pattern=_WORD, alternate_sign=False, norm=None, dtype=np.int32
    )
    counts = hasher.transform(unicodedata.normalize("NFKC", t or "") for t in texts.to_pylist())
    lengths = np.where(texts.is_null(), -1, np.asarray(counts.sum(axis=1)).ravel())
    return lengths.astype(np.int32), np.repeat(counts.indices, counts.data).astype(np.uint16)


class WordFeatures:
    """The features of one text column, for its rows in the order of the stream."""

    def __init__(self, width: int, weighted: bool) -> None:
        self._width = width
        self._weighted = weighted
        self._texts = 0
        self._texts_with_word = np.zeros(width)

    def of(self, words: pa.ListArray) -> NDArray[np.float64]:
        """From the hashed words of the next rows."""
        rows = np.repeat(np.arange(len(words)), words.value_lengths().fill_null(0))
        cells = rows * self._width + words.flatten().to_numpy()
        counts = np.bincount(cells, minlength=len(words) * self._width).reshape(-1, self._width)
        missing = np.asarray(words.is_null())
        features = self._tf_idf(counts, missing) if self._weighted else counts.astype(np.float64)
        features[missing] = np.nan
        return features

    def _tf_idf(self, counts: NDArray[np.intp], missing: NDArray[np.bool_]) -> NDArray[np.float64]:
        """scikit-learn's weights for each row, were it fitted on the rows up to that one."""
        texts = self._texts + np.cumsum(~missing)
        with_word = self._texts_with_word + np.cumsum(counts > 0, axis=0)
        self._texts, self._texts_with_word = texts[-1], with_word[-1]
        at = counts.nonzero()
        weights = np.zeros(counts.shape)
        weights[at] = counts[at] * (np.log((1 + texts[at[0]]) / (1 + with_word[at])) + 1)
        weights[at] /= np.linalg.norm(weights, axis=1)[at[0]]
        return weights
