"""Does a larger λ recover from a drift sooner? `python examples/after_a_drift.py DIR`"""

import sys

import rhosweep

if not sys.argv[1:]:
    sys.exit(__doc__)
runs = rhosweep.load(sys.argv[1], parts=["correct"])
dips = rhosweep.drift_recovery(runs)
print(dips.groupby(["learner", "lambda"])[["depth", "recovery"]].median().round(1).to_string())

runs = runs[runs["learner"] == runs["learner"].iloc[0]]
least, most = (runs[runs["lambda"] == value] for value in runs["lambda"].agg(["min", "max"]))
print("\nMcNemar's test of the first learner's smallest λ against its largest:")
print(rhosweep.mcnemar(least, most).to_string())
