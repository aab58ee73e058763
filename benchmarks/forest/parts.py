"""The parts of the benchmark. The first line of each docstring is its heading."""

from statistics import fmean, geometric_mean

from benchmarks.forest import real_data, trial
from benchmarks.forest.bench import Bench
from benchmarks.forest.findings import Findings, Target
from benchmarks.forest.trial import Figures, Table
from rhosweep.learners.forest.settings import ForestSettings

LAMBDAS = (1, 3, 6, 10)
TOLERANCES = {"LED": 0.3, "SEA": 0.3, "AGR": 1.5, "RTG": 0.7, "RBF": 0.5, "HYPER": 0.3}
"""Points of accuracy, for the mean over `LAMBDAS` at a million instances."""
MOA = {"kind": "moa-arf"}
LIBRARY = {"kind": "rhosweep:AdaptiveRandomForest", "nominal": "codes"}
WIDE = {"kind": "hyperplane", "features": 500, "drifting_features": 10, "speed": 0.001}
MANY_CLASSES = {"kind": "rbf", "classes": 50, "centroids": 200, "speed": 0.0001}
_TIMES = "{:.1f}×"


def against_moa(bench: Bench) -> Findings:
    """The six streams against MOA"""
    moa, ours = bench.swept("moa-arf"), _ours_on_streams(bench, LAMBDAS)
    rows = [{"Stream": s, "λ": str(v), **_pair(ours[s, v], moa[s, v], "MOA")} for s, v in ours]
    ratios = {key: moa[key].seconds / ours[key].seconds for key in ours}
    least, stream, value = min((ratio, s, v) for (s, v), ratio in ratios.items() if v != 3)
    where = f"{stream}, λ={value}"
    mean = geometric_mean(ratios[s, 6] for s in bench.streams)
    targets = [
        Target("Against MOA, geometric mean at λ=6", mean, _TIMES, "≥", 30, 50),
        Target("Against MOA, the least at λ=1, 6 and 10", least, _TIMES, "≥", 15, 25, where),
    ]
    return Findings(rows, targets)


def accuracy(bench: Bench) -> Findings:
    """Accuracy against MOA

    Percent, as the mean over λ = 1, 3, 6 and 10. The tolerances are for a million instances.
    """
    moa, ours = bench.swept("moa-arf"), _ours_on_streams(bench, LAMBDAS)
    rows, shares = [], []
    for stream in bench.streams:
        mine, theirs = (fmean(runs[stream, v].accuracy for v in LAMBDAS) for runs in (ours, moa))
        shares.append((abs(mine - theirs) / TOLERANCES[stream], stream))
        rows.append(
            {
                "Stream": stream,
                "Ours": f"{mine:.2f}",
                "MOA": f"{theirs:.2f}",
                "Difference": f"{mine - theirs:+.2f}",
                "Tolerance": f"±{TOLERANCES[stream]}",
            }
        )
    share, stream = max(shares)
    measure = "Accuracy's widest gap to MOA, as a share of its tolerance"
    target = Target(measure, share, "{:.0%}", "≤", 1, where=stream)
    return Findings(rows, [target] if bench.instances == 1_000_000 else [])


def against_river(bench: Bench) -> Findings:
    """The six streams against river's Rust trees"""
    return _against_river(bench, {}, "Against river, geometric mean at λ=6", 20, 35)


def one_at_a_time(bench: Bench) -> Findings:
    """`predict_one` and `learn_one` against river's Rust trees

    `AdaptiveRandomForest` and river's `ARFClassifier` get the same dicts from the same loop, so
    both take nominal codes for numbers.
    """
    measure = "`predict_one` and `learn_one` against river, geometric mean"
    return _against_river(bench, LIBRARY, measure, 3, 5)


