import numpy as np
import pytest
from pytest import approx

from driftline_evaluator.stats.estimate import Estimate, difference, difference_within, weighted_sum
from driftline_evaluator.stats.intervals import (
    correlation,
    mean,
    paired_difference,
    proportion,
    rate,
    sign_test,
    trials,
    wilson,
)
from driftline_evaluator.stats.sums import Sums


def ends(estimate):
    return estimate.low, estimate.high


def coverage(estimates, truth):
    return np.mean([not each.excludes(truth) for each in estimates])


def test_known_intervals():
    assert ends(proportion(81, 263)) == approx((0.2553, 0.3662), abs=1e-4)
    assert ends(proportion(1, 1)) == approx((0.2065, 1), abs=1e-4)
    assert ends(difference(proportion(48, 80), proportion(56, 70))) == approx((0.0524, 0.3339), abs=1e-4)
    assert ends(correlation(0.5, 28)) == approx((0.156, 0.736), abs=1e-3)
    assert (sign_test(9, 1), sign_test(0, 0)) == (approx(22 / 1024), 1)


def test_nothing_decided_is_unknown():
    assert rate(Sums()) == mean(Sums()) == paired_difference([], []) == Estimate()
    assert weighted_sum([(1, proportion(1, 2)), (1, Estimate())]) == Estimate()


@pytest.mark.parametrize("values", [[3.0], [0.0], [0.0] * 50, [0.1] * 7])
def test_values_that_are_all_alike_still_have_an_interval(values):
    for found in (mean(Sums.of(values)), paired_difference(values, values)):
        assert found.low <= found.value < found.high


def test_one_session_is_one_observation():
    assert ends(rate(Sums.of([1] * 10, sessions=[0] * 10))) == approx(ends(proportion(1, 1)))


@pytest.mark.parametrize("sessions", [8, 60])
@pytest.mark.parametrize("shape", [(2, 1), (0.2, 3), (50, 50)])
def test_rates_cover_with_sessions_and_weights(sessions, shape):
    rng = np.random.default_rng(0)
    session = np.repeat(np.arange(sessions), rng.integers(1, 12, sessions))
    values = rng.random((2000, len(session))) < rng.beta(*shape, (2000, sessions))[:, session]
    chance = np.where(values, 0.4, 0.8)
    sums = Sums.of(values, (rng.random(values.shape) < chance) / chance, session)
    low, high = wilson(sums.mean, trials(sums))
    truth = shape[0] / sum(shape)
    assert np.mean((low <= truth) & (truth <= high)) >= 0.93


@pytest.mark.parametrize("n", [1, 3, 5, 100])
def test_means_cover_with_long_tails_and_many_zeros(n):
    rng = np.random.default_rng(0)
    assert coverage([mean(Sums.of(row)) for row in rng.exponential(20, (400, n))], 20) >= 0.92
    assert coverage([mean(Sums.of(row)) for row in rng.poisson(0.1, (400, n))], 0.1) >= 0.92


def test_a_large_samples_mean_is_as_narrow_as_the_normal_interval():
    values = np.random.default_rng(0).exponential(20, 5000)
    assert np.ptp(ends(mean(Sums.of(values)))) == approx(2 * 1.96 * values.std() / 5000**0.5, rel=0.03)


def test_paired_differences_cover():
    rng = np.random.default_rng(0)
    before = rng.random((1000, 30)) < 0.8
    after = before & (rng.random(before.shape) < 0.9)
    found = [paired_difference(*pair) for pair in zip(before * 1.0, after * 1.0, strict=True)]
    assert coverage(found, -0.08) >= 0.93


def test_a_change_of_mix_is_no_difference_within_categories():
    before = {"easy": proportion(90, 100), "hard": proportion(5, 10), "gone": proportion(0, 50)}
    after = {"easy": proportion(9, 10), "hard": proportion(50, 100)}
    assert difference_within(before, after).value == approx(0)
    assert difference_within({"gone": before["gone"]}, after) == Estimate()
