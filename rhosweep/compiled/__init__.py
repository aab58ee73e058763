"""What every numba kernel builds on: compiler flags, a safe cache, memory and vectors."""
