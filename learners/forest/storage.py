"""A tree's two buffers: growing them within the memory limit, and handing out their space."""

import math

from rhosweep.compiled.jit import inlined, kernel
from rhosweep.compiled.memory import address_of, ints_at, reallocate, zero_bytes
from rhosweep.learners.forest.layout import (
    FREE_LISTS,
    FRESH,
    LEAF,
    NODE_BYTES,
    VECTOR_BYTES,
    Address,
    View,
    bare_size,
    free_lists_of,
    node_of,
    record_at,
    rules_at,
)

FIRST_OFFSET = 8
"""Offset 0 ends a free list."""


@inlined
def _grown(capacity: int, needed: int, spare: int) -> int:
    """Leave room for an eighth more, out of what the limit has to `spare`."""
    return capacity if needed <= capacity else needed + min(needed // 8 + 256, spare // 2)


@kernel
def resize(tree: View, buffer: Address, capacity: int) -> Address:
    """The buffer's new address, or 0 if the system refuses."""
    moved = reallocate(buffer, capacity + VECTOR_BYTES)
    tree.out_of_memory |= moved == 0
    return moved


@kernel
def reserve(tree: View, nodes: int, record_bytes: int) -> bool:
    """Make room for what is about to be added. False, and `overfull`, if the limit forbids it."""
    node_bytes = max((tree.node_count + nodes) * NODE_BYTES, tree.node_capacity)
    record_end = max(tree.record_end + record_bytes, tree.record_capacity)
    spare = rules_at(tree.rules).tree_bytes - node_bytes - record_end
    if spare < 0 and tree.node_count > 0:
        tree.overfull = not tree.exhausted
        return False
    capacity = _grown(tree.node_capacity, node_bytes, max(spare, 0))
    moved = resize(tree, tree.nodes, capacity) if capacity > tree.node_capacity else 0
    if moved:
        tree.nodes, tree.node_capacity = moved, capacity
    capacity = _grown(tree.record_capacity, record_end, max(spare, 0))
    moved = resize(tree, tree.records, capacity) if capacity > tree.record_capacity else 0
    if moved:
        tree.records, tree.record_capacity = moved, capacity
    return not tree.out_of_memory


@inlined
def _free_list(tree: View, size: int) -> Address:
    return address_of(free_lists_of(tree)) + 4 * (size // 4 % FREE_LISTS)


@kernel
def allocate(tree: View, size: int) -> int:
    """The offset of `size` zeroed bytes, which `reserve` must have granted."""
    head = ints_at(_free_list(tree, size))
    offset = head[0]
    if offset and ints_at(tree.records + offset)[0] == size:
        head[0] = ints_at(tree.records + offset)[1]
    else:
        offset = tree.record_end
        tree.record_end += size
    zero_bytes(tree.records + offset, size)
    return offset


@kernel
def free(tree: View, offset: int, size: int) -> None:
    if size:
        head, block = ints_at(_free_list(tree, size)), ints_at(tree.records + offset)
        block[0], block[1], head[0] = size, head[0], offset


@inlined
def forget_free_space(tree: View) -> None:
    zero_bytes(address_of(free_lists_of(tree)), 4 * FREE_LISTS)
    tree.record_end = FIRST_OFFSET


@kernel
def add_leaf(tree: View, depth: int) -> int:
    """A new node with zero counts, for which `reserve` must have made room."""
    index = tree.node_count
    tree.node_count += 1
    node = node_of(tree, index)
    # Every instance "branches" from a leaf to that leaf, so a descent needs no test for leaves.
    node.kind, node.child, node.threshold = LEAF, index, math.inf
    node.feature = node.code_mask = node.detour = 0
    node.record = allocate(tree, bare_size(tree.classes))
    record = record_at(tree.records + node.record)
    record.size, record.state, record.depth = bare_size(tree.classes), FRESH, depth
    return index
