"""Sets quoted text aside, so that nothing inside it is read as wording."""

import json
import re
import unicodedata
from dataclasses import dataclass

HELD = "[\ue000-\uf8ff]"
"""Matches the one character that stands for a quotation."""

_FIRST_HELD = 0xE000
_MOST_QUOTATIONS = 2000
_QUOTED = re.compile(
    r"""“([^“”]*)”|„([^“”]*)[“”]|「([^」]*)」|『([^』]*)』|《([^》]*)》|【([^】]*)】|«([^»]*)»|`([^`]*)`
    |[\"＂“”]([^\"＂“”]*)[\"＂“”]
    |(?<![A-Za-z0-9])['‘’＇]((?:[^'‘’＇\n]|(?<=[A-Za-z])['’](?=[A-Za-z]))*)['‘’＇](?![A-Za-z0-9])""",
    re.VERBOSE,
)
_PATTERN_LEAD = r"(?>regexp?|regular expression|pattern|正则表达式|正则式?|match(?:es|ing)?|匹配)"
_SLASHED = re.compile(rf"({_PATTERN_LEAD}[\s:：]*)/((?:\\.|\[[^\]\n]*\]|[^/\\\n\[])+)/(i?)(?![A-Za-z])", re.I)
_BARE_PATTERN = re.compile(
    rf"({_PATTERN_LEAD}[\s:：]*+)(?!{_PATTERN_LEAD}|the |an? |[\"“'‘「`]|{HELD})"
    r"((?=[^\s；，。]*[\\\[^$*+|{])[^\s；，。]*[^\s；，。;,])",
    re.I,
)
_SCHEMA_LEAD = re.compile(r"schema[\s:：]*(?=\{)", re.I)


class NotUnderstood(ValueError):
    """Wording that gives no rule. The message, if any, says what to write instead."""


@dataclass
class Quotations:
    texts: list[str]

    def hold(self, text: str) -> str:
        if len(self.texts) >= _MOST_QUOTATIONS:
            raise NotUnderstood("it has too many quotations; use a named word list")
        self.texts.append(text)
        return chr(_FIRST_HELD + len(self.texts) - 1)

    def text_of(self, held: str) -> str:
        return self.texts[ord(held) - _FIRST_HELD]

    def restore(self, wording: str) -> str:
        return re.sub(HELD, lambda held: f"“{self.text_of(held[0])}”", wording)


def set_aside(cell: str) -> tuple[str, Quotations]:
    """The wording in half-width form, with one character for each quotation, pattern or schema."""
    quotations = Quotations([])
    wording = _hold_schema(re.sub(HELD, "", cell), quotations)

    def hold_pattern(found: re.Match[str]) -> str:
        ignore_case = "(?i)" if found.re is _SLASHED and found[3] else ""
        return f"{found[1]} regex {quotations.hold(ignore_case + found[2])}"

    pieces, position = [], 0
    for found in _leftmost(wording):
        quoted = found.re is _QUOTED
        held = quotations.hold(found[found.lastindex or 0]) if quoted else hold_pattern(found)
        pieces += [wording[position : found.start()], held]
        position = found.end()
    # A Chinese comma ends a clause more often than a Latin one does, so the two stay apart.
    parts = "".join([*pieces, wording[position:]]).split("，")
    return "，".join(unicodedata.normalize("NFKC", part) for part in parts), quotations


def _leftmost(wording: str) -> list[re.Match[str]]:
    """Quotations and patterns from left to right: each can hold the other's marks."""
    found: list[re.Match[str]] = []
    while len(found) <= _MOST_QUOTATIONS:
        position = found[-1].end() if found else 0
        candidates = [each.search(wording, position) for each in (_QUOTED, _SLASHED, _BARE_PATTERN)]
        first = min(filter(None, candidates), key=lambda each: each.start(), default=None)
        if first is None:
            break
        found.append(first)
    return found


def _hold_schema(wording: str, quotations: Quotations) -> str:
    lead = _SCHEMA_LEAD.search(wording)
    if lead is None:
        return wording
    try:
        _, end = json.JSONDecoder().raw_decode(wording, lead.end())
    except (ValueError, RecursionError):
        raise NotUnderstood("the schema is not valid JSON") from None
    return wording[: lead.end()] + quotations.hold(wording[lead.end() : end]) + wording[end:]
