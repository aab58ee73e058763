"""Whatever happens to a folder's files, intact runs come back exactly and damage is named."""

import os
import random
import shutil
import time
import warnings
from pathlib import Path

import h5py
import pytest

import rhosweep
from rhosweep.analysis.parts import PartReader
from rhosweep.analysis.reducer import reduce
from rhosweep.errors import InputError
from rhosweep.sweep import checksums
from rhosweep.sweep import store as reading
from rhosweep.sweep.attempt import Attempt
from rhosweep.sweep.checksums import SEAL_BYTES
from rhosweep.sweep.manifest import read_plan, write_manifest
from rhosweep.sweep.result_file import PARTS
from tests.sweep.made_up import made_up_plan, store

PLAN = made_up_plan(lambdas=(1, 2, 300), seeds=(1, 2, 3))
SINGLES = [block._replace(variants=(one,)) for block in PLAN.blocks() for one in block.variants]
SECTOR = 512


def damage(path, chance):
    """Cut the file short, with or without zeros to fill it up, or flip bits, or zero a sector."""
    sound = path.read_bytes()
    content = bytearray(sound)
    # The rest of the user block, after its one line, means nothing.
    unused = range(sound.index(b"\n") + 1, SEAL_BYTES) if path.suffix == ".h5" else ()
    while content == sound:
        at = chance.randrange(len(sound) - 2)
        match chance.choice(["cut", "padded", "flip", "flip", "sector"]):
            case "cut":
                del content[at:]
            case "padded":
                content[at:] = bytes(len(sound) - at)
            case "flip" if at not in unused and b"crc32" not in sound[max(at - 4, 0) : at + 5]:
                content[at] ^= 1 << chance.randrange(8)
            case "sector":
                sector = slice(at - at % SECTOR, at - at % SECTOR + SECTOR)
                content[sector] = bytes(len(content[sector]))
    path.write_bytes(content)
    return path


def figures(runs):
    """Of each run, all that `made_up_result` and its attempt put in."""
    return {
        (run.seed, int(run.size)): (
            run.accuracy,
            run.curves["instances"].tolist(),
            run.events["index"].tolist(),
            run.correct.tolist(),
            run.parameters,
        )
        for run in runs.rename(columns={"lambda": "size"}).itertuples()
    }


def expected(singles):
    places = [(block.seed, int(block.variants[0].lambda_value)) for block in singles]
    return {(s, n): (80 + n, [s] * n, [s] * (n - 1), [s] * n, "{}") for s, n in places}


@pytest.mark.filterwarnings("ignore:Skipped as damaged")
@pytest.mark.parametrize("seed", range(25))
def test_any_history_of_attempts_reports_and_damage(tmp_path, seed):
    chance, merged = random.Random(seed), tmp_path / "results.h5"
    write_manifest(tmp_path, PLAN)
    intact, damaged = {}, set()  # The twin: the runs of each sound file.

    def all_intact():
        return [block for blocks in intact.values() for block in blocks]

    for step in ["attempt", *chance.choices(["attempt", "copy", "report", "damage"], k=7)]:
        attempts = sorted(intact.keys() - {merged})
        if step == "attempt":
            blocks = chance.sample(SINGLES, chance.randint(1, 5))
            intact[store(tmp_path, blocks)] = blocks
        elif step == "copy" and attempts:
            source, twin = chance.choice(attempts), tmp_path / f"attempts/{chance.random()}.h5"
            intact[shutil.copy(source, twin)] = intact[source]
        elif step == "damage" and intact:
            victim = damage(chance.choice(sorted(intact)), chance)
            damaged |= {victim} - {merged}
            del intact[victim]
        elif step == "report":
            assert damaged <= set(reduce(tmp_path).damaged)
            for restored in set(tmp_path.glob("attempts/*")) - intact.keys() - damaged:
                intact[restored] = intact[merged]
            if intact:
                intact[merged] = all_intact()
                assert figures(rhosweep.load(merged, parts=PARTS)) == expected(all_intact())
        assert set(rhosweep.status(tmp_path).damaged) == damaged
    assert figures(rhosweep.load(tmp_path, parts=PARTS)) == expected(all_intact())


