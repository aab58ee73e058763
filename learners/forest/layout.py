"""Where everything of a forest lies in memory. No other file computes an offset.

A tree owns two buffers: its nodes, and one record per node with that node's statistics.

    record         header | counts | constants | numeric groups | nominal observers | their tallies
                   | their dense tables
    numeric group  header | the Gaussians of each class

A *row* is one float32 per class, as are the counts and constants. A *group* is four features, one
to a lane. Zero is the empty state of all statistics. Nodes and tables name
records by offset, since buffers move as they grow.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rhosweep.compiled.jit import inlined
from rhosweep.compiled.lanes import lane_numbers
from rhosweep.compiled.memory import (
    address_of,
    doubles_at,
    floats_at,
    ints_at,
    longs_at,
    record_viewer,
)

View = Any
"""A record seen in place through one of the `…_at` functions below."""
Address = int

VERSION = 1
"""Raised with any change here, since saved forests hold these bytes."""

GROUP, WIDE = 4, 8
one_lane, group_lanes, wide_lanes = (lane_numbers(width) for width in (1, GROUP, WIDE))
VECTOR_BYTES = 4 * WIDE
"""Spare bytes at the end of a buffer, because a vector load may read past the last class."""


def _struct(**fields: Any) -> np.dtype[Any]:
    return np.dtype(list(fields.items()))


def filled_struct(struct: Any, values: Mapping[str, Any]) -> NDArray[np.void]:
    """One record with those of `values` that it has fields for."""
    return np.array([tuple(values.get(field, 0) for field in struct.names)], struct)


# How a column's values are kept: a positive number is a count of levels, for dense tables.
NUMERIC, HASHED = 0, -1
MOST_DENSE_LEVELS = 32
MISSING = -1
"""An admitted instance holds float64 numbers and int64 codes. These bits are neither."""

ADAPTIVE, NAIVE_BAYES, MAJORITY = range(3)

RULES = _struct(
    features="i8",
    classes="i8",
    columns="i8",  # int32 per feature: NUMERIC, HASHED or its levels
    scales="i8",  # two float64 per feature: a power of two (0 until set), and its support
    subspace="i8",
    grace_period="f8",
    split_log="f8",  # ln(1 / δ)
    tie_threshold="f8",
    min_branch_share="f8",
    thresholds="i8",
    binary_splits="i8",
    detours="i8",
    leaf_prediction="i8",
    max_depth="i8",
    tree_bytes="i8",
    weighted_vote="i8",
    vote_unit="f8",
    drift_detection="i8",
    background_trees="i8",
    drift_delta="f8",
    warning_delta="f8",
    poisson_bounds="i8",
    poisson_guide="i8",
    poisson_lowest="i8",
)

CHUNK = _struct(
    count="i8",
    position="i8",  # of the first instance in the stream
    learning="i8",
    instances="i8",  # the caller's float64 features, admitted in place
    envelopes="i8",  # per batch, two instances that bound all of its own
    gaps="i8",  # int32 per instance: whether a value is missing
    labels="i8",
    weights="i8",
    events="i8",
    events_per_member="i8",
    capacity="i8",  # the instances that a class's line of votes has room for
)
BATCH = 256
BALLOT_STRIDE = BATCH + 2 * WIDE
"""Not a power of two, or all classes would compete for one set of the cache."""

TABLE = _struct(rows="i4", slots="i4", used="i4")
"""Rows looked up by key. A hashed table's int64 keys follow its rows."""
DENSE = -1
"""`used` of a table whose keys are its slot numbers."""

FREE_LISTS = 61
TREE = _struct(
    rules="i8",
    workspace="i8",
    classes="i8",
    nodes="i8",
    node_count="i8",
    node_capacity="i8",  # in bytes
    records="i8",
    record_end="i8",
    record_capacity="i8",
    largest_leaf="i8",
    random="u8",
    attempts="i8",
    work="i8",
    edges=TABLE,  # (node, level) → child, for splits on hashed columns
    overfull="i1",
    exhausted="i1",  # no leaf's observers fit in the limit
    out_of_memory="i2",
    free=("i4", FREE_LISTS + 1),
)

