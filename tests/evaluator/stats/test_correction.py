import numpy as np
import pytest
from pytest import approx

from driftline_evaluator.stats.agreement import agreement
from driftline_evaluator.stats.correction import Pairs, correct
from driftline_evaluator.stats.planning import fewest_labels
from driftline_evaluator.stats.sums import Sums
from tests.support.calibration_trials import Kinds, run_trials

# The last three columns are ppi_mean_pointestimate and ppi_mean_ci(alpha=0.05) of ppi-python 0.2.3.
REFERENCE = [
    (0, 0.5, 0.9, 100, 1900, 1, 0.4330884438, 0.378125, 0.488052),
    (1, 0.8, 0.85, 300, 3000, 1, 0.7718291478, 0.736883, 0.806775),
    (2, 0.3, 0.5, 200, 1000, 1, 0.3282696288, 0.263117, 0.393422),
    (3, 0.6, 0.2, 200, 1000, 1, 0.6100000000, 0.542403, 0.677597),
    (4, 0.7, 0.95, 500, 500, 1, 0.6981989040, 0.666616, 0.729782),
    (5, 0.6, 0.9, 1000, 20000, 1, 0.6021001278, 0.582521, 0.621680),
    (6, 0.5, 0.85, 400, 4000, 2, 0.4736963725, 0.442669, 0.504724),
]


def corrected(seed, rate, accuracy, labelled, unlabelled, runs):
    rng = np.random.RandomState(seed)  # its stream is frozen, unlike default_rng's
    truth = (rng.rand(labelled + unlabelled) < rate) * 1.0
    verdicts = np.mean([np.where(rng.rand(len(truth)) < accuracy, truth, 1 - truth) for _ in range(runs)], 0)
    return correct(Pairs.of(truth[:labelled], verdicts[:labelled]), Sums.of(verdicts))


@pytest.mark.parametrize("vector", REFERENCE)
def test_matches_the_reference_implementation(vector):
    *inputs, value, low, high = vector
    found = corrected(*inputs).estimate()
    assert found.value == approx(value, abs=1e-9)
    # The small-sample interval differs from the normal one by less than one label's worth.
    assert (found.low, found.high) == approx((low, high), abs=1 / inputs[3])


@pytest.mark.parametrize("sampler", [False, True])
@pytest.mark.parametrize("rate", [0.5, 0.98])
def test_covers_the_truth_and_beats_labels_alone(rate, sampler):
    outcome = run_trials(Kinds.simulated(rate, 0.97, 0.85), sampler=sampler, count=3000)
    assert outcome.coverage >= 0.93
    assert outcome.width < (0.7 if rate == 0.5 else 1)


def test_labels_from_few_sessions_are_worth_less():
    labels, verdicts = np.repeat([1, 1, 1, 0, 0] * 4, 5), np.repeat([1, 1, 1, 1, 0] * 4, 5)
    judged = Sums.of(np.tile(verdicts, 20))
    apart = correct(Pairs.of(labels, verdicts), judged).estimate()
    together = correct(Pairs.of(labels, verdicts, sessions=np.arange(100) // 5), judged).estimate()
    assert together.high - together.low > 1.8 * (apart.high - apart.low)


def test_the_labels_forecast_for_a_width_come_close_to_it():
    present = corrected(0, 0.6, 0.9, 400, 50_000, 1)
    needed = fewest_labels(lambda labels: np.ptp(present.interval(labels)), 0.03, most=50_000)
    assert np.ptp(corrected(1, 0.6, 0.9, needed, 50_000, 1).interval()) == approx(0.03, rel=0.15)
    assert fewest_labels(lambda labels: 1 / labels, 0.1, most=10) == 10
    assert fewest_labels(lambda labels: 1 / labels, 0.1, most=9) is None


def test_kappa_matches_statsmodels():
    table = [[220, 30, 10], [40, 150, 20], [5, 25, 100]]
    pairs = [(a, b) for a, row in enumerate(table) for b, count in enumerate(row) for _ in range(count)]
    found = agreement(*zip(*pairs, strict=True))
    assert (found.kappa.value, found.kappa.low, found.kappa.high) == approx(
        (0.6626, 0.6113, 0.7138), abs=0.003
    )
    assert found.accuracy.value == approx(470 / 600)
    assert [cell.count for cell in found.confusion] == [count for row in table for count in row]
    assert not found.at_chance


def test_a_judge_that_passes_everything_is_accurate_and_useless():
    found = agreement([True] * 95 + [False] * 5, [True] * 100)
    assert (found.accuracy.value, found.kappa.value, found.at_chance) == (0.95, approx(0), True)
    assert agreement([True] * 5, [True] * 5).kappa.value is None
    assert agreement([True, False], [True, False]).at_chance
