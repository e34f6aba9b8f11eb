"""Many trials of the judge's correction at once. Tasks that are alike are counted, not listed."""

from dataclasses import dataclass

import numpy as np

from driftline_evaluator.judge.sampler import chances
from driftline_evaluator.stats.correction import Pairs, correct
from driftline_evaluator.stats.estimate import Z
from driftline_evaluator.stats.intervals import trials, wilson
from driftline_evaluator.stats.sums import Sums

VERDICTS = 2000
TRAFFIC = 20_000
# How often a task looks suspicious to the sampler, by whether people would fail or pass it.
SUSPICIOUS = {0: 0.6, 1: 0.15}


@dataclass
class Kinds:
    """One entry for each kind of task."""

    label: np.ndarray
    verdict: np.ndarray
    stratum: np.ndarray
    share: np.ndarray

    @classmethod
    def of(cls, rows):
        """From (label, verdict, stratum number) of each task."""
        kinds, counts = np.unique(np.array(rows, float), axis=0, return_counts=True)
        return cls(*kinds.T, counts / counts.sum())

    @classmethod
    def simulated(cls, rate, passes_good, fails_bad):
        """In two strata, of which one is nine times the other."""
        shares = np.array([passes_good, 1 - passes_good, 1 - fails_bad, fails_bad]) * np.repeat(
            [rate, 1 - rate], 2
        )
        labels, verdicts = np.tile([1.0, 1, 0, 0], 2), np.tile([1.0, 0], 4)
        return cls(labels, verdicts, np.repeat([0, 1], 4), np.concatenate([0.9 * shares, 0.1 * shares]))

    @property
    def rate(self):
        return float(self.label @ self.share)


@dataclass
class Outcome:
    coverage: float
    width: float  # as a multiple of the width from the labels alone
    plain_coverage: float  # of the same estimate with the usual normal interval
    judge_coverage: float  # of the verdicts' own interval


def run_trials(kinds, *, sampler=False, labels=100, count=10_000, seed=0):
    """Tasks are drawn with replacement, and the labels are a simple random draw from the judged ones."""
    rng = np.random.default_rng(seed)
    if sampler:
        kinds, suspicious = _split_by_suspicion(kinds)
        chance = chances(list(kinds.stratum), suspicious, VERDICTS, counts=kinds.share * TRAFFIC)
        picks = kinds.share * chance
        judged, weight = rng.multinomial(TRAFFIC, [*picks, 1 - picks.sum()], count)[:, :-1], 1 / chance
    else:
        judged, weight = rng.multinomial(VERDICTS, kinds.share, count), np.ones(len(kinds.share))
    labelled = _draw_from(judged, labels, rng)

    verdicts = _sums(kinds.verdict, weight, judged)
    pairs = Pairs(
        *(_sums(each, weight, labelled) for each in (kinds.label, kinds.verdict, kinds.label - kinds.verdict))
    )
    correction = correct(pairs, verdicts)
    low, high = correction.interval()
    alone_low, alone_high = wilson(pairs.labels.mean, trials(pairs.labels))
    left = pairs.residuals(correction.slope).variance
    explained = np.maximum(pairs.labels.variance - left, 0)
    margin = Z * np.sqrt(left / pairs.labels.weighted_n + explained / verdicts.weighted_n)

    def coverage(lows, highs):
        return float(np.mean((lows <= kinds.rate) & (kinds.rate <= highs)))

    return Outcome(
        coverage=coverage(low, high),
        width=float(np.mean(high - low) / np.mean(alone_high - alone_low)),
        plain_coverage=coverage(correction.value - margin, correction.value + margin),
        judge_coverage=coverage(*wilson(verdicts.mean, trials(verdicts))),
    )


def _split_by_suspicion(kinds):
    odds = np.array([SUSPICIOUS[label] for label in kinds.label])
    share = np.concatenate([kinds.share * odds, kinds.share * (1 - odds)])
    doubled = (np.tile(each, 2) for each in (kinds.label, kinds.verdict, kinds.stratum))
    return Kinds(*doubled, share), np.repeat([True, False], len(odds))


def _draw_from(counts, size, rng):
    drawn = np.zeros_like(counts)
    others, wanted = counts.sum(1), np.full(len(counts), size)
    for kind in range(counts.shape[1]):
        others = others - counts[:, kind]
        drawn[:, kind] = rng.hypergeometric(counts[:, kind], others, wanted)
        wanted = wanted - drawn[:, kind]
    return drawn


def _sums(y, w, counts):
    """As SQL would add up tasks that each have a session of their own."""
    n, ww = counts.sum(1), counts @ w**2
    session_sums = n, ww, counts @ (w**2 * y), counts @ (w * y) ** 2, ww
    return Sums(n, counts @ w, counts @ (w * y), counts @ (w * y**2), ww, *session_sums)
