"""The measure, on noise of known variance."""

import numpy as np
import pytest

from raybench import measure

FLAT = np.full((200, 200, 3), 0.5)


def noisy_pair(sigma):
    return FLAT + np.random.default_rng(0).normal(0, sigma, (2, *FLAT.shape))


def test_score_recovers_the_variance():
    figures = measure.score(*noisy_pair(0.1), FLAT, spp=50, render_s=4)
    assert figures["rel_mse_ref_untrimmed"] == pytest.approx(0.1**2 / 0.26, rel=0.015)
    assert figures["efficiency_ref"] == pytest.approx(0.26 / 0.1**2 / 4, rel=0.03)
    assert figures["msamples_per_s"] == pytest.approx(0.5)


def test_bias_shows_in_the_mean_alone():
    a, b = noisy_pair(0.1)
    fair = measure.score(a, b, FLAT, 1, 1)
    biased = measure.score(a + 0.05, b + 0.05, FLAT, 1, 1)
    assert biased["efficiency_ref"] == pytest.approx(fair["efficiency_ref"])
    assert biased["mean_deviation"] == pytest.approx(0.1, abs=0.002)


def test_a_firefly_counts_only_untrimmed():
    firefly = FLAT.copy()
    firefly[0, 0] = 1000
    figures = measure.score(firefly, FLAT, FLAT, 1, 1)
    assert (figures["rel_mse_ref"], figures["efficiency_ref"]) == (0, None)
    assert figures["rel_mse_ref_untrimmed"] == pytest.approx(999.5**2 / 2 / 0.26 / 200**2)


@pytest.mark.parametrize(("other", "message"), [(FLAT * np.nan, "NaN"), (FLAT[1:], "size")])
def test_broken_pictures_are_refused(other, message):
    with pytest.raises(ValueError, match=message):
        measure.rel_mse(FLAT, other)


def test_the_full_error_sees_bias():
    assert measure.full_error(FLAT + 0.1, FLAT) == pytest.approx(0.1**2 / 0.26)
