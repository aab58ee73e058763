"""Does the best λ hold under another score or cost? `python examples/which_lambda.py DIR`"""

import sys

import rhosweep

if not sys.argv[1:]:
    sys.exit(__doc__)
runs = rhosweep.load(sys.argv[1])
print(rhosweep.verdict(runs))
print("\nOn the last window:")
print(rhosweep.verdict(runs, metric="last_accuracy"))
if "work" in runs:  # Only our forest counts its work.
    print("\nOn work instead of time:")
    print(rhosweep.verdict(runs, cost="work"))
