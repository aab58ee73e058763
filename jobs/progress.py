"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import time
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

_LOG_SECONDS = 30
_BAR_SECONDS = 0.1
_STARTING = "starting; a first run also compiles"


class ProgressMeter:
    """Counts runs for the reader, and instances for the time left."""

    def __init__(self, runs: int, instances: int, shown: bool, first: str = _STARTING) -> None:
        self._runs, self._instances = runs, instances
        self._console = Console(stderr=True, quiet=not shown, markup=False, highlight=False)
        self._live = shown and (self._console.is_interactive or self._console.is_jupyter)
        self._bar = Progress(
            BarColumn(),
            TextColumn("{task.description}"),
            console=self._console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task(first, total=instances)
        self._interval = _BAR_SECONDS if self._live else _LOG_SECONDS
        self.restart_clock()

    def __enter__(self) -> Self:
        if self._live:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._bar.stop()

    def say(self, message: str) -> None:
        self._console.print(message, soft_wrap=True, emoji=False)

    def restart_clock(self) -> None:
        """Leave the time so far out of the estimate."""
        self._started = time.monotonic()
        self._next_showing = self._started + self._interval / 3

    def update(self, runs: int, instances: int) -> None:
        now = time.monotonic()
        if now < self._next_showing:
            return
        self._next_showing = now + self._interval
        share, elapsed = instances / self._instances, now - self._started
        text = f"{share:.0%}, {runs:,} of {self._runs:,} runs in {clock(elapsed)}"
        if share:
            text += f", about {clock(elapsed * (1 - share) / share)} left"
        if self._live:
            self._bar.update(self._task, completed=instances, description=text, refresh=True)
        else:
            self.say(text)


def clock(seconds: float) -> str:
    return str(timedelta(seconds=round(min(seconds, 1e10))))
