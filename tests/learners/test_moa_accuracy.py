"""The forest against MOA 24.07's, as the mean accuracy over λ = 1, 3, 6 and 10."""

import csv
from pathlib import Path
from statistics import mean

import numpy as np
import pytest

from rhosweep.data_gen.registry import parse_stream
from rhosweep.learners.forest.settings import ForestSettings

TOLERANCES = {"LED": 0.3, "SEA": 0.3, "AGR": 1.5, "RTG": 0.7, "RBF": 0.5, "HYPER": 0.3}


def gap_to_moa(name, stream):
    with (Path(__file__).parents[1] / "reference/moa-accuracy.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["stream"] == name]
    chunks, gaps = list(stream.chunks()), []
    for row in rows:
        learner = ForestSettings(lambda_value=float(row["lambda"])).build(stream.schema, seed=1)
        right = np.concatenate([learner.test_then_train(c) == c.labels for c in chunks])
        gaps.append(100 * right.mean() - float(row["accuracy"]))
    return abs(mean(gaps))


@pytest.mark.parametrize("name", TOLERANCES)
def test_published_stream(name):
    stream = parse_stream(name, Path())[1].open(1, 1_000_000)
    assert gap_to_moa(name, stream) <= TOLERANCES[name]


def test_electricity(real_data):
    path = real_data / "electricity/elecNormNew.arff.gz"
    assert gap_to_moa("Electricity", parse_stream(str(path), Path())[1].open(1, None)) <= 0.7
