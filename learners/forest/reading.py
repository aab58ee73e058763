"""An instance as one leaf sees it, gathered into the workspace once for scoring and learning."""

from typing import NamedTuple

from rhosweep.compiled.jit import inlined
from rhosweep.compiled.lane_math import Floats
from rhosweep.compiled.lanes import gather_offsets, load_floats, store
from rhosweep.compiled.memory import address_of, floats_at, longs_at
from rhosweep.learners.forest.layout import (
    GROUP,
    MISSING,
    Address,
    View,
    code_of,
    features_of,
    group_lanes,
    groups_for,
    nominal_observer,
    numeric_group,
    origins_of,
    table_row,
    workspace_at,
)
from rhosweep.learners.forest.tables import ABSENT, find_slot


class Reading(NamedTuple):
    """A leaf and its shape. Unlike fields in memory, these stay in registers across stores."""

    leaf: Address
    workspace: Address
    classes: int
    groups: int
    nominals: int


@inlined
def reading_of(leaf: View, workspace: View, classes: int) -> Reading:
    groups, nominals = groups_for(leaf.numerics), leaf.nominals
    return Reading(address_of(leaf), address_of(workspace), classes, groups, nominals)


@inlined
def read(tree: View, reading: Reading, instance: Address) -> None:
    leaf, _, classes, groups, nominals = reading
    workspace = workspace_at(reading.workspace)
    for index in range(groups):
        group = numeric_group(leaf, classes, index)
        features, origins = address_of(features_of(group)), address_of(origins_of(group))
        values = gather_offsets(instance, features, origins, group_lanes())
        store(workspace.values + 4 * GROUP * index, values)
    if nominals == 0:
        return
    rows, shown, zeros = longs_at(workspace.level_rows), floats_at(workspace.shown), workspace.zeros
    for spare in range(GROUP - 1):
        rows[nominals + spare], shown[nominals + spare] = zeros, 0
    for index in range(nominals):
        observer = nominal_observer(leaf, classes, groups, index)
        level = code_of(instance, observer.feature)
        slot = ABSENT if level == MISSING else find_slot(tree, observer.table, classes, level)
        rows[index] = zeros if slot == ABSENT else table_row(tree, observer.table, classes, slot)
        shown[index] = level + 1


@inlined
def values_of(reading: Reading, group: int) -> Floats:
    """Four numeric values, less their origins. NaN is a missing value, or a lane not in use."""
    return load_floats(workspace_at(reading.workspace).values + 4 * GROUP * group, group_lanes())


@inlined
def levels_shown(reading: Reading, group: int) -> Floats:
    """Four nominal codes, plus one. Zero is a missing value, or a lane not in use."""
    return load_floats(workspace_at(reading.workspace).shown + 4 * GROUP * group, group_lanes())


@inlined
def level_row(reading: Reading, index: int) -> Address:
    """The class counts of a nominal feature's level: zeros if it is new, missing or not in use."""
    return longs_at(workspace_at(reading.workspace).level_rows)[index]
