"""Class balancing: redraw until the labels alternate, starting with 1."""

import numpy as np

from rhosweep.compiled.jit import inlined
from rhosweep.data_gen.generators.base import Labels

_ANY = -1


def first_wanted(balance_classes: bool) -> Labels:
    """The state of `accepts`."""
    return np.array([1 if balance_classes else _ANY], np.int32)


@inlined
def accepts(wanted: Labels, label: int) -> bool:
    """Whether an instance with `label` may come next. If so, it counts as having come."""
    if wanted[0] == _ANY:
        return True
    if wanted[0] != label:
        return False
    wanted[0] = 1 - label
    return True
