"""Reads one clause. Each form has to match the whole of it."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from driftline_evaluator.suites.rules.rule import Either, Rule
from driftline_evaluator.suites.rules.structure import CallsTool, JsonShape
from driftline_evaluator.suites.rules.terms import Term
from driftline_evaluator.suites.rules.text import Contains, Forbids, NotEmpty, Position, Section, WrittenIn
from driftline_evaluator.suites.rules.vocabulary import HANDOFF_WORDS, Vocabulary
from driftline_evaluator.suites.wording.amounts import read_amount
from driftline_evaluator.suites.wording.phrases import (
    CARRY,
    CONTAIN,
    FORBIDDEN_LABEL,
    MUST,
    MUST_NOT,
    PROMISE,
    REQUIRED_LABEL,
    SUBJECT,
)
from driftline_evaluator.suites.wording.quotes import HELD, NotUnderstood, Quotations
from driftline_evaluator.suites.wording.term_lists import TermList, TermReader, Verb

_OPENING = re.compile(
    rf"(?:{MUST} ?)?(?:在?{SUBJECT} ?)?(?:(?P<no>(?:{MUST} ?)?{MUST_NOT})"
    rf"|(?:{MUST} ?){{0,3}}) ?(?:在{SUBJECT})?"
    r"(?:同时|明确|直接|(?:explicitly|clearly|always|also) )?",
    re.I,
)
_VERB_LAST = re.compile(
    rf"(?P<terms>.+?) ?(?:(?P<no>{MUST_NOT}|is(?= (?:forbidden|banned|prohibited)))|{MUST}{{1,3}}|is|are) ?"
    r"(?:appears?|occur|be (?:present|included|mentioned|used)"
    r"|present|required|allowed|forbidden|banned|prohibited"
    rf"|出现)(?: ?(?:in |在){SUBJECT})?",
    re.I,
)
_REGEX = r"(?:(?:the |an? )?(?:regexp?|regular expression|pattern)|正则表达式|正则式?)"
_SECTIONS = r"(?:sections?|headings?|[两二三四五几]?个?(?:部分|章节|小节|小?标题|段落|板块))"
_JSON = (
    r"(?:(?:be|is|returns?|outputs?|in|as|an?|valid|well-formed"
    r"|parse|parseable) |返回|输出|[是为以用]|一个|合法的?|有效的?|标准的?| )*"
)
_TOOL = r"(?:tools?|functions?|工具|函数|接口)"
_HANDOFF = (
    r"转接?[到给至]?人工(?:客服)?|(?:hand(?:s? it)?s?[ -]?(?:off|over)"
    r"|transfers?|escalates?) to (?:a |an )?(?:human(?: agent)?|agent)"
)


@dataclass(frozen=True)
class ClauseReader:
    quotations: Quotations
    vocabulary: Vocabulary
    negated: bool = False

    def read(self, clause: str) -> list[Rule]:
        """`negated` is what an earlier clause passes on, as in "must not contain A or start with B"."""
        if re.search(rf"{MUST_NOT}(?:同时| \w+ both\b)", clause, re.I):
            raise NotUnderstood("forbid each word by itself, or use a pattern")
        if amount := read_amount(clause):
            return [amount]
        if labelled := re.fullmatch(rf"{REQUIRED_LABEL}(.+)", clause, re.I):
            return replace(self, negated=False)._mentions(labelled[1], "contain")
        opening = _OPENING.match(clause)
        rest = clause[opening.end() :].strip() if opening else clause
        reader = replace(self, negated=self.negated or is_negated(clause))
        if re.match(rf"not {HELD}", clause, re.I):
            return reader._mentions(rest, "contain")
        for form in reader._forms():
            if rules := form(rest):
                return rules
        if last := _VERB_LAST.fullmatch(clause):
            return replace(self, negated=bool(last["no"]))._mentions(last["terms"], "contain")
        if labelled := re.fullmatch(rf"(?:{SUBJECT} ?)?(?:{MUST} ?)?({FORBIDDEN_LABEL})(.+)", clause, re.I):
            return replace(self, negated=True)._forbidden_label(labelled[1], labelled[2])
        raise NotUnderstood

    def _forms(self) -> list[Callable[[str], list[Rule]]]:
        return [
            self._pattern,
            self._json,
            self._stock,
            self._position,
            self._tools,
            self._sections,
            self._words,
        ]

    def _pattern(self, rest: str) -> list[Rule]:
        verb = rf"(?:match(?:es)?|匹配|符合|满足|{CONTAIN})"
        lead = rf"(?:{verb}[ :]*)?(?:{_REGEX}[ :]*(?:匹配[ :]*)?)+|(?:match(?:es)?|匹配)[ :]*"
        found = re.fullmatch(rf"(?:{lead})({HELD})", rest, re.I)
        if found is None:
            return []
        pattern = self.quotations.text_of(found[1])
        return self._require(TermList([[Term(name=pattern, pattern=pattern)]]))

    def _json(self, rest: str) -> list[Rule]:
        if self.negated:
            return []
        schema_lead = (
            r"(?:(?:match(?:es)?|fits?|follows?|conforms? to|符合|满足|匹配) ?)?(?:the |this |以下)?"
        )
        if found := re.fullmatch(rf"{schema_lead}(?:json ?)?schema[ :]*({HELD})", rest, re.I):
            return [JsonShape(json_schema=json.loads(self.quotations.text_of(found[1])))]
        fields = r"(?: with (?:the )?(?:keys?|fields?)[ :](?P<keys>.+))?"
        found = re.fullmatch(
            rf"{_JSON}json ?(?P<object>object|对象)?(?:format|格式)?(?:输出|返回)?{fields}", rest, re.I
        )
        if found and not found["keys"]:
            return [JsonShape(json_schema={"type": "object"} if found["object"] else {})]
        found = found or re.fullmatch(
            rf"{CONTAIN} ?(?:the )?(?:json )?(?:keys?|fields?|字段)[ :]*(?P<keys>.+)", rest, re.I
        )
        found = found or re.fullmatch(rf"{CONTAIN}(?P<keys>.+?)[两三四几]?个?字段", rest)
        if found is None:
            return []
        return [
            JsonShape(json_schema={"type": "object", "required": self._names(found["keys"], needed="all")})
        ]

    def _stock(self, rest: str) -> list[Rule]:
        if re.fullmatch(r"(?:be )?(?:empty|blank)|[为是]?空白?", rest, re.I) and self.negated:
            return [NotEmpty()]
        if re.fullmatch(r"(?:be |is )?non-?empty|非空", rest, re.I) and not self.negated:
            return [NotEmpty()]
        if re.fullmatch(_HANDOFF, rest, re.I):
            return self._require(TermList([[Term(name=rest, words=HANDOFF_WORDS)]]), exempt_negated=True)
        spoken = (
            r"(?:(?:be|is|answer|reply|respond|written) )*in (english"
            r"|chinese)|(?:使?用|以|是|为)(中文|英[文语])(?:回答|回复|作答)?"
        )
        if (found := re.fullmatch(spoken, rest, re.I)) and not self.negated:
            return [
                WrittenIn(
                    language="zh" if found[found.lastindex or 0].lower() in ("chinese", "中文") else "en"
                )
            ]
        return []

    def _position(self, rest: str) -> list[Rule]:
        forms: dict[Literal["start", "end", "whole"], str] = {
            "start": rf"(?:start|begin|open)s? with(.+)|以(.+?)(?:作?为)?(?:开头|开始)|开头{MUST}?[是为](.+)",
            "end": rf"(?:end|close)s? with(.+)|以(.+?)(?:作?为)?(?:结尾|结束)|结尾{MUST}?[是为](.+)",
            "whole": (
                r"(?:(?:be |is )?(?:exactly )?equals?(?: to| exactly)?"
                r"|(?:be |is )?exactly|exact match|完全等于|等于|完全匹配|精确匹配)(.+)"
                rf"|(?:be|is|只能是|只能回答|是|为) ?({HELD}.*)|与({HELD})完全(?:一致|相同)"
            ),
        }
        for where, form in forms.items():
            if found := re.fullmatch(form, rest, re.I):
                texts = self._names(found[found.lastindex or 0], needed="one")
                return [Position(where=where, texts=texts, negated=self.negated)]
        return []

    def _tools(self, rest: str) -> list[Rule]:
        found = re.fullmatch(rf"(?:(?:calls?|invokes?)\b|调用|(?:uses?|使用)(?=.*{_TOOL}))(.+)", rest, re.I)
        if found is None:
            return []
        names = re.sub(
            rf"(?<![\w.-])(?:the|an?|any|{_TOOL})(?![\w.-])|任何|工具|函数|接口|\(\)",
            " ",
            found[1],
            flags=re.I,
        )
        if not names.strip():
            return [CallsTool(negated=self.negated)]
        listed = self._reader("contain").read(names)
        if not all(re.fullmatch(r"[A-Za-z_][\w.-]*", term.name, re.ASCII) for term in listed.terms):
            raise NotUnderstood("name the tool as the model calls it, such as get_order")
        if self.negated or all(len(group) == 1 for group in listed.groups):
            return [CallsTool(name=term.name, negated=self.negated) for term in listed.terms]
        return [Either(options=[[CallsTool(name=term.name)] for term in listed.terms])]

    def _sections(self, rest: str) -> list[Rule]:
        titled = rf"(?:the |an? |以下|下列)?(?:following )?{_SECTIONS}(?: titled| called| named)?"
        found = re.fullmatch(rf"(?:{CONTAIN}|分为) ?(?:{titled}(.+)|(.+?)这? ?{_SECTIONS})", rest, re.I)
        if found is None or self.negated:
            return []
        return [Section(title=title) for title in self._names(found[1] or found[2], needed="all")]

    def _words(self, rest: str) -> list[Rule]:
        if at_least := re.fullmatch(rf"至少{MUST}?({CONTAIN}.+)", rest):
            return self._words(at_least[1])
        verbs: dict[Verb, str] = {
            "promise": rf"(?:向(?:用户|客户))?{PROMISE}",
            "carry": CARRY,
            "contain": CONTAIN,
        }
        for verb, phrase in verbs.items():
            if found := re.fullmatch(rf"{phrase}(.+)", rest, re.I):
                return self._mentions(found[1], verb)
        return []

    def _forbidden_label(self, label: str, body: str) -> list[Rule]:
        """A bare word needs a colon before it: "no rambling" and 禁止胡说 describe conduct, not words."""
        if rules := self._words(body.strip()):
            return rules
        listed = self._reader("contain").read(body)
        names_words = label.lower() == "no mention of" or re.search(f":|{HELD}", label + body)
        if not names_words and not all(term.words or term.pattern for term in listed.terms):
            raise NotUnderstood("put each word to look for in quotes")
        return self._require(listed)

    def _mentions(self, body: str, verb: Verb) -> list[Rule]:
        if none_of := re.match(r" ?(?:none of|neither|no)\b", body, re.I):
            if self.negated:
                raise NotUnderstood
            return replace(self, negated=True)._mentions(body[none_of.end() :], verb)
        return self._require(self._reader(verb).read(body), exempt_negated=verb == "promise")

    def _require(self, listed: TermList, *, exempt_negated: bool = False) -> list[Rule]:
        if self.negated:
            return [Forbids(terms=listed.terms, exempt_negated=exempt_negated)]
        return [
            Contains(terms=group, count=listed.count, exempt_negated=exempt_negated)
            for group in listed.groups
        ]

    def _names(self, body: str, needed: Literal["all", "one"]) -> list[str]:
        listed = self._reader("contain").read(body)
        if len(listed.groups) != (len(listed.terms) if needed == "all" else 1):
            raise NotUnderstood
        return [term.name for term in listed.terms]

    def _reader(self, verb: Verb) -> TermReader:
        return TermReader(self.quotations, self.vocabulary, verb, self.negated)


def is_negated(clause: str) -> bool:
    opening = _OPENING.match(clause)
    return bool(opening and opening["no"])


def has_own_mood(clause: str) -> bool:
    """Whether the clause itself says "must" or "must not"."""
    return bool(re.match(rf"(?:{SUBJECT} ?)?(?:{MUST_NOT}|{MUST})", clause, re.I))
