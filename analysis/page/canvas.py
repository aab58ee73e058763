"""The look that all figures share, and their files.

Panels are placed by hand, in inches: matplotlib's own layout would draw each figure twice more.
Only drawing imports matplotlib, so a report without figures never does.
"""

from __future__ import annotations

import contextlib
import functools
import io
import math
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from rhosweep.analysis.page import fonts
from rhosweep.analysis.page.content import Picture
from rhosweep.analysis.wording import printable

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Style = dict[str, Any]
"""The keywords of a line."""

WIDTH = 7.0
# Okabe and Ito's colours, which colour-blind readers tell apart. Markers and dashes do so in grey.
BLUE, VERMILION, ORANGE = "#0072B2", "#D55E00", "#E69F00"
COLOURS = (BLUE, VERMILION, "#009E73", "#CC79A7", ORANGE, "#56B4E9")
INK, GREY = "#222222", "#777777"
MARKERS = "osD^vP"
DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (2, 2)), (0, (7, 2)))

_DPI = 200
_LETTERS = 105  # That fit across a figure.
_LETTER, _LEGEND_ROW = WIDTH / _LETTERS, 0.17
_LEFT, _RIGHT, _TOP, _BOTTOM, _LEGEND, _LABEL = 0.5, 0.12, 0.26, 0.24, 0.26, 0.18
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # A name may hold dollar signs.
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "legend.frameon": False,
}


@contextlib.contextmanager
def styled() -> Iterator[None]:
    """Draw within this. The user's own settings neither apply nor change."""
    import matplotlib as mpl

    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def panels(
    titles: Sequence[str], columns: int, height: float, x_label: str = "", y_label: str = ""
) -> tuple[Figure, list[Axes]]:
    """A panel per title, each `height` inches high, under room for a legend."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import FuncFormatter, MaxNLocator

    columns = min(columns, len(titles))
    rows = math.ceil(len(titles) / columns)
    indent = _LABEL * bool(y_label)
    across, down = (WIDTH - indent) / columns, _TOP + height + _BOTTOM
    total = _LEGEND + rows * down + _LABEL
    figure = Figure((WIDTH, total))
    figure.text(0.5, 0.05 / total, shortened(x_label, 80), ha="center", va="bottom")
    figure.text(0.04 / WIDTH, 0.5, shortened(y_label, 40), rotation=90, va="center")
    axes = []
    for at, title in enumerate(titles):
        row, column = divmod(at, columns)
        left, bottom = indent + column * across + _LEFT, _LABEL + (rows - 1 - row) * down + _BOTTOM
        width = across - _LEFT - _RIGHT
        panel = figure.add_axes((left / WIDTH, bottom / total, width / WIDTH, height / total))
        panel.set_title(shortened(title, int(width * 12.5)), pad=4)
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], min_n_ticks=3))
            axis.set_major_formatter(FuncFormatter(tick_text))
            # Otherwise every tick is measured, to place a label that is not there.
            axis.set_label_coords(0, 0)
        axes.append(panel)
    return figure, axes


def name_rows(panel: Axes, names: Sequence[str], longest: int) -> None:
    """Label the rows 0, 1, … from the top down, and make room for that."""
    labels = [shortened(name, longest) for name in names]
    panel.set_yticks(range(len(labels)), labels)
    panel.set_ylim(len(labels) - 0.4, -0.6)
    indent = max(0, _LETTER * max(map(cell_len, labels)) + 0.1 - _LEFT) / WIDTH
    left, bottom, width, height = panel.get_position().bounds
    panel.set_position((left + indent, bottom, width - indent, height))


def styles(names: Iterable[str], **changes: Any) -> dict[str, Style]:
    """For the first six names, a look that stays its own in grey."""
    return {
        name: {"color": colour, "marker": marker, "linestyle": dashes, **changes}
        for name, colour, marker, dashes in zip(names, COLOURS, MARKERS, DASHES, strict=False)
    }


def keys(lines: Mapping[str, Style]) -> list[tuple[Artist, str]]:
    """Entries of a legend."""
    from matplotlib.lines import Line2D

    return [(Line2D([], [], **style), name) for name, style in lines.items()]


def area_key(name: str, colour: str, alpha: float = 1) -> tuple[Artist, str]:
    from matplotlib.patches import Patch

    return Patch(color=colour, alpha=alpha, linewidth=0), name


def legend(figure: Figure, entries: Sequence[tuple[Artist, str]]) -> None:
    """Above the panels. The figure grows if it takes more than one row."""
    # matplotlib drops a label that starts with an underscore.
    labels = [f" {shortened(label, 40)}" for _, label in entries]
    widths = [cell_len(label) + 7 for label in labels]
    columns = len(labels) if sum(widths) <= _LETTERS else _LETTERS // max(widths)
    old = figure.get_figheight()
    new = old + _LEGEND_ROW * (math.ceil(len(labels) / columns) - 1)
    figure.set_figheight(new)
    for panel in figure.axes:
        left, bottom, width, height = panel.get_position().bounds
        panel.set_position((left, bottom * old / new, width, height * old / new))
    handles = [handle for handle, _ in entries]
    spacing = {"borderaxespad": 0.1, "handletextpad": 0.2, "columnspacing": 1.2}
    figure.legend(handles, labels, loc="upper center", ncols=columns, **spacing)


def picture(figure: Figure, name: str, caption: str) -> Picture:
    from matplotlib.patheffects import Normal
    from matplotlib.text import Text

    texts, png, pdf = figure.findobj(Text), io.BytesIO(), io.BytesIO()
    for text in texts:
        if len(families := fonts.families(text.get_text())) > 1:
            text.set(fontfamily=families, fontweight="normal")  # Few of them have a bold.
    figure.savefig(png, format="png", dpi=_DPI, pil_kwargs={"compress_level": 3})
    # Letters as outlines: publishers refuse Type 3 fonts, and embedding TrueType doubles the time.
    for text in figure.findobj(Text):
        text.set_path_effects([Normal()])
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Picture(name, caption, png.getvalue(), pdf.getvalue())


def shortened(text: str, most: int) -> str:
    """Cut in the middle, since names often differ only at the end."""
    text = fonts.drawable(printable(text))
    if cell_len(text) <= most:
        return text
    most = most * len(text) // cell_len(text)
    return f"{text[: most // 2]}…{text[len(text) - (most - 1) // 2 :]}"


@functools.cache
def tick_text(value: float, _position: object = None) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:.6g}{suffix}"
    return f"{round(value, 12) + 0:.6g}".replace("-", "−")
