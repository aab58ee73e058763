"""Building any kind of learner, and running it on arrays."""

import shutil

import numpy as np

from rhosweep.data_gen.schema import Feature, Schema
from rhosweep.data_gen.stream import Chunk
from rhosweep.errors import InputError
from rhosweep.learners.peers.jvm import jvm_library, moa_jar
from rhosweep.learners.registry import parse_learner
from tests.requirements import require

MOA = {"kind": "moa-arf", "warm_up_seconds": 0}


def require_moa():
    try:
        moa_jar(), jvm_library()
    except InputError as error:
        require(False, str(error))
    require(shutil.which("javac"), "moa-arf needs a JDK, not only a Java runtime")


def schema_of(levels, classes=2):
    """`levels` has None for each numeric feature."""
    features = [
        Feature(f"f{place}", count and tuple(f"v{code}" for code in range(count)))
        for place, count in enumerate(levels)
    ]
    return Schema(tuple(features), tuple(f"c{index}" for index in range(classes)))


def built(table, schema, seed=1):
    return parse_learner(table).build(schema, seed)


def predictions(learner, features, labels, step=1000):
    parts = [slice(start, start + step) for start in range(0, len(labels), step)]
    chunks = (Chunk(features[part].copy(), labels[part].copy()) for part in parts)
    return np.concatenate([learner.test_then_train(learner.stage(chunk)) for chunk in chunks])
