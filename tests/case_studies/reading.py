from pathlib import Path

import numpy as np
import pandas as pd

from rhosweep.data_gen.registry import parse_stream


def settings_of(kind, path, **options):
    return parse_stream({"kind": kind, "path": path, **options}, Path())[1]


def instances(kind, path, **options):
    """The whole stream, with levels and classes by name."""
    stream = settings_of(kind, path, **options).open(1, None)
    features, labels = stream.read(10**7)
    columns = {
        feature.name: [None if np.isnan(code) else feature.levels[int(code)] for code in values]
        if feature.levels
        else values
        for feature, values in zip(stream.schema.features, features.T, strict=True)
    }
    return pd.DataFrame({**columns, "label": np.array(stream.schema.classes)[labels]})


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)
