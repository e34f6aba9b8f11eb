"""Sets windows of a series against the baseline before them, many at a time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, xlogy

from driftline_evaluator.drift.clock import DAY, WEEK
from driftline_evaluator.drift.detect.noise import TINY, measure_noise, scatter_of_sessions
from driftline_evaluator.drift.detect.series import TOTAL, WEIGHT, WW, BaselineRule, Blocks, Floats, Series

BASELINE_DAYS = 56
LEAST_WINDOW_SESSIONS = 10
_BLOCK_SQUARES = 5


@dataclass(frozen=True)
class Comparison:
    """One entry for each window. Where nothing can be compared, `valid` is false and `z` is 0."""

    valid: NDArray[np.bool_]
    before: Floats
    after: Floats
    error: Floats  # the standard error of after - before
    z: Floats  # the signed root of the likelihood ratio, which keeps its tails for rare events
    freedom: Floats

    @property
    def change(self) -> Floats:
        return self.after - self.before

    def tail(self, which: NDArray[np.bool_]) -> Floats:
        """The one-sided p-values of the chosen windows."""
        return np.asarray(stdtr(self.freedom[which], -np.abs(self.z[which])))


class Comparer:
    """A window meets the same hours of earlier days, or of earlier weeks where weekdays differ."""

    def __init__(self, series: Series, rule: BaselineRule, step: float, earliest: int = 0) -> None:
        """No window will start before the block `earliest`."""
        self._first = series.first
        blocks = np.arange(series.first, series.end)
        counted = np.ones(len(blocks), dtype=bool)
        for start, end in rule.blanked:
            counted &= (blocks < start) | (blocks >= end)
        start, end = rule.pinned or (0, series.end)
        learned = counted & (blocks >= max(start, rule.restart)) & (blocks < end)
        baseline = series.sums * learned[:, None, None]
        depth = len(blocks) if rule.pinned else BASELINE_DAYS * DAY

        days = np.arange(len(blocks) // DAY)
        self._first_day = min(max((earliest - series.first) // DAY, 0), len(days) - 1)
        age = days[self._first_day :, None] - days
        daily = baseline.reshape(len(days), DAY, *baseline.shape[1:]).sum(axis=1)
        self.noise = measure_noise(daily, (age > 0) & (age * DAY <= depth), rule.learning_days, step)

        filled = blocks[learned & (series.sums[..., WEIGHT].sum(axis=1) > 0)]
        self.learning_began = int(filled[0]) if len(filled) else None
        began = series.end if self.learning_began is None else self.learning_began
        self.watch_from = end if rule.pinned else began - began % DAY + rule.learning_days * DAY
        self._windows = _running(_with_block_squares(series.sums * counted[:, None, None]))
        history = _with_block_squares(baseline)
        self._earlier_days = _running(_earlier(history, DAY, depth))
        any_weekly = self.noise.weekly.any()
        self._earlier_weeks = _running(_earlier(history, WEEK, depth)) if any_weekly else self._earlier_days

    def day_index(self, starts: Blocks) -> Blocks:
        """Where `noise` holds the baseline of windows that start at these blocks."""
        return np.clip((starts - self._first) // DAY - self._first_day, 0, len(self.noise.ready) - 1)

    def compare(self, starts: Blocks, ends: Blocks) -> Comparison:
        day = self.day_index(starts)
        ready = self.noise.ready[day] & (starts >= self.watch_from)
        last = len(self._windows) - 1
        low, high = np.clip(starts - self._first, 0, last), np.clip(ends - self._first, 0, last)
        window = self._windows[high] - self._windows[low]
        baseline = self._earlier_days[np.minimum(high, low + DAY)] - self._earlier_days[low]
        weekly = self.noise.weekly[day]
        week_low = low[weekly]
        week_high = np.minimum(high[weekly], week_low + WEEK)
        baseline[weekly] = self._earlier_weeks[week_high] - self._earlier_weeks[week_low]
        return self._test(window, baseline, day, ready)

    def _test(self, window: Floats, baseline: Floats, day: Blocks, ready: NDArray[np.bool_]) -> Comparison:
        """Mantel-Haenszel weights over the strata that both sides hold, then a two-sample G-test."""
        shared = (window[..., WEIGHT] > 1e-6) & (baseline[..., WEIGHT] > 1e-6)
        new, old = _Side.of(window), _Side.of(baseline)
        weights = shared / (new.spread + old.spread + TINY)
        weights /= weights.sum(axis=1, keepdims=True) + TINY
        after, before = (np.einsum("ws,ws->w", weights, side.mean) for side in (new, old))
        new_spread, old_spread = (np.einsum("ws,ws->w", weights**2, side.spread) for side in (new, old))
        valid = ready & shared.any(axis=1) & (np.maximum(new_spread, old_spread) <= 1 / LEAST_WINDOW_SESSIONS)

        sampling = self.noise.variance[day] * (new_spread + old_spread) + TINY
        by_day = self.noise.day_variance[day] * (new.per_day + old.per_day)
        # A window that owes its mean to one long session or one outlier shows that in its own scatter.
        expected = np.where(shared, np.clip(old.mean + (after - before)[:, None], 0, 1), new.mean)
        squares, coin = scatter_of_sessions(window, expected)
        dispersion = self.noise.dispersion[day]
        new_spread = new_spread * np.maximum(dispersion, squares / (coin + 1e-6))
        inflation = 1 + by_day / sampling
        new_size, old_size = (1 / (each * inflation + TINY) for each in (new_spread, old_spread * dispersion))
        z = _signed_root(after, new_size, before, old_size)
        freedom = self.noise.day_freedom[day] * (1 + sampling / (by_day + TINY * sampling)) ** 2
        error = np.sqrt(sampling + by_day)
        return Comparison(valid, before, after, error, np.where(valid, z, 0), np.minimum(freedom, 1e6))


@dataclass(frozen=True)
class _Side:
    mean: Floats  # [window, stratum]
    spread: Floats  # [window, stratum]: 1 / the effective number of sessions
    per_day: Floats  # [window]: 1 / the effective number of days

    @classmethod
    def of(cls, sums: Floats) -> "_Side":
        weight = np.maximum(sums[..., WEIGHT], 1e-6)
        per_day = DAY * sums[:, 0, _BLOCK_SQUARES] / weight.sum(axis=1) ** 2
        return cls(sums[..., TOTAL] / weight, np.abs(sums[..., WW]) / weight**2, np.abs(per_day))


def _with_block_squares(sums: Floats) -> Floats:
    """Adds each block's whole weight squared, which tells over how many days a window's tasks are spread."""
    squares = np.zeros_like(sums[..., :1]) + sums[..., WEIGHT].sum(axis=1)[:, None, None] ** 2
    return np.concatenate([sums, squares], axis=-1)


def _running(sums: Floats) -> Floats:
    return np.concatenate([np.zeros_like(sums[:1]), sums.cumsum(axis=0)])


def _earlier(sums: Floats, period: int, depth: int) -> Floats:
    """For each block, the sum of those a whole number of periods before it, at most `depth` blocks back."""
    count = len(sums)
    padded = np.zeros((count + period - count % period + period, *sums.shape[1:]))
    padded[period : period + count] = sums
    earlier = padded.reshape(-1, period, *sums.shape[1:]).cumsum(axis=0).reshape(padded.shape)[:count]
    if depth < count:
        earlier[depth:] -= earlier[: count - depth].copy()
    return earlier


def _signed_root(after: Floats, new_size: Floats, before: Floats, old_size: Floats) -> Floats:
    """With half an event taken off the difference, since counts are whole."""
    sign = np.sign(after - before)
    after = before + sign * np.maximum(np.abs(after - before) - 0.5 / new_size, 0)
    after, before = np.clip(after, 0, 1), np.clip(before, 0, 1)
    pooled = np.clip((after * new_size + before * old_size) / (new_size + old_size), TINY, 1 - TINY)
    deviance = new_size * _divergence(after, pooled) + old_size * _divergence(before, pooled)
    return np.asarray(sign * np.sqrt(2 * np.maximum(deviance, 0)))


def _divergence(share: Floats, expected: Floats) -> Floats:
    return np.asarray(xlogy(share, share / expected) + xlogy(1 - share, (1 - share) / (1 - expected)))
