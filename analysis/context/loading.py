"""From a file or a list of strings to a corpus, with notes on what a user might not expect."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rhosweep.analysis.context.columns import MOST_CLASSES, Columns, read_columns
from rhosweep.analysis.context.corpus import MINOR, Corpus, Labels
from rhosweep.analysis.context.language import Language
from rhosweep.analysis.context.preparation import prepare
from rhosweep.analysis.context.settings import ContextSettings
from rhosweep.analysis.wording import capitalised, counted
from rhosweep.errors import InputError
from rhosweep.paths import PathLike, user_path

Source = PathLike | Iterable[str] | tuple[Iterable[str], Iterable[Any]]
"""A data file, some texts, or texts and their labels."""

_LEAST_STOP_WORD_SHARE = 0.1
_LEAST_WORDS_TO_JUDGE = 50
# Thai, Lao, Burmese, Khmer, kana and Han, in a run too long for one word.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]{7}")


class Loader:
    """Reads collections. The columns of the first, the training one, guide the search in others."""

    def __init__(self, settings: ContextSettings) -> None:
        self.notes: list[str] = []
        self.guessed_labels: list[str] = []
        """Notes that matter only once labels are used."""
        self._settings = settings
        self._language = Language(settings.language)
        self._first: Columns | None = None
        self._renamed = {_plain(old): _plain(new) for old, new in settings.classes.items()}

    def load(self, source: Source, name: str, ordered: bool = False) -> Corpus:
        """`name` stands for a source that is no file."""
        if isinstance(source, str | os.PathLike):
            name = os.fspath(source)
            columns = read_columns(user_path(source), self._settings, self._first, ordered)
            if self._settings.target is None and columns.has_odd_label_name:
                guess = f"took the column {columns.label_name!r} for the labels"
                self.guessed_labels.append(f"{name}: {guess}; --target names another.")
        elif ordered and self._settings.order_by is not None:
            raise InputError(f"{name}: only a file has a column to order by")
        else:
            columns = _in_memory(source, name)
        texts = columns.texts.cast(pa.large_string())
        labels = None if columns.labels is None else self._labels(columns.labels, name)
        filled = pc.match_substring_regex(texts, r"\S").fill_null(False).to_numpy()
        if not filled.any():
            raise InputError(f"{name}: there is no text")
        if not filled.all():
            self.notes.append(f"{name}: left out {counted(int((~filled).sum()), 'empty text')}.")
            texts, labels = texts.filter(filled), None if labels is None else labels[filled]
        corpus = prepare(name, texts, labels, self._language)
        self._check_words(corpus)
        self._first = self._first or columns._replace(texts=texts[:0])
        return corpus

    def class_names(self, values: Iterable[Any]) -> Labels:
        """Labels as they are compared: 1.0 is 1, `Yes.` is `yes`, and a missing one is empty."""
        codes, distinct = pd.factorize(pd.Series(values, dtype=object))
        names = [self._renamed.get(name, name) for name in map(_plain, distinct)]
        return np.array([*names, ""], object)[codes]

    def _labels(self, values: pa.ChunkedArray, name: str) -> Labels | None:
        labels = self.class_names(values.to_pylist())
        if len(classes := set(labels) - {""}) > MOST_CLASSES:
            cause = f"{len(classes):,} classes, more than the limit of {MOST_CLASSES}"
            raise InputError(f"{name}: the labels have {cause}")
        return labels if classes else None

    def _check_words(self, corpus: Corpus) -> None:
        if not corpus.spellings:
            cause = "no words are left once stop words and those under four letters are removed"
            raise InputError(f"{corpus.name}: {cause}")
        totals = corpus.counts.sum(axis=0)
        letters = totals * np.array([len(term) for term in corpus.terms])
        unspaced = [bool(_UNSPACED.search(term)) for term in corpus.terms]
        if 2 * letters[unspaced].sum() > letters.sum():
            cause = "the text is in a script with no spaces between words; segment it first"
            raise InputError(f"{corpus.name}: {cause}")
        stop_words = self._language.stop_words
        stops = [term.removeprefix(MINOR) in stop_words for term in corpus.terms]
        share = totals[stops].sum() / totals.sum()
        if share < _LEAST_STOP_WORD_SHARE and totals.sum() >= _LEAST_WORDS_TO_JUDGE:
            language = capitalised(self._language.name)
            self.notes.append(
                f"{corpus.name} does not look like {language} prose: {share:.0%} of its words are "
                f"{language} stop words. If it is in another language, name that with --language."
            )


def sources_of(given: Any) -> list[Source]:
    """One collection or several. Two lists in a tuple are texts and their labels."""
    if not isinstance(given, list | tuple):
        return [given]
    is_one = _is_pair(given) and not any(
        _is_pair(p) or isinstance(p, str | os.PathLike) for p in given
    )
    return [given] if is_one else list(given)


def _is_pair(source: Any) -> bool:
    return isinstance(source, tuple) and len(source) == 2 and not isinstance(source[0], str)


def _plain(label: Any) -> str:
    if isinstance(label, float | np.floating) and float(label).is_integer():
        label = int(label)
    name = unicodedata.normalize("NFKC", str(label)).strip().removesuffix(".").casefold()
    return re.sub(r"^\+?(-?\d+)(\.0+)?$", r"\1", name)


def _in_memory(source: Any, name: str) -> Columns:
    texts, labels = source if _is_pair(source) else (source, None)
    wrong = InputError(f"{name} should be a path, a list of strings, or a pair (texts, labels)")
    if isinstance(texts, Mapping | pd.DataFrame | bytes):
        raise wrong
    try:
        strings = pa.chunked_array([pa.array(list(texts), pa.large_string(), from_pandas=True)])
        names = None if labels is None else ["" if pd.isna(v) else _plain(v) for v in labels]
    except (TypeError, ValueError):
        raise wrong from None
    if names is not None and len(names) != len(strings):
        sizes = f"{counted(len(strings), 'text')} but {counted(len(names), 'label')}"
        raise InputError(f"{name} has {sizes}")
    return Columns(strings, None if names is None else pa.chunked_array([names], pa.string()))