LEAF, UNSEEN_BRANCH, THRESHOLD_SPLIT, DENSE_SPLIT, BINARY_SPLIT, HASHED_SPLIT = range(6)
NODE = _struct(
    threshold="f8",
    child="i4",
    record="i4",
    feature="i4",
    detour="u2",  # the child that takes missing values, counted from 1, or 0 if they stop here
    code_mask="u1",
    kind="u1",
)
MOST_DETOUR = 2**16 - 1

READY, GROWING_TABLES, LACKING_ORIGINS, FRESH, INACTIVE = range(5)
"""A leaf has observers in the states before FRESH."""
RECORD = _struct(
    size="i4",
    state="i4",
    numerics="i4",
    nominals="i4",
    depth="i4",
    majority="i4",
    majority_lead="f4",  # weight that the majority got right, less that of naive Bayes
    gained="f4",  # weight since the last attempt to split
)

UNKNOWN = 0
"""A class's *constant* is the part of its score that is the same for all instances, or this."""

NUMERIC_GROUP = _struct(origins=("f8", GROUP), features=("i4", GROUP))
"""Values are measured from an origin, the first one seen, so float32 copes with 1e12 ± 1."""
MEAN, SHARPNESS, WEIGHT, VARIANCE, LOWEST, HIGHEST = range(0, 6 * 4 * GROUP, 4 * GROUP)
"""Offsets in a class's Gaussians. SHARPNESS is 1 / (2πσ²). VARIANCE divides by the weight."""
GAUSSIAN_BYTES = HIGHEST + 4 * GROUP

NOMINAL_OBSERVER = _struct(feature="i4", table=TABLE)
TOTAL, LEVELS, TALLY_BYTES = range(0, 3 * 4 * GROUP, 4 * GROUP)
"""Offsets in a class's tally of a nominal group. LEVELS is the highest code seen, plus one."""

CLOCK = 32
BUCKET_SLOTS = 8
DETECTOR = _struct(
    errors="i8",  # since it began
    dropped_errors="i8",
    width="i8",
    rows="i8",
    held=("i4", 32),
    ends=("i4", 32 * BUCKET_SLOTS),
)

MEMBER = _struct(
    seed="u8",
    foreground="i8",  # which of the two trees votes
    has_background="i8",
    seen="f8",
    correct="f8",
    event_count="i8",
    waiting="i8",
    recent_errors="i8",  # a bit for each input that is waiting for the detectors, oldest lowest
    trees=(TREE, 2),
    warning=DETECTOR,
    drift=DETECTOR,
)

LESSON = _struct(
    instances="i8",
    gaps="i8",
    labels="i8",
    voting="i8",
    ballots="i8",  # per class a line of BALLOT_STRIDE: log₂ scores if `by_bayes`, else counts
    weights=("f4", BATCH),
    reached=("i4", BATCH),
    by_bayes=("i4", BATCH + WIDE),
    right_before=("i4", BATCH),
    wrong_after=("i4", BATCH),
)
"""A batch as one tree gets it, and what the tree made of each instance."""

WORKSPACE = _struct(
    votes="i8",  # a line of int32 per class
    scores="i8",  # a row
    evidence="i8",  # a row
    zeros="i8",  # a row
    values="i8",  # float32 per numeric feature of the leaf at hand
    level_rows="i8",  # an address per nominal feature of the leaf at hand
    shown="i8",  # float32 per nominal feature of the leaf at hand
    subspace="i8",  # int32 per feature
    below="i8",  # for the split search: per class, float32 for a group at each threshold
    strengths=("f4", BATCH + WIDE),
    pending=("i4", BATCH),
    pending_nodes=("i4", BATCH),
    pending_instances=("i8", BATCH),
    lesson=LESSON,
    background_lesson=LESSON,
)
"""What one thread needs for itself."""

rules_at = record_viewer(RULES)
chunk_at = record_viewer(CHUNK)
tree_at = record_viewer(TREE)
record_at = record_viewer(RECORD)
detector_at = record_viewer(DETECTOR)
member_at = record_viewer(MEMBER)
workspace_at = record_viewer(WORKSPACE)
_node_at = record_viewer(NODE)
_group_at = record_viewer(NUMERIC_GROUP)
_nominal_at = record_viewer(NOMINAL_OBSERVER)


def _array_field(struct: Any, field: str, viewer: Callable[[int], Any]) -> Callable[[View], Any]:
    """A function that points to an array in a record."""
    offset = int(struct.fields[field][1])
    return inlined(lambda record: viewer(address_of(record) + offset))


