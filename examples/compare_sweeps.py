"""Rank the learners and λs of several sweeps. `python examples/compare_sweeps.py DIR DIR...`"""

import sys

import rhosweep

if not sys.argv[1:]:
    sys.exit(__doc__)
runs = rhosweep.load(*sys.argv[1:])
test = rhosweep.friedman(runs)
print(f"Friedman's p is {test.p:.3f}. Ranks {test.critical_difference:.2f} apart differ:")
print(test.ranks.round(2).to_string(), end="\n\n")
print(rhosweep.pareto_front(runs).round(3).to_string())
