"""The plots of the case study of tweets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from rhosweep.analysis.page import canvas
from rhosweep.analysis.page.content import Item, Plot
from rhosweep.data_gen.case_studies.mentions import (
    MARGIN,
    MIDDLE,
    SENTIMENTS,
    read_mentions,
    sentiments,
    stored_identity,
)
from rhosweep.data_gen.files.cache import CACHE
from rhosweep.sweep.manifest import MANIFEST, read_plan
from rhosweep.sweep.plan import fingerprint

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ASPECTS = 15
_FOLLOWED_ASPECTS = 4
_LOW, _HIGH = MIDDLE - MARGIN, MIDDLE + MARGIN
_LEVEL = f"{_LOW:g} to {_HIGH:g}"


def tweet_plots(sweeps: Sequence[Path], stream: str) -> list[Item]:
    mentions = next((found for sweep in sweeps for found in kept_mentions(sweep, stream)), None)
    if mentions is None:
        return [f"The plots of the tweets need the sweep's folder with its {CACHE}/."]
    daily = "Mean positivity of each day's mentions. Text with no opinion scores 0.25."
    aspects = f"The most discussed of {mentions['aspect'].nunique():,} aspects, by sentiment."
    return [
        Plot("positivity", daily, lambda: _over_time(mentions)),
        Plot("aspects", aspects, lambda: _most_discussed(mentions)),
    ]


def kept_mentions(sweep: Path, name: str) -> Iterator[pd.DataFrame]:
    """The mentions that the runs saw. Neither spaCy nor the user's file is needed again."""
    for stream in read_plan(sweep).streams if (sweep / MANIFEST).exists() else ():
        for path in sweep.glob(f"{CACHE}/[!.]*.h5") if stream.name == name else ():
            try:
                if fingerprint([stored_identity(path), None]) == stream.fingerprint:
                    yield read_mentions(path)[: stream.instances]
            except OSError:
                continue


def _over_time(mentions: pd.DataFrame) -> Figure:
    """All mentions, and below them those of the most discussed aspects."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    followed = mentions["aspect"].value_counts().index[:_FOLLOWED_ASPECTS]
    first, last = mentions["time"].dt.floor("D").agg(["min", "max"])
    titles = [f"All aspects, {first:%Y-%m-%d} to {last:%Y-%m-%d}", "The most discussed aspects"]
    figure, (overall, each) = canvas.panels(titles, 1, 1.5, y_label="Positivity")
    lines = [(overall, "all", mentions)]
    lines += [(each, aspect, mentions[mentions["aspect"] == aspect]) for aspect in followed]
    entries: list = []
    colours = (canvas.INK, *canvas.COLOURS)
    for (panel, name, own), colour, marker in zip(lines, colours, canvas.MARKERS, strict=False):
        daily = own["positivity"].groupby(own["time"].dt.floor("D")).mean()
        (line,) = panel.plot(daily.index, daily, color=colour, marker=marker, clip_on=False)
        entries.append((line, name))
    for panel in (overall, each):
        panel.axhspan(_LOW, _HIGH, color=canvas.GREY, alpha=0.15, linewidth=0)
        panel.set(xlim=(first - pd.Timedelta("36h"), last + pd.Timedelta("36h")), ylim=(0, 1))
        panel.xaxis.set_major_locator(dates := AutoDateLocator(minticks=3))
        panel.xaxis.set_major_formatter(ConciseDateFormatter(dates, show_offset=False))
    canvas.legend(figure, [*entries, canvas.area_key(_LEVEL, canvas.GREY, 0.15)])
    return figure


def _most_discussed(mentions: pd.DataFrame) -> Figure:
    top = mentions["aspect"].value_counts().index[:_MOST_ASPECTS]
    counts = pd.crosstab(mentions["aspect"], sentiments(mentions["positivity"]))
    counts = counts.reindex(index=top, columns=SENTIMENTS, fill_value=0)
    figure, (panel,) = canvas.panels([""], 1, 0.16 * len(top) + 0.2, "Mentions")
    names = (f"positivity below {_LOW:g}", _LEVEL, f"above {_HIGH:g}")
    starts = counts.cumsum(axis="columns") - counts
    bars = [
        panel.barh(range(len(top)), counts[name], left=starts[name], color=colour)
        for name, colour in zip(SENTIMENTS, (canvas.GREY, canvas.ORANGE, canvas.BLUE), strict=True)
    ]
    canvas.name_rows(panel, top.tolist(), 18)
    canvas.legend(figure, [(bar[0], name) for bar, name in zip(bars, names, strict=True)])
    return figure
