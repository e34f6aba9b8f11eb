"""A judge's rate corrected by people's labels: prediction-powered inference with power tuning (PPI++)."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from driftline_evaluator.stats.estimate import Estimate, Z, weighted_sum
from driftline_evaluator.stats.intervals import rate, trials, wilson
from driftline_evaluator.stats.sums import Numbers, Sums, divide

# Disagreements that the labels are assumed to have missed. Without them, a sample in which the judge
# happens never to err gives an interval that is far too narrow.
UNSEEN_MISTAKES = 1.0


@dataclass(frozen=True, slots=True)
class Pairs:
    """Randomly chosen tasks that have both a label and a verdict, each from 0 to 1."""

    labels: Sums
    verdicts: Sums
    gaps: Sums  # of label − verdict

    @classmethod
    def of(
        cls,
        labels: ArrayLike,
        verdicts: ArrayLike,
        weights: ArrayLike = 1.0,
        sessions: ArrayLike | None = None,
    ) -> Self:
        gaps = np.asarray(labels, float) - np.asarray(verdicts, float)
        return cls(*(Sums.of(values, weights, sessions) for values in (labels, verdicts, gaps)))

    def __add__(self, other: Self) -> Self:
        return type(self)(self.labels + other.labels, self.verdicts + other.verdicts, self.gaps + other.gaps)

    @property
    def covariance(self) -> Numbers:
        return (self.labels.variance + self.verdicts.variance - self.gaps.variance) / 2

    def residuals(self, slope: Numbers) -> Sums:
        """The sums of label − slope × verdict."""

        def squared(field: str) -> Numbers:
            labels, verdicts, gaps = (
                getattr(each, field) for each in (self.labels, self.verdicts, self.gaps)
            )
            return labels - slope * (labels + verdicts - gaps) + slope**2 * verdicts

        return replace(
            self.labels,
            total=self.labels.total - slope * self.verdicts.total,
            squares=squared("squares"),
            session_wt=self.labels.session_wt - slope * self.verdicts.session_wt,
            session_tt=squared("session_tt"),
        )


@dataclass(frozen=True, slots=True)
class Correction:
    """The corrected rate. Its precision is that of 1 / (from_labels + from_verdicts) coin flips."""

    value: Numbers
    slope: Numbers  # how far the verdicts are trusted: 0 is labels alone
    from_labels: Numbers  # shrinks with more labels
    from_verdicts: Numbers  # shrinks with more verdicts
    labels: Numbers
    verdicts: Numbers

    def interval(self, labels: Numbers = None) -> tuple[Numbers, Numbers]:
        """Its ends; or what they would be with this many labels, if they looked like the present ones."""
        growth = 1 if labels is None else labels / self.labels
        # Each label is on a judged task, so labels beyond the verdicts bring verdicts with them.
        verdict_growth = np.maximum(growth * self.labels / self.verdicts, 1)
        return wilson(self.value, 1 / (self.from_labels / growth + self.from_verdicts / verdict_growth))

    def estimate(self) -> Estimate:
        low, high = self.interval()
        return Estimate.of(self.value, low, high, self.verdicts)


def correct(pairs: Pairs, judged: Sums) -> Correction:
    """`judged` holds every verdict, those of the pairs too. Both must stand for the same tasks."""
    spread = judged.variance * divide(judged.n, judged.n - 1)
    # PPI++ keeps its λ from 0 to 1; the slope is λ × all verdicts ÷ unlabelled ones.
    slope = np.clip(divide(pairs.covariance, spread), 0, divide(judged.n, judged.n - pairs.labels.n, 1))
    value = np.clip(pairs.labels.mean + slope * (judged.mean - pairs.verdicts.mean), 0, 1)

    residuals = pairs.residuals(slope)
    n = residuals.effective_n
    left = (n * residuals.variance + UNSEEN_MISTAKES) / (n * pairs.labels.variance + UNSEEN_MISTAKES)
    left = np.minimum(left, 1)
    scale = pairs.labels.effective_n / trials(pairs.labels)
    return Correction(
        value=value,
        slope=slope,
        from_labels=scale * left / n,
        from_verdicts=scale * (1 - left) / judged.effective_n,
        labels=pairs.labels.n,
        verdicts=judged.n,
    )


def correct_from_elsewhere(pairs: Pairs, judged: Sums) -> Estimate:
    """Shift the judge's rate by its mean error on other tasks, which assumes that it errs alike on these."""
    gaps = pairs.gaps
    n = float(gaps.effective_n)
    margin = Z * math.sqrt((n * gaps.variance + 2 * UNSEEN_MISTAKES) / n**2)
    error = Estimate.of(gaps.mean, gaps.mean - margin, gaps.mean + margin, 0)
    return weighted_sum([(1, rate(judged)), (1, error)]).within(0, 1)
