"""What every generated stream promises: the published ones, each kind, and random settings."""

import json
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rhosweep.data_gen.generators.base import GeneratorSettings
from rhosweep.data_gen.published import PUBLISHED
from rhosweep.data_gen.registry import KINDS, settings_class
from rhosweep.data_gen.stream import CHUNK_BYTES, MOST_INSTANCES
from rhosweep.errors import InputError
from tests.data_gen.building import TAGGED, rows_of, settings_of, stream_of, tagged_drift

ENTRIES = [
    *PUBLISHED,
    *({"kind": kind} for kind in KINDS if issubclass(settings_class(kind), GeneratorSettings)),
    {"kind": "sea", "balance_classes": True},
    {"kind": "agrawal", "balance_classes": True},
    TAGGED,
    tagged_drift(3, cycles=2, width=0.1),
]
every_stream = pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: str(entry)[:40])


def read_in(sizes, stream):
    return np.vstack([np.column_stack(stream.read(size)) for size in sizes])


def assert_fits_schema(stream, rows):
    features, labels = stream.read(rows)
    assert features.shape == (rows, len(stream.schema.features))
    assert (features.dtype, labels.dtype) == (np.float64, np.int32)
    assert features.flags.c_contiguous
    assert np.isfinite(features).all()
    assert set(labels) <= set(range(len(stream.schema.classes)))
    for values, feature in zip(features.T, stream.schema.features, strict=True):
        assert feature.levels is None or set(values) <= set(range(len(feature.levels)))


@every_stream
@pytest.mark.parametrize("sizes", [[1] * 300, [7, 0, 92, 1, 200], [300]], ids=len)
def test_rows_are_the_same_when_built_again_and_read_in_any_chunks(entry, sizes):
    np.testing.assert_array_equal(read_in(sizes, stream_of(entry, 300)), rows_of(entry, 300))


@every_stream
def test_values_fit_the_schema(entry):
    assert_fits_schema(stream_of(entry, 2_000), 2_000)


@every_stream
def test_it_ends_after_its_instances(entry):
    stream = stream_of(entry, 10)
    assert [len(stream.read(7).labels) for _ in range(4)] == [7, 3, 0, 0]
    assert list(stream_of(entry, 0).chunks()) == []
    for impossible in (None, -1, MOST_INSTANCES + 1):
        with pytest.raises(InputError, match="instances"):
            stream_of(entry, impossible)


@every_stream
def test_other_seeds_give_other_instances(entry):
    first, *others = ({*map(tuple, rows_of(entry, 200, seed))} for seed in (1, 0, 2, 2**48 + 1))
    assert all(first.isdisjoint(other) for other in others)


@every_stream
def test_dumped_settings_parse_to_the_same(entry):
    settings = settings_of(entry)
    for dump in (settings.model_dump(), json.loads(settings.model_dump_json())):
        assert settings_of(dump) == settings
        assert settings_of(dump).identity() == json.loads(json.dumps(settings.identity()))


@every_stream
def test_the_longest_stream_needs_the_memory_of_a_few_chunks(entry):
    stream_of(entry, 1)  # Compiles.
    tracemalloc.start()
    try:
        chunks = stream_of(entry, MOST_INSTANCES).chunks()
        for _ in range(6):
            next(chunks)
        assert tracemalloc.get_traced_memory()[1] < 5 * CHUNK_BYTES
    finally:
        tracemalloc.stop()


def tables(kind, **parameters):
    return st.fixed_dictionaries({"kind": st.just(kind), **parameters})


SHARES = st.floats(0, 1)
SEEDS = st.integers(0, 2**63 - 1)
RANDOM_ENTRIES = st.one_of(
    tables(
        "led",
        noise=SHARES,
        irrelevant_features=st.integers(7, 30),
        swapped_features=st.integers(0, 7),
    ),
    tables("sea", function=st.integers(1, 4), noise=SHARES, balance_classes=st.booleans()),
    tables(
        "agrawal", function=st.integers(1, 10), perturbation=SHARES, balance_classes=st.booleans()
    ),
    tables(
        "random-tree",
        classes=st.integers(2, 9),
        nominal_features=st.integers(1, 4),
        numeric_features=st.integers(0, 3),
        levels=st.integers(2, 4),
        max_depth=st.integers(1, 6),
        first_leaf_depth=st.integers(0, 7),
        leaf_fraction=SHARES,
        model_seed=SEEDS,
    ),
    tables(
        "rbf",
        classes=st.integers(2, 9),
        features=st.integers(1, 12),
        centroids=st.integers(1, 20),
        speed=SHARES,
        model_seed=SEEDS,
    ),
    tables("hyperplane", features=st.integers(2, 12), speed=SHARES, reversal=SHARES, noise=SHARES),
    st.builds(
        tagged_drift,
        st.integers(2, 4),
        positions=st.sets(st.integers(1, 200), min_size=3, max_size=3).map(sorted),
        width=st.lists(st.integers(0, 60), min_size=3, max_size=3),
        like_moa=st.booleans(),
    ),
)


@given(st.lists(RANDOM_ENTRIES, min_size=3, max_size=3), SEEDS, st.lists(st.integers(0, 40)))
def test_random_settings_keep_the_contract(entries, seed, sizes):
    for entry in entries:
        chunked = read_in([*sizes, 150], stream_of(entry, 150, seed))
        np.testing.assert_array_equal(chunked, rows_of(entry, 150, seed))
        assert_fits_schema(stream_of(entry, 150, seed), 150)
