"""A forest's members and their trees' buffers: seeding, counting, saving and freeing them."""

import ctypes
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rhosweep.compiled.memory import allocate_from_python, release_from_python
from rhosweep.learners.forest import layout

_BUFFERS = {"nodes": "node_capacity", "records": "record_capacity"}


class Members:
    """`table` has a MEMBER record for each. Kernels allocate the trees that it points to."""

    def __init__(self, count: int, seed: int) -> None:
        table = np.zeros(count, layout.MEMBER)
        # A negative seed would be refused.
        seeds = np.random.SeedSequence(seed % 2**64).generate_state(3 * count, np.uint64)
        table["seed"], table["trees"]["random"] = seeds[::3], seeds.reshape(count, 3)[:, 1:]
        self._own(table)

    def nodes(self, member: int) -> NDArray[np.void]:
        """A copy of the NODE records of the tree that votes for `member`."""
        tree = self.table["trees"][member, self.table["foreground"][member]]
        size = int(tree["node_count"]) * layout.NODE_BYTES
        return np.frombuffer(ctypes.string_at(int(tree["nodes"]), size), layout.NODE)

    def counters(self) -> dict[str, int]:
        """`nodes` counts voting trees only. The others include background trees."""
        trees = self.table["trees"]
        held = sum(int(trees[capacity].sum()) for capacity in _BUFFERS.values())
        voting = trees["node_count"][np.arange(len(trees)), self.table["foreground"]]
        return {
            "model_bytes": self.table.nbytes + held,
            "work": int(trees["work"].sum()),
            "split_attempts": int(trees["attempts"].sum()),
            "nodes": int(voting.sum()),
        }

    def _own(self, table: NDArray[np.void]) -> None:
        self.table, self.address = table, table.ctypes.data
        weakref.finalize(self, _release, table)

    def __getstate__(self) -> dict[str, Any]:
        contents = [
            {
                "nodes": ctypes.string_at(
                    int(tree["nodes"]), tree["node_count"] * layout.NODE_BYTES
                ),
                "records": ctypes.string_at(int(tree["records"]), tree["record_end"]),
            }
            for tree in self.table["trees"].flat
        ]
        return {"layout": layout.VERSION, "table": self.table.tobytes(), "contents": contents}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["layout"] != layout.VERSION:
            raise ValueError("this forest was saved by a version of rhosweep with another layout")
        table = np.frombuffer(state["table"], layout.MEMBER).copy()
        for buffer in _BUFFERS:
            table["trees"][buffer] = 0
        self._own(table)
        for place, content in zip(np.ndindex(len(table), 2), state["contents"], strict=True):
            for buffer, capacity in _BUFFERS.items():
                size = int(table["trees"][capacity][place]) + layout.VECTOR_BYTES
                if not (address := allocate_from_python(size)):
                    raise MemoryError("the system has no memory left for the forest's trees")
                ctypes.memmove(address, content[buffer], len(content[buffer]))
                table["trees"][buffer][place] = address


def _release(table: NDArray[np.void]) -> None:
    for buffer in _BUFFERS:
        for address in table["trees"][buffer].flat:
            release_from_python(int(address))
        table["trees"][buffer] = 0
