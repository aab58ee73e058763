import io

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.image import imread

from rhosweep.analysis.page import canvas, fonts

# Rare Chinese characters. The first is a black square in the font below, which lacks the second.
KNOWN, UNKNOWN = "\U00030000", "\U00030001"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in ((0, 900), (900, 900), (900, 0)):
        pen.lineTo(corner)
    pen.closePath()
    font = FontBuilder(1000)
    font.setupGlyphOrder([".notdef", "square"])
    font.setupCharacterMap({ord(KNOWN): "square"})
    font.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "square": pen.glyph()})
    font.setupHorizontalMetrics(dict.fromkeys([".notdef", "square"], (1000, 0)))
    font.setupHorizontalHeader(ascent=900, descent=-100)
    font.setupNameTable({"familyName": "Squares", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(tmp_path / "squares.ttf")
    (tmp_path / "damaged.ttf").write_bytes(b"no font")
    monkeypatch.setattr(fonts, "_installed", lambda: sorted(map(str, tmp_path.iterdir())))


def ink(title):
    with canvas.styled():
        png = canvas.picture(canvas.panels([title], 1, 0.5)[0], "", "").png
    return (imread(io.BytesIO(png))[..., 0] < 0.1).sum()


def test_a_name_is_drawn_in_a_font_that_has_it_or_else_spelt_out(installed, caplog):
    assert canvas.shortened(f"é{KNOWN}{UNKNOWN}", 40) == f"é{KNOWN}[U+30001]"
    side = 0.9 * 8.5 / 72 * 200
    assert ink(KNOWN) - ink("") == pytest.approx(side**2, rel=0.15)
    assert "findfont" not in caplog.text
