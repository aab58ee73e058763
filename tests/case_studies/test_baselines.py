from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.peers.running import built, predictions, schema_of

labels_and_step = given(st.lists(st.integers(0, 3), min_size=1, max_size=60), st.integers(1, 20))


def predicted(kind, labels, step):
    learner = built({"kind": kind}, schema_of([None], 4))
    return list(predictions(learner, np.zeros((len(labels), 1)), np.int32(labels), step))


@labels_and_step
def test_majority_is_the_class_that_first_reached_the_highest_count(labels, step):
    counts, leader, expected = Counter(), 0, []
    for label in labels:
        expected.append(leader)
        counts[label] += 1
        leader = label if counts[label] > counts[leader] else leader
    assert predicted("majority", labels, step) == expected


@labels_and_step
def test_no_change_is_the_label_before(labels, step):
    assert predicted("no-change", labels, step) == [0, *labels[:-1]]
