"""Takes a templated prompt apart: retrieved passages, the person's question, and the fixed rest."""

import re
from dataclasses import dataclass
from typing import Any

from driftline_evaluator.tasks import headings
from driftline_evaluator.tasks.headings import section_end, tagged
from driftline_evaluator.tasks.pattern_set import PatternSet
from driftline_evaluator.tasks.settings import TasksSettings, compile_pattern

PASSAGES_PLACEHOLDER = "{passages}"

_SPEAKER_STARTS = ("User:", "Human:", "Q:", "用户", "客户", "问：")
_NAME = r"(?:文档|资料|片段|段落|来源|参考(?:资料)?|知识|document|doc|passage|source|chunk|webpage)"
_LABELLED_ITEM = re.compile(
    rf"^[ \t]{{0,4}}(?:[\[【]{_NAME}? ?\d{{1,3}}(?: begin)?[\]】][:：]?|{_NAME} ?\[?\d{{1,3}}\]? ?[:：])",
    re.IGNORECASE | re.MULTILINE,
)
_LIST_ITEM = re.compile(r"^(?:\d{1,2}(?:\. |[、)）]|\.(?=[^\d\s]))|[-*•] )", re.MULTILINE)
_RULE = re.compile(r"^[ \t]*(?:[-=*_]{3,}|```\w*|\"\"\"|''')[ \t]*$", re.MULTILINE)
_ANY_TAG = re.compile(r"</?[A-Za-z_][\w-]*(?:\s[^<>]{0,300})?>")
_NOTHING = re.compile(
    r"[(（\[]?(?:无|暂无.{0,8}|空|未(?:找|检索)到.{0,10}|none|n/a|no \w+( \w+)? found)?[)）\]]?[。.]?", re.I
)
_INLINE_QUESTION = re.compile(
    r"(?:回答|解答)[^\n:：]{0,8}问题[:：]|问题是[:：]|answer (?:the|this|my) (?:\w+ )?(?:question|query):",
    re.I,
)
_ON_ANSWERING = re.compile(
    r"(?![\[【\d])[^\n]{0,40}?(?:回答|作答|编造|\b(?:answer|make (?:\w+ )?up|cite)\b)[^\n]{0,160}\Z",
    re.IGNORECASE,
)
_AFTER_PASSAGES = (
    headings.QUESTION_TAG,
    headings.HISTORY,
    headings.HISTORY_TAG,
    headings.RULES,
    headings.CLOSING_INSTRUCTION,
)
_AFTER_QUESTION = (
    headings.ANSWER,
    headings.PASSAGES,
    headings.MAYBE_PASSAGES,
    headings.PASSAGE_TAG,
    headings.SPEAKER,
    re.compile(re.escape(PASSAGES_PLACEHOLDER)),
    *_AFTER_PASSAGES,
)
_TEMPLATE_MARKS = PatternSet(
    (f"(?im){mark.pattern}", None)
    for mark in (
        headings.PASSAGES,
        headings.MAYBE_PASSAGES,
        headings.PASSAGE_TAG,
        headings.QUESTION_TAG,
        headings.HISTORY,
        headings.HISTORY_TAG,
        headings.SPEAKER,
        headings.ANSWER,
        headings.RETRIEVAL_INSTRUCTION,
        _LABELLED_ITEM,
    )
)


@dataclass(slots=True, frozen=True)
class PromptParts:
    template: str  # the text, with a placeholder where its passages were
    passages: tuple[str, ...] = ()
    question: str | None = None  # None where no template was recognised
    pattern: str = ""  # what found the passages: configured, tags, heading, numbered or instruction


@dataclass(slots=True, frozen=True)
class _Block:
    start: int
    end: int
    passages: list[str]