origins_of = _array_field(NUMERIC_GROUP, "origins", doubles_at)
features_of = _array_field(NUMERIC_GROUP, "features", ints_at)
free_lists_of = _array_field(TREE, "free", ints_at)
held_of = _array_field(DETECTOR, "held", ints_at)
ends_of = _array_field(DETECTOR, "ends", ints_at)
weights_of = _array_field(LESSON, "weights", floats_at)
reached_of = _array_field(LESSON, "reached", ints_at)
by_bayes_of = _array_field(LESSON, "by_bayes", ints_at)
right_before_of = _array_field(LESSON, "right_before", ints_at)
wrong_after_of = _array_field(LESSON, "wrong_after", ints_at)
strengths_of = _array_field(WORKSPACE, "strengths", floats_at)
pending_of = _array_field(WORKSPACE, "pending", ints_at)
pending_nodes_of = _array_field(WORKSPACE, "pending_nodes", ints_at)
pending_instances_of = _array_field(WORKSPACE, "pending_instances", longs_at)
_first_tree_of = _array_field(MEMBER, "trees", tree_at)

NODE_BYTES, MEMBER_BYTES, DETECTOR_BYTES = NODE.itemsize, MEMBER.itemsize, DETECTOR.itemsize
RECORD_BYTES, GROUP_BYTES = RECORD.itemsize, NUMERIC_GROUP.itemsize
NOMINAL_BYTES, TREE_BYTES = NOMINAL_OBSERVER.itemsize, TREE.itemsize


@inlined
def tree_of(member: View, which: int) -> View:
    return tree_at(address_of(_first_tree_of(member)) + which * TREE_BYTES)


@inlined
def node_of(tree: View, index: int) -> View:
    return _node_at(tree.nodes + index * NODE_BYTES)


@inlined
def record_of(tree: View, index: int) -> View:
    """Valid until the tree next reserves memory."""
    return record_at(tree.records + node_of(tree, index).record)


@inlined
def has_observers(record: View) -> bool:
    return record.state < FRESH


@inlined
def counts_of(record: View) -> Address:
    return address_of(record) + RECORD_BYTES


@inlined
def constants_of(record: View, classes: int) -> Address:
    return counts_of(record) + 4 * classes


@inlined
def bare_size(classes: int) -> int:
    """The bytes of a record without observers."""
    return RECORD_BYTES + 4 * classes


@inlined
def groups_for(features: int) -> int:
    return (features + GROUP - 1) >> 2


@inlined
def _group_offset(classes: int, index: int) -> int:
    return RECORD_BYTES + 8 * classes + index * (GROUP_BYTES + classes * GAUSSIAN_BYTES)


@inlined
def record_size(classes: int, groups: int, nominals: int) -> int:
    """The bytes of a record with observers, up to its dense tables."""
    tallies = classes * groups_for(nominals) * TALLY_BYTES
    return _group_offset(classes, groups) + nominals * NOMINAL_BYTES + tallies


@inlined
def numeric_group(record: View, classes: int, index: int) -> View:
    return _group_at(address_of(record) + _group_offset(classes, index))


@inlined
def nominal_observer(record: View, classes: int, groups: int, index: int) -> View:
    return _nominal_at(address_of(record) + _group_offset(classes, groups) + index * NOMINAL_BYTES)


@inlined
def tally_of(
    record: View, classes: int, groups: int, nominals: int, label: int, index: int
) -> Address:
    first = address_of(nominal_observer(record, classes, groups, nominals))
    return first + (label * groups_for(nominals) + index) * TALLY_BYTES


@inlined
def gaussians_of(group: View, label: int) -> Address:
    return address_of(group) + GROUP_BYTES + label * GAUSSIAN_BYTES


@inlined
def table_row(tree: View, table: View, columns: int, slot: int) -> Address:
    return tree.records + table.rows + 4 * columns * slot


@inlined
def cell(row: Address, label: int) -> Any:
    """`cell(row, label)[0]` is that class's value."""
    return floats_at(row + 4 * label)


@inlined
def code_of(instance: Address, feature: int) -> int:
    """A nominal value, or MISSING for a feature of either kind."""
    return longs_at(instance)[feature]


@inlined
def number_of(instance: Address, feature: int) -> float:
    return doubles_at(instance)[feature]
