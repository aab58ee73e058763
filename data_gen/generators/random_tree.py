"""The random tree generator."""

from functools import partial

import numpy as np
from numba import from_dtype, types
from numpy.typing import NDArray

from rhosweep.compiled.jit import entry_point
from rhosweep.data_gen.generators.base import Features, Fill, Labels
from rhosweep.data_gen.generators.java_random import (
    INTEGERS,
    MATRIX,
    STATE,
    JavaRandom,
    State,
    below,
    seeded,
    uniform,
)
from rhosweep.data_gen.generators.settings import RandomTreeSettings

# The root is node 0, and the children of a node are consecutive.
_NODE = np.dtype([("column", "i4"), ("first_child", "i4"), ("threshold", "f8"), ("label", "i8")])
_LEAF = -1


def start(settings: RandomTreeSettings, seed: int) -> Fill:
    tree = _grow_tree(settings)
    return partial(
        _fill_random_tree(), seeded(seed), tree, settings.nominal_features, settings.levels
    )


def _grow_tree(settings: RandomTreeSettings) -> NDArray[np.void]:
    random = JavaRandom(settings.model_seed)
    blank = (_LEAF, 0, 0.0, 0)
    nodes = [blank]

    def grow(
        node: int, depth: int, used: list[int], ranges: dict[int, tuple[float, float]]
    ) -> None:
        """`used` has the nominal columns tested above, `ranges` what is left of numeric ones."""
        unused = settings.nominal_features - len(used)
        choices = unused + settings.numeric_features
        if (
            depth >= settings.max_depth
            or not choices
            or (
                depth >= settings.first_leaf_depth
                and 1 - random.uniform() <= settings.leaf_fraction
            )
        ):
            nodes[node] = (_LEAF, 0, 0.0, random.below(settings.classes))
            return
        column = random.below(choices)
        for skipped in sorted(used):
            column += skipped <= column
        if column < settings.nominal_features:
            threshold = 0.0
            branches = [([*used, column], ranges)] * settings.levels
        else:
            low, high = ranges.get(column, (0.0, 1.0))
            threshold = (high - low) * random.uniform() + low
            halves = (low, threshold), (threshold, high)
            branches = [(used, {**ranges, column: half}) for half in halves]
        first_child = len(nodes)
        nodes[node] = (column, first_child, threshold, 0)
        nodes.extend([blank] * len(branches))
        for child, branch in enumerate(branches, first_child):
            grow(child, depth + 1, *branch)

    grow(0, 0, [], {})
    return np.array(nodes, _NODE)


@entry_point(STATE, from_dtype(_NODE)[::1], types.int64, types.int64, MATRIX, INTEGERS)
def _fill_random_tree(
    random: State,
    tree: NDArray[np.void],
    nominals: int,
    levels: int,
    features: Features,
    labels: Labels,
) -> None:
    for row in range(len(labels)):
        x = features[row]
        for column in range(nominals):
            x[column] = below(random, levels)
        for column in range(nominals, len(x)):
            x[column] = uniform(random)
        node = tree[0]
        while node["column"] != _LEAF:
            value = x[node["column"]]
            branch = int(value) if node["column"] < nominals else int(value >= node["threshold"])
            node = tree[node["first_child"] + branch]
        labels[row] = node["label"]
