"""The benchmark's command line. Each trial's process imports this, so it imports little."""

import argparse
import inspect
import platform
import sys
import time
from importlib import metadata
from pathlib import Path

import benchmarks.forest

_FULL, _SHORT = 1_000_000, 50_000


def main() -> None:
    from benchmarks.forest import parts, trial
    from benchmarks.forest.bench import STREAMS, Bench
    from benchmarks.markdown import markdown
    from rhosweep import InputError
    from rhosweep.errors import unknown
    from rhosweep.machine import cpu_model

    parser = argparse.ArgumentParser(
        "python -m benchmarks.forest",
        description=benchmarks.forest.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("parts", nargs="*", help=f"default: all of {', '.join(parts.PARTS)}")
    add("--short", action="store_true", help=f"{_SHORT:,} instances in place of a million")
    add("--instances", type=int, help="any other length")
    add("--streams", default=",".join(STREAMS), help="some of %(default)s")
    add("--workers", type=int, default=2, help="trials at a time (default: %(default)s)")
    add("--out", type=Path, help="default: results/bench/full, or results/bench/INSTANCES")
    add("--data", type=Path, default=Path("../shared/data"), help="default: %(default)s")
    given = parser.parse_args()
    instances = given.instances or (_SHORT if given.short else _FULL)
    streams = given.streams.upper().split(",")
    for what, names, valid in (("part", given.parts, parts.PARTS), ("stream", streams, STREAMS)):
        for name in sorted(set(names) - set(valid)):
            parser.error(str(unknown(what, name, valid)))
    if given.workers < 1 or instances < 1000:
        parser.error("there must be at least 1 worker and 1,000 instances")

    folder = given.out or Path("results", "bench", "full" if instances == _FULL else str(instances))
    folder.mkdir(parents=True, exist_ok=True)
    bench = Bench(folder, given.data, streams, instances, given.workers)
    libraries = ", ".join(f"{name} {metadata.version(name)}" for name in ("numba", "river"))
    sections = [
        f"{instances:,} instances of {', '.join(streams)}; {given.workers} at a time on "
        f"{cpu_model()}; Python {platform.python_version()}, {libraries}."
    ]
    print(sections[0], flush=True)
    targets = []
    try:
        bench.pool.submit(trial.fill_cache, [*streams, "RTG", "RBF", parts.WIDE]).result()
        for name in given.parts or parts.PARTS:
            before, part = time.monotonic(), parts.PARTS[name]
            found = part(bench)
            print(f"{name} took {time.monotonic() - before:.0f} s", file=sys.stderr)
            targets += found.targets
            if found.rows:
                texts = (f"## {inspect.getdoc(part)}", markdown(found.rows), found.note)
                sections.append("\n\n".join(filter(None, texts)))
                print(f"\n{sections[-1]}", flush=True)
    except InputError as error:
        parser.error(str(error))
    finally:
        bench.pool.shutdown(cancel_futures=True)
    if targets:
        sections.append(f"## Summary\n\n{markdown([target.row() for target in targets])}")
        print(f"\n{sections[-1]}")
    (folder / f"{'-'.join(given.parts) or 'tables'}.md").write_text("\n\n".join(sections) + "\n")


if __name__ == "__main__":
    main()
