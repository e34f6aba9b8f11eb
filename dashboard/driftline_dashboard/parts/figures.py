"""A figure with its interval, its unknowns and its definition."""

from collections.abc import Sequence

from markupsafe import Markup

from driftline_dashboard import api, formats
from driftline_dashboard.api import Json
from driftline_dashboard.parts.blocks import Tone, badge, dotted, hinted, stacked
from driftline_dashboard.parts.html import Content, joined, tag
from driftline_dashboard.parts.sparkline import sparkline
from driftline_dashboard.words import t, term, translated

READING_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "changed": "info", "unclear": "plain"}
_SHOWN_ON_CARDS = ("uncalibrated", "borrowed", "stale", "judge_at_chance", "biased_sources", "lower_bound")


class Glossary:
    """The evaluator's own words for its figures, in the viewer's language."""

    def __init__(self) -> None:
        self._all = api.get("metrics/definitions")
        self.figures: dict[str, Json] = {each["name"]: each for each in self._all["figures"]}

    def title(self, metric: str) -> str:
        return translated(self.figures[metric], "title") if metric in self.figures else term("figure", metric)

    def meaning(self, metric: str) -> str:
        return translated(self.figures[metric], "text") if metric in self.figures else term("meaning", metric)

    def unit(self, metric: str) -> str:
        if metric in self.figures:
            return str(self.figures[metric]["unit"])
        counts = ("answer_chars", "tool_calls_per_task", "mrr", "ndcg")
        return "ms" if metric.endswith("_ms") else "count" if metric in counts else "share"

    def name(self, metric: str) -> Markup:
        return hinted(self.title(metric), self.meaning(metric))

    def cause(self, name: str) -> str:
        known = self._all["causes"].get(name)
        return translated(known, "text") if known else term("cause", name)

    def note(self, name: str) -> str:
        return translated(self._all["notes"][name], "text")

    def causes(self, figure: Json) -> str:
        counts = sorted(figure["unknown_by_cause"].items(), key=lambda pair: -pair[1])
        return t("common.comma").join(
            t("figure.counted", name=self.cause(cause), n=count) for cause, count in counts
        )


def estimate(found: Json, unit: str, *, signed: bool = False) -> Markup:
    """For a table: the value, with its interval below."""
    if found["value"] is None:
        return unknown()
    value = (formats.change if signed else formats.amount)(found["value"], unit)
    return stacked(value, dotted(formats.interval(found, unit, signed=signed), _unknown_share(found)))


def known(value: float | None, unit: str = "count") -> Content:
    return unknown() if value is None else formats.amount(value, unit)


def unknown() -> Markup:
    return tag("span.unknown-value", t("common.unknown"))


def tile(title: Content, value: Content, below: Content = None) -> Markup:
    return tag("div.card", tag("div.title", title), tag("div.value", value), tag("div.detail", below))


def figure_card(
    figure: Json, glossary: Glossary, trend: Json | None = None, history: Sequence[Json] = ()
) -> Markup:
    metric = figure["metric"]
    unit = glossary.unit(metric)
    title = tag(
        "div.title", hinted(glossary.title(metric), glossary.meaning(metric), *_evidence(figure, glossary))
    )
    if figure["value"] is None:
        why = glossary.causes(figure) or t("figure.nothing_to_measure")
        return tag("div.card.is-unknown", title, tag("div.value", unknown()), tag("div.detail", why))
    return tag(
        "div.card",
        title,
        tag("div.value", formats.amount(figure["value"], unit), tag("small", formats.interval(figure, unit))),
        tag("div.detail", dotted(t("figure.decided", n=figure["n"]), _unknowns(figure, glossary))),
        tag("div.detail", _aims(figure, unit)),
        tag("div.flags", _trend(trend, unit), _flags(figure, glossary)),
        sparkline(history),
    )


def _unknown_share(figure: Json) -> str:
    share = figure.get("unknown_share")
    return t("figure.unknown_share", share=formats.amount(share, "share")) if share else ""


def _unknowns(figure: Json, glossary: Glossary) -> Content:
    if not figure["unknown_share"]:
        return t("figure.none_unknown")
    unit = glossary.unit(figure["metric"])
    bounds = formats.interval({"low": figure["least"], "high": figure["most"]}, unit)
    return hinted(
        _unknown_share(figure), glossary.causes(figure), bounds and t("figure.bounds", bounds=bounds)
    )


def _evidence(figure: Json, glossary: Glossary) -> list[str]:
    sources = [
        t("figure.counted", name=term("source", name), n=count)
        for name, count in figure["sources"].items()
        if count
    ]
    return [
        t("figure.sources", sources=t("common.comma").join(sources)) if sources else "",
        t("figure.not_sampled", n=figure["not_sampled"]) if figure["not_sampled"] else "",
        *(glossary.note(name) for name in figure["notes"] if name not in _SHOWN_ON_CARDS),
    ]


def _aims(figure: Json, unit: str) -> Markup:
    names = [name for name in ("baseline", "target") if figure[name] is not None]
    return dotted(*(f"{term('figure', name)} {formats.amount(figure[name], unit)}" for name in names))


def _flags(figure: Json, glossary: Glossary) -> Markup:
    flags = [
        hinted(term("flag", name), glossary.note(name)) for name in figure["notes"] if name in _SHOWN_ON_CARDS
    ]
    if figure["calibration"] == "calibrated":
        before = formats.amount(figure["uncorrected"], "share")
        flags.append(hinted(t("flag.calibrated"), t("figure.corrected", n=figure["labels"], before=before)))
    return joined(flags)


def _trend(trend: Json | None, unit: str) -> Markup | None:
    if not trend or trend["change"]["value"] is None:
        return None
    moved, reading = trend["change"], trend["reading"]
    text = term("reading", reading)
    if reading != "unclear":
        text += " " + formats.change(moved["value"], unit)
    explanation = t(
        "figure.trend",
        change=formats.change(moved["value"], unit),
        interval=formats.interval(moved, unit, signed=True),
        previous=formats.amount(trend["previous"]["value"], unit),
    )
    return hinted(badge(READING_TONES[reading], text), explanation)
