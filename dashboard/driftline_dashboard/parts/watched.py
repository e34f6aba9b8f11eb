"""A watched figure's chart and state, and the changes that are marked on it."""

import re
from collections.abc import Sequence

from markupsafe import Markup

from driftline_dashboard import address, api, formats
from driftline_dashboard.api import Json
from driftline_dashboard.parts import charts
from driftline_dashboard.parts.blocks import Tone, badge, empty, hinted, table
from driftline_dashboard.parts.figures import Glossary
from driftline_dashboard.parts.html import joined, link, show, tag
from driftline_dashboard.words import t, term, translated

Marks = Sequence[tuple[int, Json]]

_MOST_MARKS = 15
_TONES: dict[str, Tone] = {
    "alerting": "bad",
    "stable": "good",
    "learning": "info",
    "too_little_data": "unknown",
}


def find_marks(period: Json, app: str) -> Marks:
    """The latest, numbered as charts show them."""
    marks = sorted(api.get("drift/marks", **period, app=app)["marks"], key=lambda mark: mark["time"])
    return list(enumerate(marks, 1))[-_MOST_MARKS:]


def cause_text(cause: Json) -> str:
    """Without the kind that it opens with, for where the kind stands beside it."""
    text = re.split(": |：", translated(cause, "text"), maxsplit=1)[-1]
    return text[:1].upper() + text[1:] if text.startswith("the ") else text


def mark_table(marks: Marks) -> Markup:
    rows = [
        [
            joined([tag("b", number), tag("span.tight", formats.moment(mark["time"]))], " · "),
            term("kind", mark["change"]["kind"]),
            mark["app"],
            joined([cause_text(mark["change"]), _diff_link(mark["change"])], " "),
        ]
        for number, mark in marks
    ]
    return table([t("common.time"), t("common.kind"), t("dimension.app"), t("drift.change")], rows)


def show_watched(query: Json, marks: Marks, glossary: Glossary) -> None:
    found = api.get("drift/series", **query)
    figure = found["figure"]
    title = hinted(tag("b", translated(figure, "title")), glossary.meaning(figure["metric"]))
    show(tag("div.head", title, _state(figure)))
    if any(point["value"] is not None for point in found["points"]):
        charts.over_time(found["points"], figure["unit"], marks)
    else:
        show(empty(t("common.unknown"), t("figure.nothing_to_measure")))


def _state(figure: Json) -> Markup:
    state = badge(_TONES[figure["state"]], term("state", figure["state"]))
    if figure["alert_id"]:
        return link(address.to_page("drift", alert=figure["alert_id"]), state)
    explanation = [term("state_text", figure["state"])]
    if figure["ready_at"]:
        explanation.append(t("drift.ready_at", day=formats.day(figure["ready_at"])))
    if figure["baseline_since"] and figure["baseline_until"]:
        days = formats.day(figure["baseline_since"]), formats.day(figure["baseline_until"])
        explanation.append(t("drift.baseline_period", first=days[0], last=days[1]))
    if figure["detectable_change"] is not None:
        explanation.append(
            t("drift.detectable", change=formats.change(figure["detectable_change"], "share").lstrip("+"))
        )
    return tag("span.number", hinted(state, *explanation))


def _diff_link(change: Json) -> Markup | None:
    if change["trait"] not in ("prompt", "tools"):
        return None
    return link(address.to_page("drift", old=change["old"], new=change["new"]), t("drift.see_diff"))
