"""Labelling the queue, one click or key for each task. The judge's verdict shows only afterwards."""

import base64
from dataclasses import dataclass, field

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from driftline_dashboard import address, api, formats
from driftline_dashboard.api import Json
from driftline_dashboard.filters import Filters
from driftline_dashboard.parts import actions
from driftline_dashboard.parts.blocks import badge, dotted, empty, facts, hinted, note, task_link
from driftline_dashboard.parts.figures import Glossary
from driftline_dashboard.parts.html import joined, show, tag
from driftline_dashboard.parts.transcript import Happening, transcript
from driftline_dashboard.parts.verdicts import pass_badge, verdict_card
from driftline_dashboard.words import language, t, term

_BATCH = 20


@dataclass
class Sitting:
    """The queue is held still, so that a key labels the task that is on the screen."""

    query: Json
    rubric: Json = field(default_factory=dict)
    items: list[Json] = field(default_factory=list)
    skipped: list[Json] = field(default_factory=list)
    done: list[Json] = field(default_factory=list)

    def refill(self) -> None:
        queue = api.client().get("review/queue", **self.query, limit=min(_BATCH + len(self.skipped), 2000))
        passed_over = {(each["task_id"], each["subject"]) for each in self.skipped}
        self.rubric = queue["rubric"]
        self.items = [
            each for each in queue["items"] if (each["task_id"], each["subject"]) not in passed_over
        ]


def show_labelling(filters: Filters, rubric: str, reviewer: str, tools: DeltaGenerator) -> None:
    query = filters.scope | {"rubric": rubric, "reviewer": reviewer}
    with tools:
        _sheets(query)
    sitting: Sitting | None = st.session_state.get("sitting")
    if sitting is None or sitting.query != query:
        st.session_state["sitting"] = sitting = Sitting(query)
    if not sitting.items:
        sitting.refill()
    left, right = st.columns([3, 2], gap="medium")
    with right:
        if sitting.items:
            with st.container(border=True):
                _ask(sitting)
        if sitting.done:
            _show_last(sitting)
    with left:
        _show_item(sitting)


def _show_item(sitting: Sitting) -> None:
    if not sitting.items:
        show(empty(t("review.empty"), t("review.empty_text")))
        return
    item = sitting.items[0]
    try:
        found = api.get("tasks/detail", id=item["task_id"])
    except api.NotFound:
        sitting.skipped.append(sitting.items.pop(0))
        st.rerun()
    is_about_turn = sitting.rubric["about"].startswith("unclear")
    pointed = {int(item["subject"]): [Happening("info", t("review.this_turn"))]} if is_about_turn else {}
    at = address.read_number("at") if address.read("at") else next(iter(pointed), 0)
    show(tag("div.scrolling", transcript(found["task"], found["session"], {}, pointed, at)))


def _ask(sitting: Sitting) -> None:
    item, rubric = sitting.items[0], sitting.rubric
    wording = rubric[language()] or rubric["en"] or rubric["zh"]
    part = hinted(badge("plain", term("queue", item["part"])), term("queue", f"{item['part']}_text"))
    show(
        note(dotted(part, item["app"], formats.moment(item["started"]), item["subject"])),
        tag("div.text.ask", wording["question"]),
    )
    # Keys name the item, so a second press meant for it cannot label the next one.
    key = f"{item['task_id']}-{item['subject']}-{len(sitting.done)}"
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        value = _answer(rubric["kind"], key)
        if st.button(t("review.skip"), key=f"skip-{key}", shortcut="S", type="tertiary"):
            sitting.skipped.append(sitting.items.pop(0))
            _turn()
    remark = st.text_input(t("common.note"), key=f"note-{key}")
    if value and actions.has_name(sitting.query["reviewer"]) and _save(sitting, item, value, remark):
        sitting.done.append(sitting.items.pop(0))
        _turn()
    show(
        tag(
            "div.record.muted", facts((term("level", name), text) for name, text in wording["levels"].items())
        )
    )


def _answer(kind: str, key: str) -> str:
    choices = {"scale": ["1", "2", "3", "4", "5"], "binary": ["pass", "fail"], "claims": ["pass"]}[kind]
    pressed = [
        value
        for value in choices
        if actions.button(
            t("review.all_supported") if kind == "claims" else term("level", value),
            key=f"{value}-{key}",
            shortcut=value[0],
        )
    ]
    if kind == "claims":
        with (
            st.form(f"share-{key}", border=False, clear_on_submit=True),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            share = st.text_input(t("review.share"), placeholder="3/4").strip()
            pressed += [share] * st.form_submit_button(t("common.save"), disabled=not actions.can_write())
    return pressed[0] if pressed else ""


def _save(sitting: Sitting, item: Json, value: str | None, remark: str = "") -> bool:
    label = {name: item[name] for name in ("task_id", "subject", "part")}
    label |= {
        "rubric": sitting.query["rubric"],
        "reviewer": sitting.query["reviewer"],
        "value": value,
        "note": remark,
    }
    return actions.attempt("review/labels", {"labels": [label]}) is not None


def _turn() -> None:
    if address.read("at"):
        address.write(at="")
    st.rerun()


def _show_last(sitting: Sitting) -> None:
    item = sitting.done[-1]
    show(_reveal(item, sitting))
    if actions.button(t("review.undo"), shortcut="U", icon=":material/undo:") and _save(sitting, item, None):
        sitting.done.pop()
        # Its verdict has been seen, so a new label on it could no longer measure the judge.
        sitting.items.insert(0, item | {"part": "useful"})
        _turn()


def _reveal(item: Json, sitting: Sitting) -> Markup:
    judged = api.get("judge/verdicts", task_id=item["task_id"])
    asked = sitting.query["rubric"], item["subject"]
    verdict = next((each for each in judged["verdicts"] if (each["rubric"], each["subject"]) == asked), None)
    label = next(
        (
            each
            for each in judged["labels"]
            if (each["rubric"], each["subject"], each["reviewer"]) == (*asked, sitting.query["reviewer"])
        ),
        {"passed": None},
    )
    if verdict is None or verdict["passed"] is None:
        reading = badge("unknown", t("verdict.none"))
    elif verdict["passed"] == label["passed"]:
        reading = badge("good", t("review.agrees"))
    else:
        reading = badge("warn", t("review.disagrees"))
    return joined(
        [
            tag(
                "div.head",
                tag("b", t("review.last")),
                tag("span.muted", t("review.done", n=len(sitting.done))),
            ),
            tag("p", task_link(item["task_id"], formats.shortened(item["question"], 80))),
            tag("div.legend", t("review.you_said"), pass_badge(label["passed"]), reading),
            verdict and verdict_card(verdict | {"evidence": [], "claims": []}, Glossary()),
        ]
    )


def _sheets(query: Json) -> None:
    with st.popover(t("review.sheet"), icon=":material/table:"):
        request = query | {"limit": 100, "language": language()}
        actions.download(
            t("review.download_sheet"), f"review-{query['rubric']}.xlsx", "GET", "review/sheet", request
        )
        sheet = st.file_uploader(t("review.upload_sheet"), actions.SHEET_TYPES)
        if sheet and actions.button(t("common.save"), key="save-sheet"):
            upload = {"name": sheet.name, "content": base64.b64encode(sheet.getvalue()).decode()}
            if saved := actions.attempt(
                "review/sheet", upload | {name: query[name] for name in ("reviewer", "rubric")}
            ):
                st.session_state.pop("sitting", None)
                actions.finish(t("review.labels_saved", count=saved["saved"]))
