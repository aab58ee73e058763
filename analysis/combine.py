"""Several sweeps as one table of runs."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from rhosweep.analysis.parts import PartReader
from rhosweep.analysis.reducer import load
from rhosweep.errors import InputError
from rhosweep.sweep.manifest import MANIFEST, RESULTS, read_plan


def load_sweeps(sweeps: Sequence[Path], parts: Sequence[str] = ()) -> pd.DataFrame:
    """The finished runs of one sweep as they are, or of several as `combined` names them."""
    tables = [load(sweep, quick=not parts) for sweep in sweeps]
    if parts:
        wanted = [parts] if isinstance(parts, str) else parts
        tables = [PartReader([s]).attach(t, wanted) for s, t in zip(sweeps, tables, strict=True)]
    return combined(sweeps, tables, tables)


def combined(
    sweeps: Sequence[Path], tables: Sequence[pd.DataFrame], runs: Sequence[pd.DataFrame]
) -> pd.DataFrame:
    """`tables` under a column `sweep`, with learners named `sweep/learner`.

    Streams that share a name but not their instances, by `runs`, are named likewise.
    """
    if len(sweeps) == 1:
        return tables[0]
    meanings = defaultdict(set)
    planned = all((sweep / MANIFEST).is_file() for sweep in sweeps)
    for sweep, finished in zip(sweeps, runs, strict=True):
        for stream, meaning in _planned_streams(sweep) if planned else _run_streams(finished):
            meanings[stream].add(meaning)
    clashes = [stream for stream, found in meanings.items() if len(found) > 1]
    named = []
    for name, table in zip(_names(sweeps), tables, strict=True):
        learners, streams = table["learner"].astype(str), table["stream"].astype(str)
        streams = streams.mask(streams.isin(clashes), f"{name}/" + streams)
        named.append(table.assign(learner=f"{name}/" + learners, stream=streams, sweep=name))
    return pd.concat([table for table in named if len(table)] or named, ignore_index=True)


def _names(sweeps: Sequence[Path]) -> list[str]:
    """The fewest last parts of the paths that tell them apart."""
    paths = [sweep.resolve() for sweep in sweeps]
    paths = [path.parent if path.name == RESULTS else path for path in paths]
    for depth in range(1, max(len(path.parts) for path in paths) + 1):
        names = [str(Path(*path.parts[-depth:])) for path in paths]
        if len(set(names)) == len(names):
            return names
    raise InputError(f"{max(paths, key=paths.count)} is given twice")


def _planned_streams(sweep: Path) -> list[tuple[str, str]]:
    return [(one.name, f"{one.instances} {one.fingerprint}") for one in read_plan(sweep).streams]


def _run_streams(runs: pd.DataFrame) -> list[tuple[str, str]]:
    """Without a manifest, settings and schema stand for content. Paths differ between machines."""
    columns = ["stream", "instances", "stream_parameters", "schema"]
    return [
        (stream, json.dumps([instances, json.loads(settings) | {"path": ""}, schema]))
        for stream, instances, settings, schema in runs.reindex(columns=columns)
        .drop_duplicates()
        .itertuples(index=False)
    ]
