"""Figures of MOA's own streams, for the commands in reference/streams/variants.jsonl.

`python -m tests.data_gen.moa_figures moa.jar` records them anew, and prints for each stream the
largest difference from ours over all its cells.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.data_gen.building import rows_of

REFERENCE = Path(__file__).parents[1] / "reference" / "streams"
VARIANTS = REFERENCE / "variants.jsonl"


def variants():
    return [json.loads(line) for line in VARIANTS.read_text().splitlines()]


def figures(rows):
    """The sums weigh each row by its place, so that they also hold the order."""
    return {
        "class_counts": np.bincount(rows[:, -1].astype(int)).tolist(),
        "weighted_sums": [float(f"{total:.13g}") for total in np.linspace(1, 2, len(rows)) @ rows],
        "last_row": [float(f"{cell:.13g}") for cell in rows[-1]],
    }


def moa_rows(jar, variant):
    with tempfile.TemporaryDirectory() as folder:
        task = f"WriteStreamToARFFFile -s ({variant['moa']}) -f out.arff -m {variant['instances']}"
        command = ["java", "-cp", Path(jar).resolve(), "moa.DoTask", task]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        with Path(folder, "out.arff").open() as file:
            header = iter(file.readline, "@data\n")
            kinds = [line.split(maxsplit=2)[2] for line in header if line.startswith("@attribute")]
            cells = pd.read_csv(file, header=None, dtype=str)
    columns = [
        pd.Index(kind.strip("{}\n").split(",")).get_indexer(cells[column])
        if kind.startswith("{")
        else cells[column].astype(float)
        for column, kind in enumerate(kinds)
    ]
    return np.column_stack(columns).astype(float)


if __name__ == "__main__":
    recorded = []
    for variant in variants():
        theirs = moa_rows(sys.argv[1], variant)
        ours = rows_of(variant["stream"], variant["instances"], variant["seed"])
        print(f"{np.abs(ours - theirs).max():<8.2g}{variant['stream']}", flush=True)
        recorded.append(json.dumps(variant | figures(theirs)) + "\n")
    VARIANTS.write_text("".join(recorded))
