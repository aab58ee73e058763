"""What a word becomes: a stem, a minor term or a negation."""

import re
import unicodedata

import Stemmer
import stop_words

from rhosweep.analysis.context.corpus import MINOR
from rhosweep.errors import unknown

ENGLISH = "english"
NEGATIONS = ("not", "never")

_SHORTEST_WORD = 4
_SHORTEST_SYLLABIC_WORD = 2
_SYLLABIC = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_QUOTES = str.maketrans('\u2019"\u201c\u201d', "''''")
_CLITIC = re.compile("'(s|re|ve|ll|d|m)$")
_NOT = re.compile(r"\w+n't|cannot|(do|does|did|is|was|are|were|has|have|would|could|ca|wo)nt")
_NOT_IN_SCIKIT_LEARN = ("does", "doing", "having", "just", "theirs")


class Language:
    """A Snowball stemmer and a list of stop words. Negations are joined in English only."""

    def __init__(self, name: str = ENGLISH) -> None:
        self.name = name.strip().casefold()
        offered = sorted(set(Stemmer.algorithms()) & set(stop_words.AVAILABLE_LANGUAGES))
        if self.name not in offered:
            raise unknown("language", name, offered)
        self._stemmer = Stemmer.Stemmer(self.name, 0)
        if self.name == ENGLISH:
            # The other list has opinions in it, such as "best" and "unfortunately".
            from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

            self.stop_words = {*ENGLISH_STOP_WORDS, *_NOT_IN_SCIKIT_LEARN}
        else:
            self.stop_words = set(map(self.spelling, stop_words.get_stop_words(self.name)))

    def spelling(self, token: str) -> str:
        """The token in lower case and without quotes, or nothing if it has no letter."""
        word = token.casefold()
        if word.isascii() and word.isalpha():
            return "not" if word.endswith(("nt", "not")) and self._is_not(word) else word
        word = unicodedata.normalize("NFKC", word).translate(_QUOTES).strip("' ")
        if self._is_not(word):
            return "not"
        word = _CLITIC.sub("", word) if self.name == ENGLISH else word
        return word if any(map(str.isalpha, word)) else ""

    def negation(self, word: str) -> int:
        """The word's place among the negations, from 1, or else 0."""
        return NEGATIONS.index(word) + 1 if word in NEGATIONS and self.name == ENGLISH else 0

    def term(self, word: str, negation: str = "") -> str:
        """Length is judged before stemming, so that `acting` counts as `act`."""
        shortest = _SHORTEST_SYLLABIC_WORD if _SYLLABIC.match(word) else _SHORTEST_WORD
        if not negation and (len(word) < shortest or word in self.stop_words):
            return MINOR + word
        return negation + (self._stemmer.stemWord(word) or word)

    def _is_not(self, word: str) -> bool:
        return self.name == ENGLISH and bool(_NOT.fullmatch(word))
