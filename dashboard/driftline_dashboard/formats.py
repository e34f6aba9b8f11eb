"""Numbers by their unit, and times in the viewer's zone."""

import math
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import streamlit as st

from driftline_dashboard.api import Json
from driftline_dashboard.words import t


def amount(value: float | None, unit: str = "count") -> str:
    if value is None:
        return t("common.unknown")
    if value < 0:
        return "−" + amount(-value, unit)
    match unit:
        case "share":
            return _percent(value) + "%"
        case "usd":
            return f"${value:,.2f}" if value >= 0.1 else f"${_digits(value, 2)}"
        case "ms":
            return t("unit.ms", n=_digits(round(value, 1))) if value < 1000 else _duration(value / 1000)
        case "seconds":
            return _duration(value)
        case "bytes":
            return f"{_digits(value / 2**20)} MiB" if value >= 2**20 else f"{_digits(value / 2**10, 2)} KiB"
        case "kappa":
            return f"{value:.2f}"
        case "score" | "tokens":
            return f"{value:,.0f}"
    return _digits(value)


def change(value: float | None, unit: str = "count") -> str:
    """With its sign. A share changes by points."""
    if value is None:
        return t("common.unknown")
    if unit == "share" and abs(value) < 0.0005:
        value = 0
    size = t("unit.points", n=_percent(abs(value))) if unit == "share" else amount(abs(value), unit)
    return ("−" if value < 0 else "+" if value else "") + size


def interval(estimate: Json, unit: str = "count", *, signed: bool = False) -> str:
    low, high = estimate["low"], estimate["high"]
    if low is None or high is None:
        return ""
    if signed or low < 0:
        show = change if signed else amount
        return t("common.from_to", low=show(low, unit), high=show(high, unit))
    return f"{_percent(low) if unit == 'share' else amount(low, unit)}–{amount(high, unit)}"


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else _digits(value, 2)


def zone() -> tzinfo:
    try:
        return ZoneInfo(st.context.timezone or "")
    except (ValueError, KeyError, OSError):
        minutes = st.context.timezone_offset
        return timezone(timedelta(minutes=-minutes)) if minutes else UTC


def zone_name() -> str:
    """Empty, for the evaluator's own zone, where the browser names none that is known."""
    found = zone()
    return found.key if isinstance(found, ZoneInfo) else ""


def local(time: str) -> datetime:
    return datetime.fromisoformat(time).astimezone(zone())


def moment(time: str | None) -> str:
    return f"{day(time)} {local(time):%H:%M}" if time else t("common.unknown")


def day(time: str) -> str:
    at = local(time)
    key = "unit.day" if at.year == datetime.now(at.tzinfo).year else "unit.day_of_year"
    return t(key, year=at.year, month=at.month, month_name=f"{at:%b}", day=at.day)


def shortened(text: str, length: int) -> str:
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else line[: length - 1] + "…"


def _percent(share: float) -> str:
    """Rounding never turns a few into none, or most into all."""
    if 0 < share < 0.0005:
        return "<0.1"
    if 0.9995 <= share < 1 - 1e-9:
        return ">99.9"
    return f"{share * 100:.1f}".removesuffix(".0")


def _duration(seconds: float) -> str:
    for key, size, below in (
        ("unit.seconds", 1, 120),
        ("unit.minutes", 60, 7200),
        ("unit.hours", 3600, 172800),
    ):
        if seconds < below:
            return t(key, n=_digits(seconds / size, 2))
    return t("unit.days", n=_digits(seconds / 86400, 2))


def _digits(value: float, significant: int = 3) -> str:
    decimals = min(max(significant - 1 - math.floor(math.log10(value)), 0), 8) if value else 0
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text
