"""Signals that ask a batch job to save its work and end."""

import signal
import threading
from typing import Any, Self

from rhosweep.jobs.pool import STOP_SIGNALS


class StopSignals:
    """Notes the first one in `received`, for a loop to act on when it is ready."""

    def __init__(self) -> None:
        self.received: signal.Signals | None = None
        self._earlier: dict[signal.Signals, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._earlier = {one: signal.signal(one, self._note) for one in STOP_SIGNALS}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._earlier.items():
            signal.signal(number, handler or signal.SIG_DFL)

    def _note(self, number: int, _frame: object) -> None:
        self.received = self.received or signal.Signals(number)
