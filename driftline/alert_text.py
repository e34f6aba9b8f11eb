"""Alerts and the state of watching, for people at a terminal."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import Any

from driftline.output import local_time, print_table, print_text
from driftline_evaluator.drift.explain.wording import figure_name, show

_SHOWN = 3


def print_alerts(alerts: Sequence[Any], zone: tzinfo) -> None:
    for alert in alerts:
        print_text(f"{alert['title']}  [{alert['status']}, id {alert['id']}]")
        for label, text in _details(alert, zone):
            print_text(f"  {label:<9}{' '.join(text.split())}")
        print_text()


def print_watching(watching: Any, zone: tzinfo) -> None:
    """Never says that all is well where nothing could have been seen."""
    if not watching["figures"]:
        print_text("Too little data: there are no finished hours of tasks to watch yet.")
        return
    rows = [(figure["title"], _state(figure, zone), _detectable(figure)) for figure in watching["figures"]]
    title = f"As of {_minute(watching['as_of'], zone)}"
    print_table(["figure", "state", "smallest change seen in a week"], rows, title)
    print_text(f"Chance of any false alert in 90 days: at most {watching['false_alarm_budget']:.0%}.")
    if pin := watching["pin"]:
        print_text(f"The baseline is pinned: {_minute(pin['since'], zone)} to {_minute(pin['until'], zone)}.")


def print_topics(report: Any) -> None:
    rows = [
        (
            topic["name"],
            topic["tasks"],
            *(show("topic_share", topic[side]["value"]) for side in ("before", "recent")),
            topic["cases"],
            "growing, and no case covers it" if topic["uncovered"] else "growing" * topic["growing"],
        )
        for topic in report["topics"]
    ]
    print_table(["topic", "tasks", "before", "last week", "eval cases", ""], rows)


def _details(alert: Any, zone: tzinfo) -> list[tuple[str, str]]:
    metric = alert["metric"]
    when = f"began {_minute(alert['since'], zone)}, found {_minute(alert['detected_at'], zone)}"
    lines = [("when", when + (f", ended {_minute(alert['ended_at'], zone)}" if alert["ended_at"] else ""))]
    if alert["before"] is not None:
        before, after = (_interval(metric, alert[side]) for side in ("before_estimate", "after_estimate"))
        lines.append(("95%", f"before {before}, after {after}"))
    lines += [("cause", cause) for cause in alert["causes"]]
    if (split := alert["split"]) and split["within"]["value"] is not None:
        mix, within = (show(split["metric"], value) for value in (split["mix"], split["within"]["value"]))
        name = figure_name(split["metric"]).title.lower()
        lines.append(("split", f"{name}: {mix} from the mix of categories, {within} within them"))
    if slices := alert["slices"][:_SHOWN]:
        lines.append(
            (
                "slices",
                ", ".join(f"{each['dimension']} {each['name']} ({each['explains']:.0%})" for each in slices),
            )
        )
    if moves := list(dict.fromkeys(f"{each['metric']} {each['direction']}" for each in alert["also"])):
        lines.append(("also", ", ".join(moves[: 2 * _SHOWN])))
    if alert["examples"]:
        lines.append(("tasks", " ".join(alert["examples"][:_SHOWN])))
    return lines


def _interval(metric: str, estimate: Any) -> str:
    return f"{show(metric, estimate['low'])} to {show(metric, estimate['high'])} (n={estimate['n']})"


def _state(figure: Any, zone: tzinfo) -> str:
    state = str(figure["state"]).replace("_", " ")
    waiting = figure["ready_at"] and figure["state"] != "alerting"
    return f"{state}; ready {_minute(figure['ready_at'], zone)}" if waiting else state


def _detectable(figure: Any) -> str:
    change = figure["detectable_change"]
    return "" if change is None else f"{change * 100:.1f} points"


def _minute(time: str, zone: tzinfo) -> str:
    return local_time(time, zone)[:-3]
