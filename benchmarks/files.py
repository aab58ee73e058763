"""Convert and sweep a large file of ratings: `python -m benchmarks.files [--rows N]`.

The file is made up, with a user id for every 14 rows, and is not in time order. Each step runs in
a process of its own, whose time and peak memory are measured, imports included.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.process import RHOSWEEP, Cost, measure

LIMIT_SECONDS = 120
LIMIT_BYTES = 2e9
ROWS_PER_USER = 14
ROWS_PER_ITEM = 70
BLOCK_ROWS = 500_000

WRITE = "import sys; from benchmarks.files import write; write(sys.argv[1], int(sys.argv[2]))"
READ_WHOLE = "import sys, pandas; pandas.read_csv(sys.argv[1], dtype={'item': str})"


def write(path: str, rows: int) -> None:
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv

    random = np.random.default_rng(0)
    users = pa.array(f"A{n * 2654435761 % 16**13:013X}" for n in range(rows // ROWS_PER_USER + 1))
    items = pa.array(f"{n * 7919:010d}" for n in range(rows // ROWS_PER_ITEM + 1))
    quality = random.normal(4, 0.7, len(items))
    # Every user occurs, at random places.
    user_of_row = random.permutation(rows) % len(users)
    with Path(path).open("wb") as file:
        file.write(b"user,item,time,rating\n")
        for start in range(0, rows, BLOCK_ROWS):
            user = user_of_row[start : start + BLOCK_ROWS]
            item = (len(items) * random.random(len(user)) ** 3).astype(int)
            seconds = random.integers(900_000_000, 1_400_000_000, len(user))
            rating = random.normal(quality[item], 0.8).round().clip(1, 5).astype(int)
            block = pa.table([users.take(user), items.take(item), seconds, rating], list("uitr"))
            options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
            pyarrow.csv.write_csv(block, file, options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=lambda text: int(float(text)), default=14_000_000)
    parser.add_argument("--trees", type=int, default=10)
    parser.add_argument("--no-sweep", action="store_true", help="only convert")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "ratings.csv"), Path(folder, "sweep")
        measure("-c", WRITE, path, given.rows)
        users, size = given.rows // ROWS_PER_USER + 1, path.stat().st_size / 1e6
        print(f"{given.rows:,} rows, {users:,} users, {size:,.0f} MB")
        plan = [*RHOSWEEP, "plan", "paper", "--streams", path, "--no-pilot"]
        conversions = {"convert": plan, "convert, in time order": [*plan, "--order-by", "time"]}
        steps = {"pandas.read_csv, for scale": ["-c", READ_WHOLE, path], **conversions}
        if not given.no_sweep:
            run = [*RHOSWEEP, "run", "paper", "--streams", path, "--order-by", "time"]
            run += ["--lambdas", "1,3", "--seeds", 1, "--trees", given.trees, "--workers", 1]
            steps["convert and sweep λ = 1, 3"] = [*run, "--out", out]
            steps["the same command again"] = [*run, "--out", out]
        print(f"{'':<28}{'seconds':>9}{'CPU s':>9}{'× pandas':>10}{'peak GB':>9}")
        costs: dict[str, Cost] = {}
        for name, arguments in steps.items():
            cost = costs[name] = measure(*arguments)
            ratio = cost.seconds / next(iter(costs.values())).seconds
            times = f"{cost.seconds:>9.1f}{cost.cpu_seconds:>9.1f}{ratio:>10.1f}"
            print(f"{name:<28}{times}{cost.peak_bytes / 1e9:>9.2f}", flush=True)
        for cached in out.glob("cache/*.h5"):
            print(f"The cache takes {cached.stat().st_size / 1e6:,.0f} MB.")
    for name in conversions:
        if costs[name].seconds > LIMIT_SECONDS or costs[name].peak_bytes > LIMIT_BYTES:
            sys.exit(f"{name}: over {LIMIT_SECONDS} s or {LIMIT_BYTES / 1e9:g} GB")


if __name__ == "__main__":
    main()
