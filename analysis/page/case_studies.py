"""The page's section on each case study, with the plots of the tweets."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from rhosweep.analysis.case_studies import studies
from rhosweep.analysis.page.content import Item, Section
from rhosweep.analysis.page.scope import Scope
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


def study_sections(scope: Scope) -> Iterator[Section]:
    found = list(islice(studies(scope.report), scope.streams))
    for place, study in enumerate(found, 1):
        items: list[Item] = [study.table, *study.remarks]
        if study.kind == "tweets" and scope.figures:
            items += _tweet_plots(scope, study.stream, f"{place}-tweets-" * (len(found) > 1))
        yield Section("Case study", items, study.stream * (len(found) > 1))


def _tweet_plots(scope: Scope, stream: str, prefix: str) -> list[Item]:
    mentions = next((m for sweep in scope.report.sweeps for m in _kept(sweep, stream)), None)
    if mentions is None:
        return [f"The plots of the tweets need the sweep's folder with its {CACHE}/."]
    captions = (
        "Mean positivity of each day's mentions. Text with no opinion scores 0.25.",
        f"The most discussed of {mentions['aspect'].nunique():,} aspects, by sentiment.",
    )
    return [
        *scope.draw(None, f"{prefix}positivity", captions[0], lambda _: over_time(mentions)),
        *scope.draw(None, f"{prefix}aspects", captions[1], lambda _: most_discussed(mentions)),
    ]


def _kept(sweep: Path, name: str) -> Iterator[pd.DataFrame]:
    """The mentions that the runs saw. Neither spaCy nor the user's file is needed again."""
    for stream in read_plan(sweep).streams if (sweep / MANIFEST).exists() else ():
        for path in sweep.glob(f"{CACHE}/[!.]*.h5") if stream.name == name else ():
            try:
                if fingerprint([stored_identity(path), None]) == stream.fingerprint:
                    yield read_mentions(path)[: stream.instances]
            except OSError:
                continue


def over_time(mentions: pd.DataFrame) -> "Figure":
    """All mentions, and below them those of the most discussed aspects."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
    from matplotlib.patches import Patch

    from rhosweep.analysis.page import canvas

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
    canvas.legend(figure, [*entries, (Patch(color=canvas.GREY, alpha=0.15), _LEVEL)])
    return figure


def most_discussed(mentions: pd.DataFrame) -> "Figure":
    from rhosweep.analysis.page import canvas

    top = mentions["aspect"].value_counts().index[:_MOST_ASPECTS][::-1]
    counts = pd.crosstab(mentions["aspect"], sentiments(mentions["positivity"]))
    counts = counts.reindex(index=top, columns=SENTIMENTS, fill_value=0)
    figure, (panel,) = canvas.panels([""], 1, 0.16 * len(top) + 0.2, "Mentions")
    left, bottom, width, height = panel.get_position().bounds
    panel.set_position((left + 0.1, bottom, width - 0.1, height))
    names = (f"positivity below {_LOW:g}", _LEVEL, f"above {_HIGH:g}")
    starts = counts.cumsum(axis="columns") - counts
    bars = [
        panel.barh(range(len(top)), counts[name], left=starts[name], color=colour)
        for name, colour in zip(SENTIMENTS, (canvas.GREY, canvas.ORANGE, canvas.BLUE), strict=True)
    ]
    panel.set_yticks(range(len(top)), [canvas.shortened(aspect, 18) for aspect in top])
    canvas.legend(figure, [(bar[0], name) for bar, name in zip(bars, names, strict=True)])
    return figure
