import subprocess
import sys
from pathlib import Path

import pytest

from rhosweep.data_gen.registry import parse_stream
from rhosweep.errors import InputError
from tests.data_gen.building import TAGGED, TaggedSettings, settings_of, tagged_drift


@pytest.mark.parametrize(
    ("entry", "name"),
    [
        (" hyper ", "HYPER"),
        ("agr_G", "AGR_g"),
        ({"kind": "sea"}, "sea"),
        ({"kind": "sea", "name": "my data"}, "my data"),
        ({"path": "data/elec.v2.arff.gz"}, "elec.v2"),
        (TAGGED, "TaggedSettings"),
    ],
)
def test_names(entry, name):
    assert parse_stream(entry, Path())[0] == name


def test_a_path_is_relative_to_the_folder_and_its_dump_works_from_any_other(tmp_path):
    (tmp_path / "elec.csv").touch()
    name, settings = parse_stream("elec.csv", tmp_path)
    assert (name, settings.path) == ("elec", tmp_path / "elec.csv")
    assert parse_stream(settings.model_dump(mode="json"), Path("elsewhere"))[1] == settings


class WeightedSettings(TaggedSettings):
    weights: Path | None = None


@pytest.mark.parametrize("in_a_drift", [False, True])
def test_a_users_path_starts_at_the_folder_and_counts_by_its_content(tmp_path, in_a_drift):
    def identity(folder, content):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "w.txt").write_text(content)
        own = {"kind": f"{__name__}:WeightedSettings", "weights": "w.txt"}
        entry = {"kind": "drift", "concepts": [own, own | {"tag": 1}]} if in_a_drift else own
        return parse_stream(entry, tmp_path / folder)[1].identity()

    assert identity("here", "1") == identity("moved", "1") != identity("here", "2")


def test_a_users_class_takes_its_own_parameters():
    assert settings_of({"kind": TAGGED, "tag": 3}) == TaggedSettings(kind=TAGGED, tag=3)


def test_identity_tells_a_concepts_parameters_apart_and_ignores_spelt_out_defaults():
    def identity(**second):
        concepts = [{"kind": "sea", "function": 2}, {"kind": "sea", **second}]
        return settings_of({"kind": "drift", "concepts": concepts}).identity()

    assert identity() == identity(noise=0.1) != identity(noise=0.2)


def drift_of(*concepts):
    return {"kind": "drift", "concepts": concepts}


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("HYPR", "Did you mean 'HYPER'"),
        ("", "unknown stream"),
        ("absent.arff", "no such file"),
        (7, "a stream is a name"),
        ({"function": 2}, "kind or path"),
        ({"kind": "agrawall"}, "Did you mean 'agrawal'"),
        ({"kind": "sea", "name": "a\nb"}, "one line"),
        ({"kind": "sea", "nosie": 0.1}, "Did you mean 'noise'"),
        ({"kind": "sea", "noise": 10}, "noise: should be less than or equal to 1"),
        ({"kind": "sea", "noise": float("nan")}, "noise"),
        ({"kind": "agrawal", "function": 0}, "function"),
        ({"kind": "led", "swapped_features": 3, "irrelevant_features": 2}, "swapped_features is 3"),
        ({"kind": "hyperplane", "drifting_features": 11}, "more than features"),
        ({"kind": "rbf", "drifting_centroids": 51}, "more than centroids"),
        ({"kind": "rbf", "centroids": 10**9}, "the limit"),
        ({"kind": "random-tree", "max_depth": 50}, "the limit"),
        ({"kind": "random-tree", "nominal_features": 0, "numeric_features": 0}, "both be 0"),
        ("no.such_module:Settings", "cannot load"),
        ("math:pi", "not a class or a function"),
        ("rhosweep.data_gen.stream:StreamSettings", "must define open"),
        (drift_of({"kind": "sea"}), "give 2 to"),
        (drift_of("SEA", "AGR"), "a concept is a table"),
        (drift_of({"kind": "sea"}, {"kind": "sea"}), "are the same"),
        (drift_of({"kind": "sea"}, {"kind": "led"}), "differ in their features"),
        (drift_of({"kind": "sea"}, {"kind": "sea", "function": 5}), "function: should be less"),
        (drift_of({"kind": "sea"}, {"kind": "file", "path": "a.csv"}), "must be a generator"),
        (tagged_drift(3, positions=0.5), "need at least 2"),
        (tagged_drift(3, positions=[0.5, 0.2]), "above the one before"),
        (tagged_drift(3, positions=[0.5, 900]), "all as shares"),
        (tagged_drift(2, positions=0.5, cycles=2), "not both"),
        (tagged_drift(2, width=[1, 2]), "one per drift"),
        (tagged_drift(2, width=2.5), "whole number"),
        (tagged_drift(2, cycles=10_000), "over the limit"),
    ],
)
def test_a_bad_entry_gets_one_line_that_names_the_cause(entry, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        settings_of(entry)
    assert "\n" not in str(refusal.value)


def test_parsing_imports_nothing_heavy():
    script = """
import pathlib, sys
from rhosweep.data_gen.registry import PUBLISHED, parse_stream
for name in PUBLISHED:
    parse_stream(name, pathlib.Path())[1].identity()
parse_stream({"path": "a.csv"}, pathlib.Path())
print(*{"numba", "pandas", "pyarrow", "duckdb", "scipy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"
