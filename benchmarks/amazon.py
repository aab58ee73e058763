"""The amazon study at the size of the paper's Books data: `python -m benchmarks.amazon`.

The ratings are made up, with 7.2 million users and up to 1.8 million items against the paper's 5.4
and 1.7 million. Each step runs in a process of its own.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.files import READ_WHOLE
from benchmarks.process import RHOSWEEP, measure

BOOKS_ROWS = 14_356_213
WRITE = (
    "import sys; from benchmarks import files; files.ROWS_PER_USER, files.ROWS_PER_ITEM = 2, 8;"
    "files.write(sys.argv[1], int(sys.argv[2]))"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=lambda text: int(float(text)), default=BOOKS_ROWS)
    parser.add_argument("--sweep", action="store_true", help="also run λ=3 and 6 with one seed")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ratings.csv")
        measure("-c", WRITE, path, given.rows)
        study = ["amazon", "--streams", path]
        steps = {
            "pandas.read_csv, for scale": ["-c", READ_WHOLE, path],
            "sort and compute features": [*RHOSWEEP, "plan", *study, "--no-pilot"],
        }
        if given.sweep:
            options = ["--seeds", 1, "--workers", 1, "--out", Path(folder, "sweep")]
            steps["the same, and sweep"] = [*RHOSWEEP, "run", *study, *options]
        for name, arguments in steps.items():
            seconds, cpu_seconds, peak = measure(*arguments)
            print(
                f"{name:<28}{seconds:7.1f} s{cpu_seconds:7.1f} CPU s{peak / 1e9:6.2f} GB",
                flush=True,
            )


if __name__ == "__main__":
    main()
