"""The test-then-train worker and the back ends that decide where it starts."""
