"""Does the best λ hold under another score or cost? `python examples/which_lambda.py DIR`"""

import sys

import rhosweep

runs = rhosweep.load(sys.argv[1])
print(rhosweep.verdict(runs))
print("\nOn the last window, and on work instead of time:")
print(rhosweep.verdict(runs, metric="last_accuracy", cost="work"))
