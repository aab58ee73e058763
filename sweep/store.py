"""The reading side of the store: the runs of a plan, gathered from all attempt files."""

import contextlib
import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import h5py
import numpy as np
from numpy.typing import NDArray

from rhosweep.sweep import result_file
from rhosweep.sweep.attempt import damaged_failure_files
from rhosweep.sweep.comparability import SPLITS, split_of_runs
from rhosweep.sweep.manifest import ATTEMPTS, RESULTS, read_plan
from rhosweep.sweep.plan import Block, Plan, fingerprint
from rhosweep.sweep.publish import publish_copy, publishing
from rhosweep.sweep.result_file import PARTS, SPANS, Columns

Content = TypeVar("Content")

_MOST_BYTES_CHECKED_QUICKLY = 256 * 2**20


@dataclass
class Runs:
    """The finished runs of a plan, each once, in the plan's order. `len` counts them.

    `docs/results.md` lists the columns. With no runs there are none.
    """

    plan: Plan
    columns: Columns
    damaged: list[Path]
    """Attempt files that could not be read, and were skipped. Tell the user."""
    parts: dict[str, list[NDArray[Any]]] = field(default_factory=dict)
    """Those asked for, an array per run: `curves` (fields `instances` and a score each),
    `events` (`index`, `kind`, `member`) and `correct` (a packed bit per instance)."""
    _sources: list[tuple[Path, NDArray[np.intp]]] = field(default_factory=list, repr=False)
    _spans: Columns = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.columns.get("id", ()))

    def _shares(self, parts: Sequence[str]) -> Iterator[tuple[str, NDArray[np.intp], list[Any]]]:
        """File by file, a part, some rows and their shares of it.

        A file may have been republished since it was checked, but it has then only grown.
        """
        for path, rows in self._sources if parts else ():
            with result_file.opened(path, tables_only=True) as file:
                wholes = {part: file[part][:] for part in parts}
            for part, whole in wholes.items():
                ends = (self._spans[f"{part}_{end}"][rows].tolist() for end in ("start", "stop"))
                yield part, rows, [whole[start:stop] for start, stop in zip(*ends, strict=True)]


def finished_ids(
    folder: Path, prefix: str = "", quick: bool = False
) -> tuple[set[str], list[Path]]:
    """The ids of the runs of any plan in attempts with this `prefix`, and the damaged files."""
    ids, damaged = _read_attempts(folder, result_file.read_ids, quick, prefix)
    return set().union(*ids.values()), damaged


class Tally(NamedTuple):
    """What `read_runs` would find, without the results."""

    ids: list[str]
    splits: dict[tuple[str, str, int], str]
    """How each split block is split, by learner, stream and seed."""
    last_finished: float
    damaged: list[Path]
    others: int
    """Stored runs that are not of the plan."""


def tally_runs(folder: Path, plan: Plan) -> Tally:
    needed = {"id", "finished", *SPLITS}
    read = functools.partial(result_file.read_columns, only=needed)
    tables, damaged = _read_attempts(folder, read, quick=True)
    damaged += damaged_failure_files(folder)
    stored, file_of_row = _stacked(tables)
    chosen, blocks = _choose(plan, stored, file_of_row.tolist())
    others = len(set(stored.get("id", ()))) - len(set(chosen))
    if not chosen:
        return Tally([], {}, 0, damaged, others)
    columns = {name: column[chosen].tolist() for name, column in stored.items()}
    by_row = _splits(columns, blocks)
    splits = {
        (block.learner.label, block.stream.name, block.seed): by_row[end - 1]
        for block, end in zip(blocks, accumulate(len(b.variants) for b in blocks), strict=True)
        if by_row[end - 1]
    }
    return Tally(columns["id"], splits, max(columns["finished"]), damaged, others)


def read_runs(folder: Path, parts: Sequence[str] = (), quick: bool = False) -> Runs:
    """The finished runs of the folder's current plan, with these of the bulky `PARTS`."""
    plan = read_plan(folder)
    tables, damaged = _read_attempts(folder, result_file.read_columns, quick)
    stored, file_of_row = _stacked(tables)
    chosen, blocks = _choose(plan, stored, file_of_row.tolist())
    if not chosen:
        return Runs(plan, {}, damaged, {part: [] for part in parts})

    # Names come from the plan: a stream or a learner may have been renamed since it ran.
    columns = {name: column[chosen] for name, column in stored.items()}
    columns |= result_file.as_columns([b.names(one) for b in blocks for one in b.variants])
    columns["split"] = np.array(_splits(columns, blocks), object)
    spans = {name: columns.pop(name) for name in SPANS}
    files = file_of_row[chosen]
    by_file = np.argsort(files, kind="stable")
    groups = np.split(by_file, np.flatnonzero(np.diff(files[by_file])) + 1)
    paths = list(tables)
    runs = Runs(plan, columns, damaged, {}, [(paths[files[g[0]]], g) for g in groups], spans)
    by_row: dict[str, dict[int, NDArray[Any]]] = {part: {} for part in parts}
    for part, rows, shares in runs._shares(parts):
        by_row[part].update(zip(rows.tolist(), shares, strict=True))
    runs.parts = {part: [by_row[part][row] for row in range(len(runs))] for part in parts}
    return runs


