"""ARFF's words, found a block of lines at a time.

As in Weka, commas and white space alike separate words, braces stand alone, and `%` starts a
comment. No CSV parser takes that, nor both kinds of quotes. So one regular expression lifts out
quotations and comments, and Arrow splits what is left.
"""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rhosweep.data_gen.files.table import fault
from rhosweep.data_gen.files.text import Lines

BARE, QUOTED, OPEN, CLOSE, MISSING, _COMMENT, _UNCLOSED, _LIFTED = range(8)

# A quote opens only at the start of a word, so O'Brien needs none.
_QUOTATION = r"{0}(?<![^\s,{{}}]{0})[^{0}\\\n]*(?:\\.[^{0}\\\n]*)*{0}"
_QUOTATION_OR_COMMENT = re.compile(
    "({}|{}|%.*)".format(_QUOTATION.format("'"), _QUOTATION.format('"')), re.ASCII
)
_ESCAPE = re.compile(r"\\(u001[eE]|[0-3][0-7]{2}|[0-7]{1,2}|.)")
_ESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True)) | {"u001E": "\x1e", "u001e": "\x1e"}
_PLACEHOLDER = "\0"

_KIND_BY_FIRST_BYTE = np.full(256, BARE, np.uint8)
_KIND_BY_FIRST_BYTE[list(b"{}?'\"\0")] = OPEN, CLOSE, MISSING, _UNCLOSED, _UNCLOSED, _LIFTED


class Tokens(NamedTuple):
    """Words without their quotes, with the kind and the line of each."""

    words: pa.StringArray
    kinds: NDArray[np.uint8]
    lines: NDArray[np.int64]

    def line_bounds(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Where each line that has words starts, and where it stops."""
        bounds = np.flatnonzero(np.diff(self.lines, prepend=0, append=0))
        return bounds[:-1], bounds[1:]


def tokenize(path: Path, block: Lines) -> Tokens:
    """The words of `block`, without its comments."""
    text, lifted = block.text, []
    if any(mark in text for mark in "'\"%"):
        parts = _QUOTATION_OR_COMMENT.split(text)
        text, lifted = f" {_PLACEHOLDER} ".join(parts[::2]), parts[1::2]
    text = text.replace(",", " ").replace("{", " { ").replace("}", " } ")
    by_line = pc.ascii_split_whitespace(pc.split_pattern(pa.array([text]), "\n").flatten())
    words = by_line.flatten()
    lines = pc.list_parent_indices(by_line).to_numpy() + block.first

    lengths = pc.binary_length(words).to_numpy()
    if not lengths.all():
        filled = lengths > 0
        words, lines, lengths = words.filter(filled), lines[filled], lengths[filled]
    kinds = _KIND_BY_FIRST_BYTE[_first_bytes(words)]
    kinds[(kinds == MISSING) & (lengths > 1)] = BARE
    if (unclosed := kinds == _UNCLOSED).any():
        raise fault(path, "a quote is not closed on its line", lines[unclosed.argmax()])
    if not lifted:
        return Tokens(words, kinds, lines)

    originals = pa.array(lifted)
    placeholders = kinds == _LIFTED
    kinds[placeholders] = np.where(_first_bytes(originals) == ord("%"), _COMMENT, QUOTED)
    contents = pc.utf8_slice_codeunits(originals, 1, -1)
    if "\\" in block.text:
        contents = pa.array([_ESCAPE.sub(_unescape, word) for word in contents.to_pylist()])
    kept = kinds != _COMMENT
    words = pc.replace_with_mask(words, placeholders, contents)
    return Tokens(words.filter(kept), kinds[kept], lines[kept])


def _first_bytes(words: pa.StringArray) -> NDArray[np.uint8]:
    """The first byte of each word. None may be empty."""
    if not len(words):
        return np.empty(0, np.uint8)
    _, offsets, content = words.buffers()
    starts = np.frombuffer(offsets, np.int32)[words.offset :][: len(words)]
    return np.frombuffer(content, np.uint8)[starts]


def _unescape(match: re.Match[str]) -> str:
    escape = match[1]
    return chr(int(escape, 8)) if escape[0] in "01234567" else _ESCAPED.get(escape, escape)
