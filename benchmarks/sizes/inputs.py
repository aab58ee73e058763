"""What the cases work on. Each input is made once, in a process of its own."""

import json
import sys
from pathlib import Path

from benchmarks.process import measure

_CONCEPT = {"kind": "random-tree", "numeric_features": 9, "nominal_features": 3, "levels": 7}
STREAM = {
    "kind": "drift",
    "name": "trees",
    "width": 0.01,
    "concepts": [_CONCEPT | {"model_seed": seed, "max_depth": 6} for seed in (11, 12, 13)],
}


def made(scratch: Path, name: str, size: int) -> Path:
    """The input called `name`, which is its kind and perhaps a suffix."""
    path = scratch / f"{size}-{name}"
    if not path.exists():
        measure("-m", "benchmarks.sizes.inputs", path, name.partition(".")[0], size)
    return path


def _sweep(path: Path, instances: int) -> None:
    stream = json.dumps(STREAM, separators=(", ", " = "))
    learner = '{ kind = "arf", lambda = [2, 5] }'
    path.write_text(f"instances = {instances}\nstreams = [{stream}]\nlearners = [{learner}]\n")


def _results(path: Path, runs: int) -> None:
    from benchmarks.report import fill

    fill(path, streams=3, seeds=runs // 30, instances=1_000_000)


def _timings(path: Path, rows: int) -> None:
    import numpy as np
    import pandas as pd

    axes = {"seed": range(rows // 30), "stream": list("abc"), "lambda": range(1, 11)}
    table = pd.MultiIndex.from_product(list(axes.values()), names=list(axes)).to_frame()
    noise = np.random.default_rng(3).normal(0, 0.1, (2, len(table)))
    accuracy, seconds = 90 - 5 / table["lambda"] + noise[0], 1 + table["lambda"] + noise[1]
    table.assign(accuracy=accuracy, seconds=seconds).to_csv(path, index=False)


def _rows(path: Path, rows: int) -> None:
    import pandas as pd

    import rhosweep

    if path.suffix not in (".jsonl", ".xlsx"):
        rhosweep.generate(STREAM, path, instances=rows)
        return
    table = pd.read_parquet(made(path.parent, "rows.parquet", rows))
    if path.suffix == ".xlsx":
        table.to_excel(path, index=False)
    else:
        table.to_json(path, orient="records", lines=True)


def _reviews(path: Path, count: int) -> None:
    from benchmarks.context import write

    write(str(path), str(count), path.suffixes[0][1:])  # The first suffix is the seed.


if __name__ == "__main__":
    makers = (_sweep, _results, _timings, _rows, _reviews)
    path, kind, size = sys.argv[1:]
    {maker.__name__: maker for maker in makers}[f"_{kind}"](Path(path), int(size))
