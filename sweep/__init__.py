"""The sweep file, its plan of runs, blocks and tasks, and the store of results."""
