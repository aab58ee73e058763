"""Rows looked up by key: directly for a few levels, by hashing for many or ever new ones."""

import numpy as np

from rhosweep.compiled.jit import inlined, kernel
from rhosweep.compiled.memory import copy_bytes, longs_at
from rhosweep.learners.forest.layout import DENSE, Address, View, table_row
from rhosweep.learners.forest.storage import allocate, free

ABSENT = -1
_FIRST_SLOTS = 4
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@inlined
def hashed_size(slots: int, columns: int) -> int:
    return slots * (4 * columns + 8)


@inlined
def keys_of(tree: View, table: View, columns: int) -> Address:
    """Each is its key plus one, so that zeroed memory is an empty table."""
    return table_row(tree, table, columns, table.slots)


@inlined
def key_in(tree: View, table: View, columns: int, slot: int) -> int:
    """The key of `slot`, or ABSENT."""
    return slot if table.used == DENSE else longs_at(keys_of(tree, table, columns))[slot] - 1


@inlined
def _probe(keys: Address, slots: int, key: int) -> int:
    slot = np.int64(np.uint64(key) * _GOLDEN_RATIO >> np.uint64(32)) & (slots - 1)
    while longs_at(keys)[slot] != key + 1 and longs_at(keys)[slot] != 0:
        slot = (slot + 1) & (slots - 1)
    return slot  # type: ignore[return-value]


@inlined
def find_slot(tree: View, table: View, columns: int, key: int) -> int:
    """The slot of `key`, or ABSENT."""
    if table.used == DENSE:
        return key
    if table.used == 0:
        return ABSENT
    keys = keys_of(tree, table, columns)
    slot = _probe(keys, table.slots, key)
    return slot if longs_at(keys)[slot] else ABSENT


@inlined
def claim_slot(tree: View, table: View, columns: int, key: int) -> int:
    """The slot of `key`, new if need be. `widen_for` must have left room for it."""
    if table.used == DENSE:
        return key
    keys = keys_of(tree, table, columns)
    slot = _probe(keys, table.slots, key)
    table.used += longs_at(keys)[slot] == 0
    longs_at(keys)[slot] = key + 1
    return slot


@inlined
def _slots_for(table: View, more: int) -> int:
    slots = table.slots
    while table.used != DENSE and 4 * (table.used + more) > 3 * slots:
        slots = max(_FIRST_SLOTS, 2 * slots)
    return slots


@inlined
def bytes_to_widen(table: View, columns: int, more: int) -> int:
    """What to `reserve` before `widen_for`."""
    slots = _slots_for(table, more)
    return hashed_size(slots, columns) if slots > table.slots else 0


@kernel
def widen_for(tree: View, table: View, columns: int, more: int) -> None:
    """Make sure that `more` new keys fit."""
    old_rows, old_slots, slots = table.rows, table.slots, _slots_for(table, more)
    if slots == old_slots:
        return
    old_keys = longs_at(keys_of(tree, table, columns))
    table.rows, table.slots, table.used = allocate(tree, hashed_size(slots, columns)), slots, 0
    for old_slot in range(old_slots):
        if old_keys[old_slot]:
            slot = claim_slot(tree, table, columns, old_keys[old_slot] - 1)
            source = tree.records + old_rows + 4 * columns * old_slot
            copy_bytes(table_row(tree, table, columns, slot), source, 4 * columns)
    free(tree, old_rows, hashed_size(old_slots, columns))
