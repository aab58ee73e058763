"""The streams are MOA's, by samples and figures of its output."""

import numpy as np
import pytest

from rhosweep.data_gen.published import PUBLISHED
from tests.data_gen.building import rows_of, settings_of
from tests.data_gen.moa_figures import REFERENCE, figures, variants


@pytest.mark.parametrize("name", ["LED", "SEA", "AGR", "RTG", "RBF", "HYPER"])
def test_rows_at_the_start_the_drifts_and_the_end(name):
    sample = np.loadtxt(REFERENCE / f"{name}.csv", delimiter=",", skiprows=1)
    ours = rows_of(name, 1_000_000)[sample[:, 0].astype(int)]
    np.testing.assert_allclose(ours, sample[:, 1:], rtol=1e-11)


@pytest.mark.parametrize("variant", variants(), ids=lambda variant: str(variant["stream"])[:40])
def test_figures_over_all_rows(variant):
    ours = figures(rows_of(variant["stream"], variant["instances"], variant["seed"]))
    assert ours["class_counts"] == variant["class_counts"]
    for key in ("weighted_sums", "last_row"):
        np.testing.assert_allclose(ours[key], variant[key], rtol=1e-11)


def test_every_published_stream_has_figures():
    whole = [settings_of(each["stream"]) for each in variants() if each["instances"] == 1_000_000]
    assert [name for name in PUBLISHED if settings_of(name) not in whole] == []
