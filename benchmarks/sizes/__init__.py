"""Every command, API call, reader and learner at three sizes: small, usual and ten times that.

    python -m benchmarks.sizes [WORD...]

With words, only the cases whose names have one of them. Nothing was tuned on these inputs.
"""