def shapes(bench: Bench) -> Findings:
    """Other shapes against MOA

    Electricity and Adult are whole. Covertype and Airlines are slices, of sets that have 581,012
    and 539,383 rows. "100 trees" is on RBF, "500 features" is a drifting hyperplane, and
    "50 classes" is RBF with 200 centroids.
    """
    cases: dict[str, tuple[Table, str | Table, int | None]] = {
        "500 features": ({}, WIDE, bench.instances // 20),
        "50 classes": ({}, MANY_CLASSES, bench.instances // 10),
        "100 trees": ({"trees": 100}, "RBF", bench.instances // 10),
    }
    for name in real_data.NAMES:
        if path := real_data.arff_of(name, bench.data, bench.folder / "data"):
            cases[name] = ({}, {"path": str(path)}, None)
    moa = {name: bench.peer(MOA | case[0], *case[1:]) for name, case in cases.items()}
    ours = {name: bench.ours(*case) for name, case in cases.items()}
    pairs = {name: (ours[name].result(), moa[name].result()) for name in cases}
    rows = [
        {"Shape": name, "Instances": f"{mine.instances:,}", **_pair(mine, theirs, "MOA")}
        for name, (mine, theirs) in pairs.items()
    ]
    least, name = min((moa.seconds / mine.seconds, name) for name, (mine, moa) in pairs.items())
    absent = ", ".join(name for name in real_data.NAMES if name not in cases)
    measure = f"Against MOA, the least of {len(cases)} other shapes"
    target = Target(measure, least, _TIMES, "≥", 10, 20, name)
    return Findings(rows, [target], absent and f"Not found in {bench.data}: {absent}.")


def memory(bench: Bench) -> Findings:
    """Memory on RTG at λ=10"""
    case = ("RTG", bench.instances)
    pending = {
        "MOA": bench.peer(MOA | {"lambda": 10}, *case),
        "river": bench.peer({"kind": "river-arf", "lambda": 10}, *case),
        "Ours": bench.ours({"lambda": 10}, *case),
    }
    runs = {name: future.result() for name, future in pending.items()}
    rows = [{"Forest": name, **_cells(run)} for name, run in runs.items()]
    share = runs["Ours"].model_bytes / runs["MOA"].model_bytes
    measure = "Model memory as a share of MOA's, RTG at λ=10"
    return Findings(rows, [Target(measure, share, "{:.0%}", "≤", 0.5, 0.25)])


def threads(bench: Bench) -> Findings:
    """Two threads against one

    Wall seconds for 100 trees, with no other trial running.
    """
    rows, ratios = [], []
    for stream in bench.streams:
        one, two, same = bench.pool.submit(trial.threads, stream, bench.instances, 100).result()
        ratios.append(one / two if same else float("nan"))
        rows.append(
            {
                "Stream": stream,
                "One thread": f"{one:.2f}",
                "Two threads": f"{two:.2f}",
                "Ratio": f"{one / two:.2f}×",
                "Same votes": "yes" if same else "**no**",
            }
        )
    measure = "Two threads against one, geometric mean"
    return Findings(rows, [Target(measure, geometric_mean(ratios), "{:.2f}×", "≥", 1.7, 1.9)])


def generation(bench: Bench) -> Findings:
    """Generation as a share of a block

    A block is one stream, produced once and written to a temporary file, and our runs at λ = 1..10.
    """
    lengths = [bench.instances] * len(bench.streams)
    blocks = bench.pool.map(trial.block, bench.streams, lengths)
    rows, shares = [], []
    for stream, (producing, running) in zip(bench.streams, blocks, strict=True):
        shares.append((producing / (producing + running), stream))
        rows.append(
            {
                "Stream": stream,
                "Generation s": f"{producing:.3f}",
                "Runs s": f"{running:.2f}",
                "Share": f"{shares[-1][0]:.1%}",
            }
        )
    share, stream = max(shares)
    measure = "Generation, the largest share of a block"
    return Findings(rows, [Target(measure, share, "{:.1%}", "≤", 0.05, where=stream)])


def ten_times_longer(bench: Bench) -> Findings:
    """Ten times the instances

    The limit on memory is that of a tree, for ten trees and their ten background trees.
    """
    pending = {s: bench.ours({}, s, 10 * bench.instances) for s in bench.streams}
    usual = _ours_on_streams(bench, (6,))
    runs = {stream: future.result() for stream, future in pending.items()}
    ratios = {s: run.seconds / usual[s, 6].seconds / 10 for s, run in runs.items()}
    rows = [
        {
            "Stream": stream,
            "Instances": f"{run.instances:,}",
            **_cells(run),
            "Time per instance": f"{ratios[stream]:.2f}×",
        }
        for stream, run in runs.items()
    ]
    slowest = max(runs, key=lambda stream: ratios[stream])
    largest = max(runs, key=lambda stream: runs[stream].model_bytes)
    limit = 2 * ForestSettings().trees * ForestSettings().tree_memory_mib
    size = runs[largest].model_bytes / 2**20
    targets = [
        Target("10× longer: time per instance", ratios[slowest], "{:.2f}×", "≤", 2, where=slowest),
        Target("10× longer: model memory", size, "{:.0f} MiB", "≤", limit, where=largest),
    ]
    return Findings(rows, targets)


def compilation(bench: Bench) -> Findings:
    """First compilation"""
    seconds = bench.pool.submit(trial.first_compilation).result()
    return Findings([], [Target("First compilation", seconds, "{:.1f} s", "≤", 40, 15)])


PARTS = {
    "moa": against_moa,
    "accuracy": accuracy,
    "river": against_river,
    "online": one_at_a_time,
    "shapes": shapes,
    "memory": memory,
    "threads": threads,
    "generation": generation,
    "long": ten_times_longer,
    "compile": compilation,
}


def _ours_on_streams(
    bench: Bench, lambdas: tuple[int, ...], learner: Table | None = None
) -> dict[tuple[str, float], Figures]:
    pending = {
        (stream, value): bench.ours({**(learner or {}), "lambda": value}, stream, bench.instances)
        for stream in bench.streams
        for value in lambdas
    }
    return {key: future.result() for key, future in pending.items()}


def _against_river(
    bench: Bench, learner: Table, measure: str, required: float, goal: float
) -> Findings:
    river, ours = bench.swept("river-arf"), _ours_on_streams(bench, (6,), learner)
    rows = [{"Stream": key[0], **_pair(ours[key], river[key], "river")} for key in ours]
    mean = geometric_mean(river[key].seconds / ours[key].seconds for key in ours)
    return Findings(rows, [Target(measure, mean, _TIMES, "≥", required, goal)])


def _cells(run: Figures) -> dict[str, str]:
    cells = {
        "Accuracy": f"{run.accuracy:.2f}",
        "CPU s": f"{run.seconds:.3f}" if run.seconds < 1 else f"{run.seconds:.2f}",
        "Model MiB": f"{run.model_bytes / 2**20:.1f}",
    }
    return cells | ({"Peak MiB": f"{run.peak_bytes / 2**20:.0f}"} if run.peak_bytes else {})


def _pair(ours: Figures, theirs: Figures, peer: str) -> dict[str, str]:
    """Each of our figures with the peer's beside it."""
    cells, others = {"Ratio": _TIMES.format(theirs.seconds / ours.seconds)}, _cells(theirs)
    for name, cell in _cells(ours).items():
        cells[name] = cell
        if name in others:
            cells[f"{name}, {peer}"] = others[name]
        if name == "CPU s" and peer == "MOA":
            cells["with GC"] = f"{theirs.process_seconds:.2f}"
    return cells
