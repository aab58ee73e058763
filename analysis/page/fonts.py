"""Fonts for the scripts that matplotlib's own lacks, such as Chinese and Japanese."""

import contextlib
import functools

_OWN = "DejaVu Sans"
_in_use: list[str] = []
"""The files found so far. They are tried first, so that one name is in one font."""


def drawable(text: str) -> str:
    """With its code point for a character that no installed font has, as boxes all look alike."""
    return "".join(char if _family_with(char) else f"[U+{ord(char):04X}]" for char in text)


def families(text: str) -> list[str]:
    """Those that it takes to draw `text`."""
    return list(dict.fromkeys([_OWN, *filter(None, map(_family_with, text))]))


@functools.cache
def _family_with(char: str) -> str | None:
    from matplotlib.font_manager import findfont, fontManager, get_font

    if char.isascii() or get_font(findfont(_OWN)).get_char_index(ord(char)):
        return _OWN
    for path in [*_in_use, *_installed()]:
        with contextlib.suppress(OSError, RuntimeError):  # A damaged font, or one of bitmaps.
            if (font := get_font(path)).get_char_index(ord(char)):
                if path not in _in_use:
                    fontManager.addfont(path)
                    _in_use.append(path)
                return font.family_name
    return None


@functools.cache
def _installed() -> list[str]:
    """Plain ones first. matplotlib's own list lacks any that came after it first ran."""
    from matplotlib.font_manager import findSystemFonts

    # Last Resort has a box for every character.
    paths = [path for path in findSystemFonts() if "lastresort" not in path.lower()]
    return sorted(paths, key=lambda path: ("sans" not in path.lower(), "Regular" not in path, path))
