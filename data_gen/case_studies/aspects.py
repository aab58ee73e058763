"""What a text speaks of, by spaCy's dependency parse, and in what tone, by TextBlob."""

import functools
import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from rhosweep.errors import InputError

_NOT_PROSE = re.compile(
    r"^RT @\w+:|https?://\S+|#(?=\w)"
    r"|(?<!\S)\S*…$"  # A retweet is cut off in the middle of a word.
)
_CLAUSE_LINKS = {"ROOT", "ccomp", "advcl", "parataxis"}
_PARSED_AT_ONCE = 64


class Mention(NamedTuple):
    aspect: str
    positivity: float


def positivity(polarity: float, subjectivity: float) -> float:
    """The paper's equation 10. Text with no opinion scores 0.25.

    >>> positivity(1, 1), positivity(0, 0), positivity(-1, 1)
    (1.0, 0.25, 0.5)
    """
    return ((1 + polarity) / 2 + subjectivity) / 2


def mentions_in(texts: Iterable[str], model: str) -> Iterator[list[Mention]]:
    """For each text, the head noun of each noun phrase, scored on its clause."""
    parser, analyser = load(model)
    plain = (unicodedata.normalize("NFC", html.unescape(text)) for text in texts)
    prose = (" ".join(_NOT_PROSE.sub("", text).split()) for text in plain)
    for document in parser.pipe(prose, batch_size=_PARSED_AT_ONCE):
        clauses: dict[int, str] = defaultdict(str)
        for token in document:
            # TextBlob takes "isn't good" for praise, and "is not good" rightly.
            clauses[_clause(token)] += " not " if token.norm_ == "not" else token.text_with_ws
        heads = (phrase.root for phrase in document.noun_chunks)
        found = dict.fromkeys((h.lemma_.casefold(), _clause(h)) for h in heads if _is_aspect(h))
        yield [Mention(aspect, positivity(*analyser.analyze(clauses[at]))) for aspect, at in found]


@functools.cache
def load(model: str) -> tuple[Any, Any]:
    """The parser of this name or folder, and the analyser of sentiment."""
    try:
        import spacy
        from textblob.sentiments import PatternAnalyzer
    except ImportError as error:
        raise InputError(
            f"the tweets study needs {error.name}: pip install '.[text]' in rhosweep's folder, "
            "then python -m spacy download en_core_web_sm"
        ) from None
    try:
        parser = spacy.load(model, exclude=["ner"])
    except (OSError, AttributeError):  # The latter, for a package that is no model.
        name = model if re.fullmatch(r"en_core_web_\w+", model) else "en_core_web_sm"
        raise InputError(
            f"cannot load spaCy's model {model!r}. Install it: python -m spacy download {name}"
        ) from None
    if parser.lang != "en" or not {"parser", "lemmatizer"} <= set(parser.pipe_names):
        raise InputError(f"spaCy's model {model!r} is not an English parser with lemmas")
    return parser, PatternAnalyzer()


def _is_aspect(head: Any) -> bool:
    return head.pos_ in ("NOUN", "PROPN") and sum(map(str.isalpha, head.lemma_)) > 1


def _clause(token: Any) -> int:
    """The index of the word that heads its clause. A relative clause stays with its noun."""
    while not (token.head == token or token.dep_ in _CLAUSE_LINKS or _is_joined_verb(token)):
        token = token.head
    return int(token.i)


def _is_joined_verb(token: Any) -> bool:
    return token.dep_ == "conj" and token.pos_ in ("VERB", "AUX")
