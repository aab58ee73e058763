"""Prepared documents, as a sparse matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

MINOR = " "
"""Starts a term that only classifiers see: a stop word, or a short word such as `bad`."""

Rows = NDArray[np.integer]
Labels = NDArray[np.object_]


@dataclass(frozen=True)
class Corpus:
    """A collection of documents. The trees see a document as the set of its stems."""

    name: str
    counts: sparse.csr_array
    """Documents × terms."""
    terms: list[str]
    """The stems in alphabetical order, then the minor terms."""
    spellings: list[str]
    """For each stem, the commonest way in which the collection writes it."""
    all_texts: pa.ChunkedArray
    labels: Labels | None = None
    """The empty string where a document has none."""
    text_rows: Rows | None = None
    """Which of `all_texts` are its own, if not all. Only a user's classifier needs a copy."""

    def __len__(self) -> int:
        return self.counts.shape[0]

    @property
    def texts(self) -> pa.ChunkedArray:
        return self.all_texts if self.text_rows is None else self.all_texts.take(self.text_rows)

    @cached_property
    def word_sets(self) -> sparse.csr_array:
        """Documents × stems, true where the document has the stem."""
        return self.counts[:, : len(self.spellings)].astype(bool)

    @cached_property
    def fingerprints(self) -> NDArray[np.uint64]:
        """Equal for documents with the same terms, in whichever collection."""
        from pandas.util import hash_array

        hashes = hash_array(np.array(self.terms, object), categorize=False)
        return self.counts.astype(np.uint64) @ hashes

    def take(self, rows: Rows, name: str | None = None) -> Self:
        return replace(
            self,
            name=name or self.name,
            counts=self.counts[rows],
            labels=None if self.labels is None else self.labels[rows],
            text_rows=rows if self.text_rows is None else self.text_rows[rows],
        )

    def window(self, start: int, stop: int) -> Self:
        rows = np.arange(start, min(stop, len(self)))
        return self.take(rows, f"{self.name}, {start + 1:,}–{stop:,}")

    def labelled_rows(self) -> Rows:
        """In an order that looks random, and owes nothing to that of the file."""
        if self.labels is None:
            return np.arange(0)
        rows = np.lexsort((self.labels.astype(str), self.fingerprints))
        return rows[self.labels[rows] != ""]

    def counts_of(self, terms: Sequence[str]) -> sparse.csr_array:
        """The counts with other columns. Terms that are not among them are lost."""
        column_of = {term: column for column, term in enumerate(terms)}
        columns = np.array([column_of.get(term, -1) for term in self.terms], np.int32)
        (kept,) = np.nonzero(columns >= 0)
        cells = np.ones(len(kept), np.int32), (kept.astype(np.int32), columns[kept])
        moved = self.counts @ sparse.csr_array(cells, shape=(len(columns), len(terms)))
        moved.sort_indices()
        return moved


def ordered_terms(terms: set[str]) -> tuple[list[str], list[str]]:
    """The stems, and the minor terms."""
    minor = {term for term in terms if term.startswith(MINOR)}
    return sorted(terms - minor), sorted(minor)


def joined(parts: Sequence[Corpus]) -> tuple[Corpus, list[Rows]]:
    """Labelled collections as one, without their texts, and the rows that each has in it."""
    stems, minor = ordered_terms({term for part in parts for term in part.terms})
    spelt = {s: w for part in parts[::-1] for s, w in zip(part.terms, part.spellings, strict=False)}
    labels: Any = [part.labels for part in parts]
    whole = Corpus(
        " + ".join(part.name for part in parts),
        sparse.vstack([part.counts_of(stems + minor) for part in parts], "csr"),
        stems + minor,
        [spelt[stem] for stem in stems],
        pa.chunked_array([], pa.large_string()),
        np.concatenate(labels),
    )
    return whole, np.split(np.arange(len(whole)), np.cumsum([len(part) for part in parts])[:-1])
