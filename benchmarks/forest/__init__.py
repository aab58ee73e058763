"""Our forest against MOA's and river's: `make bench`, or `python -m benchmarks.forest --help`.

Every learner goes through the sweep's own test-then-train loop, on the same instances, with
seed 1 and the same settings: 10 trees, λ=6 and a subspace of 60% unless a table says otherwise.
Generation, parsing, scoring and compilation are off the clock.

- Times are CPU seconds of one core. Only the table of threads has wall time.
- MOA's time is that of its loop's thread, as MOA itself reports it, after three seconds of warming
  up. Garbage collection and Java's compiler are left out of the ratios, which favours MOA; the
  column "with GC" includes them. Each tree has its own seed.
- river runs its Rust trees, which take nominal codes for numbers.
- A peer is timed once. Our forest is repeated for a second, at most five times; the median counts.
- "Model" is the memory that the trained forest holds: for MOA, its live heap after a full
  collection. "Peak" is the most resident memory of a fresh process, with Python, the stream's
  reader and any JVM.

The peers' figures are kept in the output folder, and ours are always measured anew. Delete the
folder for figures that are all from one run.
"""
