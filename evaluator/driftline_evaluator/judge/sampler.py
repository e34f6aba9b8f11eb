"""Gives each task its chance of being judged. Pure, so that trials can run the real thing.

A task is picked when its own fixed draw, a hash of its id, falls under its chance. The recorded chance is
therefore exact however often the job runs, and raising it later only ever adds tasks.
"""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

SUSPICIOUS_WEIGHT = 2.0
_MOST_STRATUM_BOOST = 3.0


def stratum_boosts(sizes: ArrayLike) -> Floats:
    """Square-root allocation: small strata get more than their share, within a bound on the weights."""
    counts = np.asarray(sizes, dtype=np.float64)
    boosts: Floats = np.minimum(np.sqrt(counts.max() / counts), _MOST_STRATUM_BOOST)
    return boosts


def fill(weights: ArrayLike, counts: ArrayLike, target: float) -> Floats:
    """Chances in proportion to `weights` and at most 1, so that `target` picks are expected.

    Each weight stands for `counts` tasks.
    """
    weight, count = np.asarray(weights, dtype=np.float64), np.asarray(counts, dtype=np.float64)
    certain = np.zeros(len(weight), dtype=bool)
    while not certain.all():
        rate = (target - count[certain].sum()) / (weight * count)[~certain].sum()
        reached = ~certain & (weight * rate >= 1)
        if not reached.any():
            return np.where(certain, 1.0, weight * rate)
        certain |= reached
    return np.ones(len(weight))


def chances(
    strata: Sequence[Hashable],
    suspicious: ArrayLike,
    target: float,
    counts: ArrayLike | None = None,
    suspicious_weight: float = SUSPICIOUS_WEIGHT,
) -> Floats:
    """The chance of each task, or of each group of `counts` like tasks, for `target` expected picks."""
    if not len(strata):
        return np.zeros(0)
    count = np.ones(len(strata)) if counts is None else np.asarray(counts, dtype=np.float64)
    numbers: dict[Hashable, int] = {}
    stratum = np.array([numbers.setdefault(each, len(numbers)) for each in strata])
    boost = stratum_boosts(np.bincount(stratum, weights=count))[stratum]
    return fill(boost * np.where(np.asarray(suspicious, dtype=bool), suspicious_weight, 1.0), count, target)
