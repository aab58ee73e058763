"""DuckDB, held to one thread, a memory limit and a folder of its own."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import duckdb

MEMORY_BYTES = 400 * 2**20


@contextlib.contextmanager
def database(memory: int = MEMORY_BYTES) -> Iterator[tuple[duckdb.DuckDBPyConnection, Path]]:
    """A connection and the folder that it spills to. It is never given a user's path."""
    with tempfile.TemporaryDirectory(prefix="rhosweep-") as folder:
        config: dict[str, str | bool | int | float | list[str]] = {
            "threads": 1,
            "memory_limit": f"{memory}B",
            "temp_directory": folder,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "arrow_large_buffer_size": True,
        }
        with duckdb.connect(config=config) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield connection, Path(folder)
