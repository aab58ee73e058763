"""A sweep converts a file once, keeps the result in its folder, and its workers read that."""

import json
from typing import Literal

import numpy as np
import pytest

import rhosweep
from rhosweep.data_gen.files import cache, conversion, formats
from rhosweep.data_gen.files.columns import derived_table, named_batches
from rhosweep.data_gen.files.options import ReadOptions
from rhosweep.data_gen.files.settings import CachedSettings, FileSettings
from rhosweep.errors import InputError
from rhosweep.jobs.worker import run_task
from rhosweep.sweep.manifest import write_manifest
from rhosweep.sweep.planner import make_plan

ROWS = "user,colour,y\n" + "".join(f"u{i // 2},{'rb'[i % 2]},{i % 2}\n" for i in range(2_400))
LEARNER = "tests.sweep.toys:GuessSettings"


@pytest.fixture
def conversions(monkeypatch):
    """The files that were parsed, in a process that knew of no cache."""
    parsed, original = [], formats.read_table
    monkeypatch.setattr(cache, "_folders", [])
    monkeypatch.setattr(
        formats, "read_table", lambda *given: parsed.append(given) or original(*given)
    )
    return parsed


def planned(path, folder, **options):
    cache._folders.clear()
    plan = make_plan({"streams": [str(path)], "seeds": 2}, folder, learners=LEARNER, **options)
    write_manifest(folder, plan)
    return plan


def test_a_file_is_parsed_once_for_the_plan_its_workers_and_a_second_run(
    save, tmp_path, conversions
):
    path = save(ROWS, "a.csv")
    plan = planned(path, tmp_path)
    cache._folders.clear()
    list(run_task(tmp_path, list(plan.blocks())))
    assert planned(path, tmp_path).id == plan.id
    planned(path, tmp_path, text_weights="tf-idf")
    assert len(conversions) == len(list((tmp_path / "cache").iterdir())) == 1

    write_manifest(tmp_path, plan)
    runs = rhosweep.load(tmp_path)
    assert len(runs) == plan.run_count
    assert json.loads(runs["schema"].iloc[0]) == {
        "features": ["user", "colour"],
        "levels": {"user": 1_200, "colour": ["r", "b"]},
        "target": "y",
        "classes": ["0", "1"],
    }


def test_other_content_or_options_get_another_file_and_other_runs(save, tmp_path, conversions):
    path = save(ROWS, "a.csv")
    plans = [planned(path, tmp_path), planned(path, tmp_path, drop="user")]
    path.write_text(ROWS.replace("r,0", "g,0", 1))
    plans.append(planned(path, tmp_path))
    assert len({plan.streams[0].fingerprint for plan in plans}) == 3
    assert len(list((tmp_path / "cache").iterdir())) == 3


def test_a_damaged_cache_is_replaced(save, tmp_path, conversions):
    plan = planned(path := save(ROWS, "a.csv"), tmp_path)
    (kept,) = (tmp_path / "cache").iterdir()
    size = kept.stat().st_size
    kept.write_bytes(kept.read_bytes()[: size // 2])
    assert planned(path, tmp_path).id == plan.id
    assert kept.stat().st_size == size


def test_a_file_that_changes_while_it_is_converted_is_refused(save, monkeypatch, conversions):
    path, original = save(ROWS, "a.csv"), conversion.convert
    monkeypatch.setattr(conversion, "convert", lambda *a: (original(*a), path.write_text("x")))
    with pytest.raises(InputError, match="changed while it was being read"):
        FileSettings(path=path).check()


def test_a_settled_file_is_hashed_again_once_it_changes(save, monkeypatch):
    monkeypatch.setattr(cache, "_SETTLING_SECONDS", -60)
    settings = FileSettings(path=save(ROWS, "a.csv"))
    assert settings.check() == 2_400
    settings.path.write_text(ROWS + "u1,r,0\n")
    assert settings.check() == 2_401


class NameLengths(CachedSettings):
    kind: Literal["lengths"] = "lengths"

    def table(self):
        source = formats.read_table(self.path, ReadOptions())

        def batches():
            for batch in named_batches(source, {"who": source.find(1), "y": source.find("Y")}):
                lengths = np.array([len(name) for name in batch["who"].to_pylist()])
                yield {"length": lengths, "who": batch["who"], "y": batch["y"]}

        kinds = {"length": "numeric", "who": "nominal", "y": "numeric"}
        return derived_table(self.path, kinds, batches)


def test_a_derived_stream_is_cached_likewise(save, conversions):
    settings = NameLengths(path=save("name,y\nann,1\nbo,0\nann,\nann,0\n", "a.csv"))
    assert settings.check() == 3
    features, labels = settings.open(1, None).read(9)
    assert (features.tolist(), labels.tolist()) == ([[3, 0], [2, 1], [3, 0]], [1, 0, 0])
    assert len(conversions) == 1


def test_a_temporary_file_is_freed_once_it_is_handed_over(save, tmp_path, conversions):
    settings = FileSettings(path=save(ROWS, "a.csv"), text_columns=7)
    stream, (converted, _) = settings.open(1, None), settings.converted()
    (copy := tmp_path / "copy.h5").write_bytes(converted.read_bytes())
    cache.hand_over(converted, copy)
    assert converted.lstat().st_size < 1_000
    assert len(stream.read(5_000).labels) == 2_400
    copy.unlink()
    assert (settings.check(), len(conversions)) == (2_400, 2)
