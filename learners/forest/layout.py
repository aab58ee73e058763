"""Where everything of a forest lies in memory. No other file computes an offset.

A tree owns two buffers: its nodes, and one record per node with that node's statistics.

    record    header | class counts | numeric observers | nominal observers | their dense tables
    observer  header | rows

A *row* is one float32 per class, so that naive Bayes scores all classes in one vector. Zero is the
empty state of every row. Nodes and tables name records by offset, since buffers move as they grow.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rhosweep.compiled.jit import inlined
from rhosweep.compiled.lanes import lane_numbers
from rhosweep.compiled.memory import address_of, doubles_at, floats_at, longs_at, record_viewer

View = Any
"""A record seen in place through one of the `…_at` functions below."""
Address = int

VERSION = 1
"""Raised with any change here, since saved forests hold these bytes."""

WIDEST = 16
sixteen_lanes = lane_numbers(WIDEST)
eight_lanes = lane_numbers(8)
four_lanes = lane_numbers(4)
VECTOR_BYTES = 4 * WIDEST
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
    scales="i8",  # float64 per feature: a power of two, or 0 until a value is seen
    subspace="i8",
    grace_period="f8",
    split_log="f8",  # ln(1 / δ)
    tie_threshold="f8",
    min_branch_share="f8",
    thresholds="i8",
    binary_splits="i8",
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
    labels="i8",
    weights="i8",
    events="i8",
    events_per_member="i8",
)
BATCH = 256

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
    updates="i8",
    attempts="i8",
    work="i8",
    edges=TABLE,  # (node, level) → child, for splits on hashed columns
    overfull="i1",
    exhausted="i1",  # no leaf's observers fit in the limit
    out_of_memory="i2",
    free=("i4", FREE_LISTS + 1),
)

LEAF, UNSEEN_BRANCH, THRESHOLD_SPLIT, DENSE_SPLIT, BINARY_SPLIT, HASHED_SPLIT = range(6)
NODE = _struct(threshold="f8", child="i4", record="i4", feature="i4", code_mask="u2", kind="u2")

READY, GROWING_TABLES, FRESH, INACTIVE = range(4)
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

NUMERIC_OBSERVER = _struct(origin="f8", feature="i4")
"""Its rows measure from `origin`, the first value seen, so float32 copes with 1e12 ± 1."""
MEAN, SHARPNESS, WEIGHT, VARIANCE, LOWEST, HIGHEST = range(6)
"""SHARPNESS is 1 / (2πσ²), or −1 where σ is 0. VARIANCE divides by the weight."""
NUMERIC_ROWS = 6

NOMINAL_OBSERVER = _struct(feature="i4", table=TABLE)
RECIPROCAL, TOTAL, LEVELS = range(3)
"""RECIPROCAL is 1 / (TOTAL + LEVELS), the denominator of Laplace's rule."""
NOMINAL_ROWS = 3

CLOCK = 32
BUCKET_SLOTS = 8
DETECTOR = _struct(
    errors="i8",  # since it began
    dropped_errors="i8",
    width="i8",
    waiting="i8",
    rows="i8",
    queue=("i4", BUCKET_SLOTS + CLOCK),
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
    trees=(TREE, 2),
    warning=DETECTOR,
    drift=DETECTOR,
)

WORKSPACE = _struct(
    votes="i8",
    scores="i8",  # two rows, each with a vector to spare
    subspace="i8",  # int32 per feature
    vector=("f4", WIDEST),
    pending=("i4", BATCH),
    reached=("i4", 2 * BATCH),
)
"""What one thread needs for itself."""

rules_at = record_viewer(RULES)
chunk_at = record_viewer(CHUNK)
table_at = record_viewer(TABLE)
tree_at = record_viewer(TREE)
record_at = record_viewer(RECORD)
detector_at = record_viewer(DETECTOR)
member_at = record_viewer(MEMBER)
workspace_at = record_viewer(WORKSPACE)
_node_at = record_viewer(NODE)
_numeric_at = record_viewer(NUMERIC_OBSERVER)
_nominal_at = record_viewer(NOMINAL_OBSERVER)


def _offset(struct: Any, field: str) -> int:
    return int(struct.fields[field][1])


NODE_BYTES, MEMBER_BYTES, DETECTOR_BYTES = NODE.itemsize, MEMBER.itemsize, DETECTOR.itemsize
RECORD_BYTES, NUMERIC_BYTES = RECORD.itemsize, NUMERIC_OBSERVER.itemsize
NOMINAL_BYTES, TREE_BYTES = NOMINAL_OBSERVER.itemsize, TREE.itemsize
QUEUE, HELD, ENDS = (_offset(DETECTOR, field) for field in ("queue", "held", "ends"))
VECTOR, PENDING, REACHED = (_offset(WORKSPACE, field) for field in ("vector", "pending", "reached"))
FREE = _offset(TREE, "free")
_TREES = _offset(MEMBER, "trees")


@inlined
def tree_of(member: View, which: int) -> View:
    return tree_at(address_of(member) + _TREES + which * TREE_BYTES)


@inlined
def node_of(tree: View, index: int) -> View:
    return _node_at(tree.nodes + index * NODE_BYTES)


@inlined
def record_of(tree: View, index: int) -> View:
    """Valid until the tree next reserves memory."""
    return record_at(tree.records + node_of(tree, index).record)


@inlined
def counts_of(record: View) -> Address:
    return address_of(record) + RECORD_BYTES


@inlined
def record_size(classes: int, numerics: int, nominals: int) -> int:
    """The bytes of a record up to its dense tables."""
    numeric_size = NUMERIC_BYTES + 4 * classes * NUMERIC_ROWS
    nominal_size = NOMINAL_BYTES + 4 * classes * NOMINAL_ROWS
    return RECORD_BYTES + 4 * classes + numerics * numeric_size + nominals * nominal_size


@inlined
def numeric_observer(record: View, classes: int, index: int) -> View:
    return _numeric_at(address_of(record) + record_size(classes, index, 0))


@inlined
def nominal_observer(record: View, classes: int, numerics: int, index: int) -> View:
    return _nominal_at(address_of(record) + record_size(classes, numerics, index))


@inlined
def numeric_row(observer: View, classes: int, row: int) -> Address:
    return address_of(observer) + NUMERIC_BYTES + 4 * classes * row


@inlined
def nominal_row(observer: View, classes: int, row: int) -> Address:
    return address_of(observer) + NOMINAL_BYTES + 4 * classes * row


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
