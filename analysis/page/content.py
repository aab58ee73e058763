"""What a page is made of."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rhosweep.analysis.tables.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Plot:
    """A figure that is yet to be drawn, and never is under `--no-figures`."""

    name: str
    """Of its files under `figures/`, without a suffix."""
    caption: str
    draw: Callable[[], "Figure"]


@dataclass(frozen=True)
class Picture:
    """A figure that has been drawn."""

    name: str
    caption: str
    png: bytes
    pdf: bytes

    @property
    def files(self) -> dict[str, bytes]:
        return {f"figures/{self.name}.png": self.png, f"figures/{self.name}.pdf": self.pdf}

    @property
    def data_url(self) -> str:
        return f"data:image/png;base64,{base64.b64encode(self.png).decode()}"


Item = str | Table | Plot | Picture


@dataclass(frozen=True)
class Section:
    title: str
    items: Sequence[Item]
    subject: str = ""
    """The learner or stream that it is about, if the page has several."""
    prefix: str = ""
    """Of the names of its files, likewise."""
    summary: Sequence[str | Table] = ()
    """What the terminal shows of it."""
