"""A sentiment lexicon: words and pairs of words, each positive or negative."""

import itertools
import logging
import re
from collections import defaultdict
from pathlib import Path

from rhosweep.data_gen.case_studies.arabic import tokens
from rhosweep.data_gen.files.options import ReadOptions
from rhosweep.data_gen.files.roles import Layout, Role
from rhosweep.data_gen.files.table import fault, quoted

_LAYOUT = Layout(
    {
        "term": Role(("term", "ngram", "word", "phrase", "text"), "text"),
        "polarity": Role(("polarity", "sentiment", "score", "label", "class"), "nominal"),
    },
    without_header=[("term", "polarity")],
)
_SIGNS = {"positive": 1, "pos": 1, "negative": -1, "neg": -1, "neutral": 0}
_SIGNS |= {"ايجابي": 1, "سلبي": -1, "محايد": 0}
_NUMBER = re.compile(r"([-−–+]?)(\d*[.,]?\d+)(e[-+]?\d+)?", re.IGNORECASE)

_log = logging.getLogger(__name__)


class Lexicon:
    def __init__(self, path: Path) -> None:
        source = _LAYOUT.read(path, ReadOptions())
        signs: dict[tuple[str, ...], set[int]] = defaultdict(set)
        for batch in source.batches():
            for term, polarity, line in zip(*batch.to_pydict().values(), strict=True):
                if term is None:
                    continue
                if (sign := _sign(polarity or "")) is None:
                    cause = (
                        f"should be a number, positive or negative, not {quoted(polarity or '')}"
                    )
                    raise source.fault("polarity", cause, line)
                signs[tuple(tokens(term))].add(sign)
        # Spellings that become one term and disagree cancel out.
        self._signs = {term: sum(found) for term, found in signs.items() if 1 <= len(term) <= 2}
        if not {-1, 1} <= set(self._signs.values()):
            cause = "a lexicon needs terms of both signs: above 0 is positive and below 0 negative"
            raise fault(path, cause)
        if longer := sum(len(term) > 2 for term in signs):
            _log.warning("%s: leaving out the terms of over two tokens, %d in all", path, longer)

    def hits(self, text: str) -> list[int]:
        """1 or -1 for each occurrence of a unigram or a bigram."""
        words = tokens(text)
        terms = itertools.chain(zip(words, strict=True), itertools.pairwise(words))
        return list(filter(None, map(self._signs.get, terms)))


def _sign(polarity: str) -> int | None:
    if not (number := _NUMBER.fullmatch(polarity)):
        return _SIGNS.get("".join(tokens(polarity)))
    return (1 if number[1] in "+" else -1) * bool(float(number[2].replace(",", ".")))