def test_each_sector_is_covered_and_a_quick_reading_is_right_or_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_MOST_BYTES_CHECKED_QUICKLY", 0)
    write_manifest(tmp_path, PLAN)
    path = store(tmp_path, SINGLES, parameters='{"trees": 10}')
    sound, table = path.read_bytes(), rhosweep.load(tmp_path)
    passed = []
    for at in range(0, len(sound), SECTOR):
        path.write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])
        assert reading.finished_ids(tmp_path) == (set(), [path])
        with warnings.catch_warnings(record=True) as named:
            warnings.simplefilter("always")
            runs = rhosweep.load(tmp_path)
        assert runs.empty if named else runs.equals(table)
        passed.append(not named)
    assert passed == sorted(passed) and 0 < sum(passed) < len(passed)


def test_a_file_that_was_found_sound_is_checked_again_once_it_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(checksums, "_SETTLING_SECONDS", 0.02)
    path = store(tmp_path, SINGLES)
    time.sleep(0.05)
    assert reading.finished_ids(tmp_path)[1] == []
    path.write_bytes(path.read_bytes()[:-1] + b"?")
    assert reading.finished_ids(tmp_path)[1] == [path]


def test_parts_are_never_taken_from_a_results_file_that_was_replaced(tmp_path):
    write_manifest(tmp_path, PLAN)
    store(tmp_path, SINGLES[3:])
    runs, reader = reduce(tmp_path).runs, PartReader([tmp_path / "results.h5"])
    assert figures(reader.attach(runs, PARTS)) == expected(SINGLES[3:])
    store(tmp_path, SINGLES)
    reduce(tmp_path)
    with pytest.raises(InputError, match="replaced"):
        reader.attach(runs, PARTS)


def test_a_damaged_results_file_is_refused_and_named_where_it_was_the_last_copy(tmp_path):
    chance, merged = random.Random(1), tmp_path / "results.h5"
    write_manifest(tmp_path, PLAN)
    store(tmp_path, SINGLES)
    for _ in range(10):
        assert reduce(tmp_path).damaged == []
        with h5py.File(merged) as plain:
            assert len(plain["runs"]) == len(SINGLES)
        with pytest.raises(InputError, match=r"results\.h5 is damaged"):
            rhosweep.load(damage(merged, chance), parts=PARTS)
    shutil.rmtree(tmp_path / "attempts")
    merged.write_bytes(merged.read_bytes()[:-1])
    assert reduce(tmp_path).damaged == [merged]


@pytest.mark.parametrize("plan_id", [None, PLAN.id])
def test_a_damaged_plan_is_named_and_written_anew(tmp_path, plan_id):
    chance = random.Random(1)
    path = tmp_path / (f"plans/{plan_id}.json" if plan_id else "manifest.json")
    for _ in range(30):
        write_manifest(tmp_path, PLAN)
        assert read_plan(tmp_path, plan_id) == PLAN
        damage(path, chance)
        with pytest.raises(InputError, match=f"{path.name} is damaged.*writes it anew"):
            read_plan(tmp_path, plan_id)


def test_a_damaged_record_of_failures_is_named_and_its_runs_are_missing(tmp_path):
    chance = random.Random(1)
    write_manifest(tmp_path, PLAN)
    attempt = Attempt(tmp_path)
    attempt.add_failure(SINGLES[0].run_ids()[0], "a bad idea")
    attempt.publish()
    (path,) = (tmp_path / "failures").iterdir()
    sound = path.read_bytes()
    assert rhosweep.status(tmp_path).failed == 1
    for _ in range(60):
        path.write_bytes(sound)
        status = rhosweep.status(damage(path, chance).parents[1])
        assert (status.failed, status.missing, status.damaged) == (0, len(SINGLES), [path])


def test_an_attempt_from_before_checksums_must_have_its_end(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored/format-1", tmp_path / "copy")
    path = min(folder.glob("attempts/*"))
    path.write_bytes(path.read_bytes()[:-100] + bytes(100))
    assert rhosweep.status(folder).damaged == [path]


def test_a_folder_that_cannot_be_written_is_reduced_as_it_is(tmp_path, monkeypatch):
    write_manifest(tmp_path, PLAN)
    store(tmp_path, SINGLES[:4])
    monkeypatch.setattr(os, "access", lambda *_: False)  # Permissions do not bind root.
    reduced = reduce(tmp_path)
    assert (len(reduced.runs), len(reduced.planned)) == (4, 9)
    assert not (tmp_path / "results.h5").exists()