class PromptReader:
    def __init__(self, settings: TasksSettings) -> None:
        self._passage_patterns = [compile_pattern(each) for each in settings.passage_patterns]
        self._question_patterns = [compile_pattern(each) for each in settings.question_patterns]
        self._configured = bool(self._passage_patterns or self._question_patterns)

    def _may_be_template(self, text: str) -> bool:
        """One quick pass, which spares an ordinary message the many slow ones."""
        has_parts = "\n" in text or "</" in text or text.startswith(_SPEAKER_STARTS)
        return self._configured or (has_parts and bool(_TEMPLATE_MARKS.matches(text)))

    def read(self, text: str, *, from_user: bool) -> PromptParts:
        if not self._may_be_template(text):
            return PromptParts(text)
        pattern, blocks = self._find_passages(text, from_user)
        template = _with_placeholders(text, blocks)
        passages = tuple(passage for block in blocks for passage in block.passages)
        question = self._configured_question(text)
        if question is None:
            question = _marked_question(template, is_template=bool(blocks))
        if question is None and from_user:
            question = _unmarked_question(template) if blocks else _after_empty_history(template)
        return PromptParts(template, passages, question, pattern)

    def _find_passages(self, text: str, from_user: bool) -> tuple[str, list[_Block]]:
        for pattern in self._passage_patterns:
            if blocks := [_Block(*each.span(), [_captured(each)]) for each in pattern.finditer(text)]:
                return "configured", blocks
        if blocks := _tagged_blocks(text):
            return "tags", blocks
        if block := _headed_block(text, from_user):
            return "heading", [block]
        if block := _numbered_block(text, from_user):
            return "numbered", [block]
        if block := _instructed_block(text, from_user):
            return "instruction", [block]
        return "", []

    def _configured_question(self, text: str) -> str | None:
        for pattern in self._question_patterns:
            if matches := list(pattern.finditer(text)):
                return _captured(matches[-1])
        return None


def split_passages(block: str) -> list[str]:
    """By the strongest separator that the block uses: tags, labels, rules, list items, blank lines."""
    if inner := _tagged_blocks(block):
        return [passage for each in inner for passage in each.passages]
    pieces = [block]
    if _LABELLED_ITEM.search(block):
        pieces = _LABELLED_ITEM.split(block)[1:]
    elif len(ruled := [piece for piece in _RULE.split(block) if piece.strip()]) > 1:
        pieces = ruled
    elif _LIST_ITEM.match(block.lstrip()):
        pieces = _LIST_ITEM.split(block.lstrip())
    else:
        pieces = block.split("\n\n")
    cleaned = [_RULE.sub("", piece).strip() for piece in pieces]
    return [piece for piece in cleaned if not _NOTHING.fullmatch(piece)]


def _captured(match: Any) -> str:
    return str(next((group for group in match.groups() if group is not None), match.group())).strip()


def _tagged_blocks(text: str) -> list[_Block]:
    blocks: list[_Block] = []
    unclosed: set[str] = set()
    position = 0
    while opening := headings.PASSAGE_TAG.search(text, position):
        position = opening.end()
        span = None if opening[1] in unclosed else tagged(text, opening)
        if span is None:
            unclosed.add(opening[1])
        # An instruction that names the tags, as in "inside <context></context> tags", holds nothing.
        elif content := text[span[0] : span[1]]:
            position = span[1] + len(opening[1]) + len("</>")
            is_one = not opening[1].lower().endswith("s") and opening[1].lower().startswith(
                ("doc", "pas", "sou", "chu", "文档")
            )
            passages = [_ANY_TAG.sub(" ", content).strip()] if is_one else split_passages(content)
            blocks.append(_Block(opening.start(), position, [each for each in passages if each]))
    return blocks


def _block_from(text: str, start: int, from_user: bool) -> _Block:
    end = section_end(text, start, *_AFTER_PASSAGES)
    # Passages from an FAQ have question headings of their own; the person's comes last.
    if (asked := _last_question_heading(text)) and start <= asked.start() < end:
        end = asked.start()
    elif from_user and (
        speakers := [each for each in headings.SPEAKER.finditer(text, start, end) if each["user"]]
    ):
        if not speakers[-1]["short"]:
            end = speakers[-1].start()
    elif from_user and end == len(text) and not asked:
        end = _before_bare_question(text, start)
    end = _before_closing_words(text, start, end)
    return _Block(start, end, split_passages(text[start:end]))


def _before_closing_words(text: str, start: int, end: int) -> int:
    """An empty answer label, or a last paragraph on how to answer, is the template's."""
    end = start + len(text[start:end].rstrip())
    last_line = text.rfind("\n", start, end)
    if last_line > start and headings.ANSWER.fullmatch(text, last_line + 1, end):
        return last_line
    last_break = text.rfind("\n\n", start, end)
    return last_break if last_break > start and _ON_ANSWERING.match(text, last_break + 2, end) else end


def _before_bare_question(text: str, start: int) -> int:
    """With no heading and no words ahead of the passages, the last paragraph is the question."""
    last_break = text.rstrip().rfind("\n\n", start)
    if last_break <= start or _LABELLED_ITEM.match(text, last_break + 2):
        return len(text)
    asks = text.rstrip().endswith(("?", "？"))
    return last_break if asks or not _own_words(text[:start]) else len(text)


