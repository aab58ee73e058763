"""Short ways to a stream and its rows, and a user's own generator."""

from pathlib import Path

import numpy as np

from rhosweep.data_gen.generators.base import GeneratorSettings
from rhosweep.data_gen.registry import parse_stream
from rhosweep.data_gen.schema import Feature, Schema

TAGGED = f"{__name__}:TaggedSettings"


class TaggedSettings(GeneratorSettings):
    """Every row shows its concept's tag, and how many rows that concept gave before."""

    tag: int = 0

    def stream_schema(self):
        return Schema((Feature("tag"), Feature("count"), Feature("draw")), ("no", "yes"))

    def start(self, seed):
        random = np.random.default_rng(seed)
        given = 0

        def fill(features, labels):
            nonlocal given
            features[:, 0] = self.tag
            features[:, 1] = given + np.arange(len(labels))
            features[:, 2] = random.random(len(labels))
            labels[:] = features[:, 2] > 0.5
            given += len(labels)

        return fill


def settings_of(entry):
    return parse_stream(entry, Path())[1]


def stream_of(entry, instances, seed=1):
    return settings_of(entry).open(seed, instances)


def rows_of(entry, instances, seed=1):
    """The whole stream, with the label as its last column."""
    return np.column_stack(stream_of(entry, instances, seed).read(instances))


def tagged_drift(concepts, **parameters):
    tagged = [{"kind": TAGGED, "tag": tag} for tag in range(concepts)]
    return {"kind": "drift", "concepts": tagged, **parameters}
