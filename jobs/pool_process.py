"""The main module of a process in a `Pool`."""

import atexit
import contextlib
import faulthandler
import os
import sys
import threading
import time
from multiprocessing.connection import Connection

from rhosweep.jobs.pool import Finished


def serve(pipe: Connection) -> None:
    """Run jobs until the parent closes the pipe, which also stops a job at its next message."""
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            job = pipe.recv()
            try:
                with contextlib.closing(job()) as messages:
                    for message in messages:
                        pipe.send(message)
            except OSError as error:
                pipe.send(Finished(error))
            else:
                pipe.send(Finished())


def _exit_with_parent(lifeline: int, stop_seconds: float) -> None:
    """End a job that sends nothing in time. The read returns once the parent is done or dead."""
    os.read(lifeline, 1)
    time.sleep(stop_seconds)
    os._exit(1)


def _exit_at_once() -> None:
    """Unloading numba would keep the parent waiting."""
    sys.stdout.flush()
    os._exit(0)


def main() -> None:
    faulthandler.enable()
    watch = (os.dup(0), float(sys.argv[2]))
    threading.Thread(target=_exit_with_parent, args=watch, daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What a learner prints stays out of the tables on standard output.
    # The first handler runs last, after those that remove temporary folders or flush logs.
    atexit.register(_exit_at_once)
    try:
        serve(Connection(int(sys.argv[1])))
    except BaseException:
        atexit.unregister(_exit_at_once)
        raise


if __name__ == "__main__":
    main()
