"""Arabic text as tokens that ignore how a word happens to be spelt."""

import re
import unicodedata

_IGNORED = re.compile(
    "[\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed"  # Vowels and other marks.
    "\u0640"  # Tatweel, which only stretches a word.
    "\u061c\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufe0f\ufeff]"  # Invisible.
)
_ALIKE = {
    "\u0622\u0623\u0625\u0671": "\u0627",  # Alef with madda, hamza or wasla.
    "\u0649\u0626\u06cc": "\u064a",  # Alef maksura, yeh with hamza and Persian yeh.
    "\u0624": "\u0648",  # Waw with hamza.
    "\u0629": "\u0647",  # Teh marbuta.
    "\u06a9": "\u0643",  # Persian kaf.
    "\u060c": ",",
    "\u061f": "?",
    **{chr(0x660 + digit) + chr(0x6F0 + digit): str(digit) for digit in range(10)},
}
_PLAIN = str.maketrans({one: plain for several, plain in _ALIKE.items() for one in several})
_DRAWN_OUT = re.compile(r"([^\W\d])\1{2,}")
# Marks are tokens too: lexicons list emoticons, and no bigram then spans two sentences.
_TOKEN = re.compile(r"[^\W\d_]+|\d+(?:[./]\d+)*|[:;]-?[()]|\S")


def tokens(text: str) -> list[str]:
    """The words, numbers and marks of `text`, normalised."""
    plain = _IGNORED.sub("", unicodedata.normalize("NFKC", text)).translate(_PLAIN).casefold()
    return _TOKEN.findall(_DRAWN_OUT.sub(r"\1", plain))
