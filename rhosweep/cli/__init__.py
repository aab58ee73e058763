"""The command line. A command parses, calls one function of `rhosweep.api` and prints."""

import atexit
import gc
import io
import sys

from rhosweep.errors import InputError


def main() -> None:
    """Exit with 0 when done, 1 if a run failed or could not be saved, and 2 on bad input."""
    # Imports make a million lasting objects. Sifting them again and again is a fifth of a report.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from rhosweep.cli.commands import app

    # A batch job's locale may have no λ, and its log has both outputs in one.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        app(prog_name="rhosweep")
    except (InputError, OSError) as error:
        print(f"rhosweep: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except MemoryError:
        print("rhosweep: out of memory: allow it more, or give it less data", file=sys.stderr)
        sys.exit(1)