def write_results(folder: Path, runs: Runs) -> Path:
    """Merge `runs`, with all parts, into `results.h5`, holding one attempt's parts at a time."""
    if _holds(folder / RESULTS, runs):
        return folder / RESULTS
    order = np.concatenate([rows for _, rows in runs._sources])
    columns = dict(runs.columns)
    for part in PARTS:
        lengths = runs._spans[f"{part}_stop"] - runs._spans[f"{part}_start"]
        columns |= result_file.span_columns(part, lengths, order)
    with result_file.opened(runs._sources[0][0], tables_only=True) as first:
        types = {part: first[part].dtype for part in PARTS}
    with publishing(folder / RESULTS) as raw, result_file.created(raw, columns, types) as datasets:
        for part, rows, shares in runs._shares(PARTS):
            start, stop = columns[f"{part}_start"][rows[0]], columns[f"{part}_stop"][rows[-1]]
            # Without the type, numpy works one out anew for each share.
            datasets[part][start:stop] = np.concatenate(shares, dtype=shares[0].dtype)
    return folder / RESULTS


def _holds(merged: Path, runs: Runs) -> bool:
    """Whether it has just these runs under these names, and checksums that prove it intact."""
    telling = ("id", "attempt", "finished", "learner", "stream", "split")
    with contextlib.suppress(*result_file.DAMAGE):
        with result_file.opened(merged, tables_only=True) as file:
            found = result_file.read_columns(file, telling)
        if all(np.array_equal(found[name], runs.columns[name]) for name in telling):
            with result_file.opened(merged) as file:
                return bool(file.userblock_size)
    return False


def keep_last_copies(merged: Path, folder: Path) -> bool:
    """Make a `results.h5` an attempt of `folder`, if it has runs that the attempts there lack."""
    ids: set[str] = set()
    with contextlib.suppress(*result_file.DAMAGE), result_file.opened(merged) as file:
        ids = result_file.read_ids(file)
    if lacking := ids and ids - finished_ids(folder)[0]:
        publish_copy(merged, folder / ATTEMPTS / f"restored-{fingerprint(sorted(lacking))}.h5")
    return bool(lacking)


def _read_attempts(
    folder: Path, read: Callable[[h5py.File], Content], quick: bool, prefix: str = ""
) -> tuple[dict[Path, Content], list[Path]]:
    """`quick` is for those who read no parts: in a large sweep it leaves these unchecked."""
    contents: dict[Path, Content] = {}
    damaged: list[Path] = []
    paths = sorted((folder / ATTEMPTS).glob(f"{prefix or '[!.]'}*.h5"))
    sizes = (path.lstat().st_size for path in paths)
    tables_only = quick and any(total > _MOST_BYTES_CHECKED_QUICKLY for total in accumulate(sizes))
    for path in paths:
        try:
            with result_file.opened(path, tables_only) as file:
                contents[path] = read(file)
        except result_file.DAMAGE:
            damaged.append(path)
    return contents, damaged


def _splits(columns: dict[str, Any], blocks: list[Block]) -> list[str]:
    """A learner without λ has no ρ that a split could sway."""
    found = split_of_runs(columns, [len(block.variants) for block in blocks])
    lambdas = (variant.lambda_value for block in blocks for variant in block.variants)
    return ["" if value is None else split for value, split in zip(lambdas, found, strict=True)]


def _stacked(tables: dict[Path, Columns]) -> tuple[Columns, NDArray[np.intp]]:
    """All rows, and the position of each one's file."""
    lengths = np.array([len(table["id"]) for table in tables.values()], np.intp)
    return result_file.stacked(list(tables.values())), np.repeat(np.arange(len(tables)), lengths)


def _choose(plan: Plan, stored: Columns, file_of_row: list[int]) -> tuple[list[int], list[Block]]:
    """For each finished run of `plan`, its row in `stored`; and the blocks, cut to those runs."""
    if not stored:
        return [], []
    ids, finished = stored["id"].tolist(), stored["finished"].tolist()
    row_of = {run_id: row for row, run_id in enumerate(ids)}
    copies: dict[str, dict[int, int]] = defaultdict(dict)  # Of runs stored twice: rows by file.
    twice = {run_id for row, run_id in enumerate(ids) if row_of[run_id] != row}
    for row, run_id in enumerate(ids if twice else ()):
        copies[run_id][file_of_row[row]] = row
    chosen, blocks = [], []
    for block in plan.blocks():
        found = {i: v for i, v in zip(block.run_ids(), block.variants, strict=True) if i in row_of}
        if twice.isdisjoint(found):
            chosen += [row_of[run_id] for run_id in found]
        else:
            chosen += _best_copies([copies[run_id] for run_id in found], finished)
        if found:
            blocks.append(block._replace(variants=tuple(found.values())))
    return chosen, blocks


def _best_copies(copies: list[dict[int, int]], finished: list[float]) -> list[int]:
    """A row for each run of a block, given its rows by file.

    Times compare best within one attempt, so a run stored twice is taken from the attempt that
    holds most of its block, and among equals from the one that finished it last.
    """
    held = Counter(file for rows in copies for file in rows)
    last = {file: max(finished[rows[file]] for rows in copies if file in rows) for file in held}
    return [rows[max(rows, key=lambda file: (held[file], last[file], file))] for rows in copies]
