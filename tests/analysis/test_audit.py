import pandas as pd
import pytest

from rhosweep.analysis.basis import Basis
from rhosweep.analysis.stats.audit import audit_notes, timing_audit

CLEAN = pd.DataFrame(
    {"learner": "arf", "stream": "A", "seed": seed, "lambda": value, "cpu_model": f"cpu {seed}"}
    for seed in (1, 2)
    for value in (1, 2)
).assign(engine="e", cpu_seconds=2.0, wall_seconds=2.4)


def test_blocks_may_differ_from_each_other():
    assert timing_audit(CLEAN).empty


@pytest.mark.parametrize(
    ("change", "check", "detail"),
    [
        ({"cpu_model": "other"}, "cpu_model", "cpu 2, other"),
        ({"engine": "f"}, "engine", "e, f"),
        ({"wall_seconds": 5}, "busy", "2.5 times"),
        ({"cpu_seconds": 0.01, "wall_seconds": 0.05}, "short", "0.01 s"),
    ],
)
def test_one_run_flags_its_block(change, check, detail):
    runs = CLEAN.copy()
    runs.loc[3, list(change)] = list(change.values())
    assert timing_audit(runs).to_numpy().tolist() == [["arf", "A", 2, check, detail]]
    (note,) = audit_notes(timing_audit(runs), Basis())
    assert "1 block" in note
