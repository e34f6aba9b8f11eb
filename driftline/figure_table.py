"""Figures as people read them in a terminal."""

import textwrap
from collections import defaultdict
from itertools import groupby
from typing import Any

from driftline.output import print_table, print_text
from driftline_evaluator.metrics.figures import FIGURES, Unit
from driftline_evaluator.metrics.wording import CAUSES, NOTES

Row = dict[str, Any]

_HEADINGS = ["metric", "value", "95% interval", "n", "unknown", "could be"]


def print_figures(rows: list[Row], by: str) -> None:
    """One table, or one for each value of the field `by`. Figures that apply to nothing are left out."""
    shown = [row for row in rows if row["n"] or row["unknown"] or row["not_sampled"]]
    if not shown:
        print_text(
            "Nothing to count here yet. Record traffic with `driftline up`, or `driftline import` a file."
        )
    for name, group in groupby(shown, key=lambda row: row.get(by)):
        print_table(_HEADINGS, map(_cells, group), title=f"{by}: {name or '(none)'}" if by else "")


def print_notes(rows: list[Row], apps: list[str]) -> None:
    """Each note once, with the figures that it is about."""
    about: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for row in rows:
        for note in row["notes"]:
            about[note][row["metric"]] = None
    if about.pop("several_apps", None):
        named = f" ({', '.join(apps)})" if apps else ""
        _print_wrapped(f"These figures pool several apps{named}. See each apart with --by app or --app NAME.")
    for note, metrics in about.items():
        _print_wrapped(f"{', '.join(metrics)}: {NOTES[note].text}")


def print_calibration(report: Row) -> None:
    more, points = report["more_labels"], f"{report['width'] * 100:g} points"
    if report["figure"]["labels"]:
        judged = format_value(report["figure"]["uncorrected"], "share")
        _print_wrapped(f"success_rate is corrected by {report['figure']['labels']} labels, from {judged}.")
    if more is None:
        _print_wrapped(f"There are too few tasks for an interval of success_rate {points} wide.")
    elif more:
        _print_wrapped(f"About {more} more random labels would give success_rate an interval {points} wide.")


def format_value(value: float, unit: Unit) -> str:
    """Nothing that is not exactly 0 or 100% is rounded to look so."""
    if unit == "share":
        if 0 < value < 0.0005 or 0.9995 <= value < 1:
            return "<0.1%" if value < 0.5 else ">99.9%"
        return f"{value:.1%}"
    number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    if unit == "usd":
        return f"${value:,.2f}" if value >= 1 else f"${value:.6f}" if 0 < value < 0.001 else f"${value:.4f}"
    return number + {"seconds": " s", "ms": " ms"}.get(unit, "")


def _cells(row: Row) -> list[Any]:
    unit = FIGURES[row["metric"]].unit
    if row["value"] is None:
        value, interval = None, ""
    else:
        value, interval = format_value(row["value"], unit), _span(row["low"], row["high"], unit)
    if row["calibration"] in ("uncalibrated", "stale"):
        value = f"{value} ({row['calibration']})"
    if row["baseline"] is not None:
        value = f"{value or 'unknown'} (baseline {format_value(row['baseline'], unit)})"
    n = f"{row['n']:,}" + (f" (+{row['not_sampled']:,} not sampled)" if row["not_sampled"] else "")
    causes = [
        f"{count:,} {CAUSES[cause].text if cause in CAUSES else cause}"
        for cause, count in row["unknown_by_cause"].items()
    ]
    informative = row["unknown"] and (row["value"] is not None or row["least"])
    could_be = _span(row["least"], row["most"], unit) if informative else ""
    return [row["metric"], value, interval, n, ", ".join(causes) or "0", could_be]


def _span(low: float, high: float | None, unit: Unit) -> str:
    end = "or more" if high is None else f"to {format_value(high, unit)}"
    return f"{format_value(low, unit)} {end}"


def _print_wrapped(text: str) -> None:
    print_text(textwrap.fill(text, 110, initial_indent="* ", subsequent_indent="  ", break_on_hyphens=False))
