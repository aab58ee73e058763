"""Contextual analysis of many reviews: `python -m benchmarks.context [--reviews N]`.

Each step runs in a process of its own, on N/10 and on N reviews, half for training and half new.
The reviews are made up, with Zipf's law in a vocabulary that grows with their number. With
`--like FILE...` they are instead spliced from the sentences of real labelled reviews.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.process import measure

LIMIT_REVIEWS = 100_000
"""For more, the next two grow in step."""
LIMIT_SECONDS = 30
LIMIT_BYTES = 2e9
LIMIT_GROWTH = 12
CALIBRATION_REVIEWS = 2_000
MEDIAN_WORDS = 125

WRITE = "import sys; from benchmarks.context import write; write(*sys.argv[1:])"
VECTORISE = (
    "import sys, pandas; from sklearn.feature_extraction.text import CountVectorizer;"
    "[CountVectorizer().fit_transform(pandas.read_csv(path)['text']) for path in sys.argv[1:]]"
)


def made_up(count: int, seed: int) -> Iterator[tuple[int, str]]:
    import numpy as np
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    random = np.random.default_rng(seed)
    letters = np.random.default_rng(0).choice(list("abcdeefghiiklmnoopqrstuuvw"), (300_000, 7))
    words = np.array([*sorted(ENGLISH_STOP_WORDS), *map("".join, letters)], object)
    stops = len(ENGLISH_STOP_WORDS)
    for _ in range(count):
        label, length = (
            int(random.integers(2)),
            int(random.lognormal(np.log(MEDIAN_WORDS), 0.8)) + 1,
        )
        # Zipf and Mandelbrot's law, with the commonest word in about a third of the reviews.
        ranks = (60 * random.pareto(0.5, length)).clip(0, len(letters) - 9).astype(int)
        ranks += np.where(random.random(length) < 0.1, label - ranks % 2, 0) + seed % 3
        is_stop = (random.random(length) < 0.55) | (ranks >= len(letters) - 10)
        chosen = words[np.where(is_stop, ranks % stops, stops + ranks)]
        chosen[7::8] += ","
        yield label, " ".join(chosen) + "."


def spliced(count: int, seed: int, paths: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    """Each takes its length, domain and class from a real review."""
    import numpy as np
    import pandas as pd

    random, models = np.random.default_rng(seed), []
    for path in paths:
        for label, (_, texts) in enumerate(pd.read_csv(path).groupby("label")["text"]):
            sentences = texts.str.split(r"(?<=[.!?])\s+", regex=True)
            pool = sentences.explode().to_numpy(object)
            models += [(label, pool, length) for length in sentences.str.len()]
    for index in random.integers(len(models), size=count):
        label, pool, length = models[index]
        yield label, " ".join(random.choice(pool, length))


def write(path: str, count: str, seed: str, *like: str) -> None:
    import csv

    rows = spliced(int(count), int(seed), like) if like else made_up(int(count), int(seed))
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("label", "text"), *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=lambda text: int(float(text)), default=LIMIT_REVIEWS)
    parser.add_argument("--like", nargs="+", default=[], help="CSV files of label and text")
    given = parser.parse_args()
    faults, scale = [], max(1, given.reviews / LIMIT_REVIEWS)
    seconds, peak = scale * LIMIT_SECONDS, scale * LIMIT_BYTES
    with tempfile.TemporaryDirectory() as folder:

        def reviews(count: int, seed: int) -> Path:
            measure("-c", WRITE, path := Path(folder, f"{seed}.csv"), count, seed, *given.like)
            return path

        other = reviews(CALIBRATION_REVIEWS, 0)
        small = [reviews(given.reviews // 20, seed) for seed in (1, 2)]
        large = [reviews(given.reviews // 2, seed) for seed in (4, 5)]
        command = ["-m", "rhosweep", "context"]
        calibrated = [*command, "--calibrate", other]
        steps = {
            "CountVectorizer, for scale": ["-c", VECTORISE],
            "indices and words": command,
            "calibrated, windows of 500": [*calibrated, "--window", 500],
            "calibrated, trees and page": [*calibrated, "--out", Path(folder, "page")],
        }
        measure(*command, other, other, "--levels", 2)  # Compiles the kernels.
        size = sum(path.stat().st_size for path in large) / 1e6
        print(f"{given.reviews:,} reviews, {size:,.0f} MB")
        print(f"{'':<28}{'seconds':>9}{'CPU s':>9}{'a tenth':>9}{'growth':>9}{'peak GB':>9}")
        for name, arguments in steps.items():
            tenth, cost = measure(*arguments, *small), measure(*arguments, *large)
            growth = cost.cpu_seconds / tenth.cpu_seconds
            figures = cost.seconds, cost.cpu_seconds, tenth.cpu_seconds, growth
            times = "".join(f"{figure:>9.1f}" for figure in figures)
            print(f"{name:<28}{times}{cost.peak_bytes / 1e9:>9.2f}", flush=True)
            over = cost.seconds > seconds or cost.peak_bytes > peak
            if "context" in arguments and (over or growth > LIMIT_GROWTH):
                faults.append(name)
    if faults:
        limits = f"{seconds:g} s, {peak / 1e9:g} GB or {LIMIT_GROWTH} times the CPU time"
        sys.exit(f"{'; '.join(faults)}: over {limits}")


if __name__ == "__main__":
    main()