def _last_question_heading(text: str) -> re.Match[str] | None:
    """One that is followed by its answer belongs to a passage or an example."""
    found = list(headings.QUESTION.finditer(text))
    for heading in found[-1:] + found[:1]:
        end = section_end(text, heading.end(), headings.PASSAGES, headings.PASSAGE_TAG, headings.QUESTION)
        answer = headings.ANSWER.search(text, heading.end(), end)
        if answer is None or not text[answer.end() : end].strip():
            return heading
    return None


def _headed_block(text: str, from_user: bool) -> _Block | None:
    if heading := headings.PASSAGES.search(text):
        return _block_from(text, heading.end(), from_user)
    if heading := headings.MAYBE_PASSAGES.search(text):
        labelled = _LABELLED_ITEM.search(text, heading.end(), heading.end() + 40)
        if labelled or _last_question_heading(text) or headings.RETRIEVAL_INSTRUCTION.search(text):
            return _block_from(text, heading.end(), from_user)
    return None


def _numbered_block(text: str, from_user: bool) -> _Block | None:
    first = _LABELLED_ITEM.search(text)
    if first and (
        not from_user or _last_question_heading(text) or headings.RETRIEVAL_INSTRUCTION.search(text)
    ):
        return _block_from(text, first.start(), from_user)
    return None


def _instructed_block(text: str, from_user: bool) -> _Block | None:
    """Passages with no heading, between "use the following context" and the question or the end."""
    instruction = headings.RETRIEVAL_INSTRUCTION.search(text)
    if instruction is None or (from_user and not _last_question_heading(text)):
        return None
    if not re.search("following|below|以下|下面|下列|如下", instruction[0]):
        return None
    gap = re.compile(r"\n\n|\n-{3,}\n|[:：]\n").search(text, instruction.end())
    return _block_from(text, gap.end(), from_user) if gap else None


def _with_placeholders(text: str, blocks: list[_Block]) -> str:
    """Neighbouring blocks share one placeholder, so that their number does not show."""
    pieces: list[str] = []
    position = 0
    for block in blocks:
        between = text[position : block.start].strip()
        if between or not pieces:
            pieces += [between, PASSAGES_PLACEHOLDER]
        position = block.end
    return "\n".join([*pieces, text[position:].strip()]).strip() if blocks else text


def _marked_question(text: str, *, is_template: bool) -> str | None:
    for opening in reversed(list(headings.QUESTION_TAG.finditer(text))[-3:]):
        if (span := tagged(text, opening)) and span[1] > span[0]:
            return text[span[0] : span[1]].strip()
    speakers = list(headings.SPEAKER.finditer(text))
    awaits_answer = any(
        not text[each.end() :].strip() for each in [*speakers[-1:], *headings.ANSWER.finditer(text)][-2:]
    )
    is_lone_turn = (
        len(speakers) == 1 and speakers[0]["user"] and "\n" not in text[speakers[0].end() :].strip()
    )
    has_history = headings.HISTORY.search(text) or headings.HISTORY_TAG.search(text)
    if not (is_template or awaits_answer or is_lone_turn or has_history):
        return None
    marker = _last_question_heading(text) or _INLINE_QUESTION.search(text)
    marker = marker or next((each for each in reversed(speakers) if each["user"]), None)
    if marker is None:
        return None
    start = marker.end()
    question = text[start : section_end(text, start + 1, *_AFTER_QUESTION)]
    return _RULE.sub("", question).strip() or None


def _unmarked_question(template: str) -> str:
    before, _, after = template.rpartition(PASSAGES_PLACEHOLDER)
    return (
        _after_empty_history(after)
        or _own_words(after)
        or _own_words(before.replace(PASSAGES_PLACEHOLDER, ""))
    )


def _after_empty_history(text: str) -> str | None:
    """Once history has been taken out, or before there is any, its tags are all that is left of it."""
    if (opening := headings.HISTORY_TAG.search(text)) and (span := tagged(text, opening)):
        is_empty = _NOTHING.fullmatch(text[span[0] : span[1]].strip())
        return (_own_words(text[span[1] :].partition(">")[2]) or None) if is_empty else None
    return None


def _own_words(text: str) -> str:
    """Without the lines that are a template's headings and instructions."""
    fixed = (
        headings.PASSAGES,
        headings.MAYBE_PASSAGES,
        headings.CLOSING_INSTRUCTION,
        headings.RETRIEVAL_INSTRUCTION,
        _RULE,
    )
    return "\n".join(
        line for line in text.split("\n") if not any(each.search(line) for each in fixed)
    ).strip()
