"""How much a series varies when nothing has changed, as its baseline shows it on each day."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from driftline_evaluator.drift.detect.series import TOTAL, WEIGHT, WW, WY, YY, Floats

TINY = 1e-12
_LEAST_DAYS = 4
LEAST_BASELINE_SESSIONS = 30
_WEEKDAY_CHI_SQUARE = 12.8  # exceeded by chance one time in forty, with seven days in two groups


@dataclass(frozen=True)
class Noise:
    """Each field has one entry for each day that a window can start on."""

    ready: NDArray[np.bool_]
    dispersion: Floats  # a session's variance, as a multiple of a coin's with the same mean
    variance: Floats  # a session's variance
    rhythm: Floats  # [day, slot]: how far each quarter of the day, then each weekday, lies from the mean
    weekly: NDArray[np.bool_]  # weekdays differ, so a window is set against the same days of other weeks
    day_variance: Floats  # what days vary by beyond their sampling error
    day_freedom: Floats  # the degrees of freedom of that estimate


def measure_noise(
    by_day: Floats, member: NDArray[np.bool_], weekend: NDArray[np.bool_], learning_days: int, step: float
) -> Noise:
    """`by_day` is [day, quarter, stratum, sum]; `member[i, day]` says whether that day is in baseline i.

    `step` is the score of a typical rare event. One is added, so that a flat baseline has some variance.
    """
    daily = by_day.sum(axis=1)
    day_weight, day_total, day_ww = (daily[:, :, each].sum(axis=1) for each in (WEIGHT, TOTAL, WW))
    member = member & (day_weight > 0)
    totals = np.tensordot(member.astype(float), daily, axes=1)
    weight, ww = totals[..., WEIGHT], totals[..., WW]
    means = totals[..., TOTAL] / (weight + TINY)

    sessions = weight.sum(axis=1) ** 2 / (ww.sum(axis=1) + TINY)
    one_session = ww.sum(axis=1) / (sessions + TINY) + TINY
    squares, coin = scatter_of_sessions(totals, means)
    squares += step**2 * one_session
    coin += step * one_session
    variance = squares / (ww.sum(axis=1) + one_session)

    residuals = (day_total - means @ daily[:, :, WEIGHT].T) / (day_weight + TINY)
    precision = member * day_weight**2 / (variance[:, None] * day_ww + TINY)
    weekly, day_variance, freedom = _between_days(residuals, precision, weekend)
    weekdays = _weekdays(member.shape[1])
    weekday_effects = (precision * residuals) @ weekdays / (precision @ weekdays + TINY)
    rhythm = np.column_stack([_hour_effects(by_day, member, means), weekly[:, None] * weekday_effects])

    span = member.shape[1] - member[:, ::-1].argmax(axis=1) - member.argmax(axis=1)
    days = member.sum(axis=1)
    # A weekend without traffic may end the learning week.
    ready = (days >= _LEAST_DAYS) & (span >= learning_days - 2) & (sessions >= LEAST_BASELINE_SESSIONS)
    return Noise(ready, squares / coin, variance, rhythm, weekly, day_variance, freedom)


def scatter_of_sessions(sums: Floats, means: Floats) -> tuple[Floats, Floats]:
    """The squared residuals around each stratum's mean, and what coins with those means would give."""
    squares = np.maximum(sums[..., YY] - 2 * means * sums[..., WY] + means**2 * sums[..., WW], 0)
    return squares.sum(axis=1), np.abs(sums[..., WW] * means * (1 - means)).sum(axis=1)


def joint_freedom(day_freedom: Floats, sampling: Floats, by_day: Floats) -> Floats:
    """Satterthwaite's degrees of freedom for a known sampling variance plus an estimated one of days."""
    return np.minimum(day_freedom * (1 + sampling / (by_day + TINY * sampling)) ** 2, 1e6)


def _weekdays(days: int) -> Floats:
    return np.eye(7)[np.arange(days) % 7]


def _hour_effects(by_day: Floats, member: NDArray[np.bool_], means: Floats) -> Floats:
    weight, total = (
        np.tensordot(member.astype(float), by_day[..., each], axes=1) for each in (WEIGHT, TOTAL)
    )
    return np.asarray((total - weight * means[:, None]).sum(axis=2) / (weight.sum(axis=2) + TINY))


def _between_days(
    residuals: Floats, precision: Floats, weekend: NDArray[np.bool_]
) -> tuple[NDArray[np.bool_], Floats, Floats]:
    """Whether weekdays differ, and the DerSimonian-Laird variance of days around their group's mean."""
    all_chi, all_freedom, all_scale = _scatter_of_days(residuals, precision, np.eye(2)[weekend.astype(int)])
    chi, freedom, scale = _scatter_of_days(residuals, precision, _weekdays(len(weekend)))
    explained = all_chi - chi
    weekly = (
        (freedom >= _LEAST_DAYS)
        & (explained > _WEEKDAY_CHI_SQUARE)
        & (explained * freedom > 1.5 * chi * (all_freedom - freedom))
    )
    freedom = np.maximum(np.where(weekly, freedom, all_freedom), 1)
    excess = np.maximum(np.where(weekly, chi, all_chi) - freedom, 0)
    # Half of all baselines show some excess by chance alone. It counts in full from two standard errors.
    credible = np.minimum(excess / (2 * np.sqrt(2 * freedom)), 1)
    return weekly, credible * excess / np.where(weekly, scale, all_scale), freedom


def _scatter_of_days(residuals: Floats, precision: Floats, groups: Floats) -> tuple[Floats, Floats, Floats]:
    """Chi-square around each group's mean, its degrees of freedom, and its growth per unit of variance."""
    group_precision = precision @ groups
    group_means = (precision * residuals) @ groups / (group_precision + TINY)
    chi = (precision * residuals**2).sum(axis=1) - (group_precision * group_means**2).sum(axis=1)
    freedom = (precision > 0).sum(axis=1) - (group_precision > 0).sum(axis=1)
    scale = (group_precision - precision**2 @ groups / (group_precision + TINY)).sum(axis=1)
    return chi, freedom.astype(float), np.maximum(scale, TINY)
