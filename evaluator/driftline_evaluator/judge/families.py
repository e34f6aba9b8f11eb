"""Keeps a model from judging its own family's answers where another judge is at hand."""

import re

from pydantic import BaseModel

# In order: a distilled model such as deepseek-r1-distill-qwen writes like its teacher.
_FAMILIES = {
    "deepseek": r"deepseek",
    "claude": r"claude|anthropic|sonnet|opus|haiku",
    "gemini": r"gemini|gemma|palm",
    "qwen": r"qwen|qwq|qvq|tongyi",
    "glm": r"glm|zhipu",
    "kimi": r"kimi|moonshot",
    "mistral": r"[mx]istral|mixtral|codestral|devstral|ministral",
    "llama": r"(?<!o)llama",
    "gpt": r"gpt|codex|\bo[1-9]\b",
}


class JudgeName(BaseModel):
    model: str
    family: str = ""

    def is_kin_of(self, answered_by: str) -> bool:
        return bool(answered_by) and family_of(self.family or self.model) == family_of(answered_by)


def family_of(model: str) -> str:
    """For a model of no known family, the first word of its name."""
    name = model.lower().rpartition("/")[2]
    known = next((family for family, pattern in _FAMILIES.items() if re.search(pattern, name)), None)
    return known or re.split(r"[^a-z]", name)[0] or name


def choose_judge(judges: list[JudgeName], answered_by: str) -> JudgeName:
    return next((judge for judge in judges if not judge.is_kin_of(answered_by)), judges[0])
