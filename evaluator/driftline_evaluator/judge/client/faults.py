"""Tells apart the ways in which a judge's endpoint fails."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Literal

from pydantic import BaseModel, Field

FaultKind = Literal["key_rejected", "no_balance", "not_found", "refusing", "rate_limited", "unreachable"]

_NO_BALANCE = re.compile(
    r"insufficient[_ ](?:quota|balance|funds|credit)|credit balance|arrearage|余额不足|欠费", re.IGNORECASE
)
_BAD_KEY = re.compile(
    r"api[_ ]key[_ ](?:not valid|invalid)|(?:invalid|incorrect)[_ ]api[_ ]key", re.IGNORECASE
)
_NO_MODEL = re.compile(r"model[_ ]not[_ ](?:found|exist)|invalid model|unknown model", re.IGNORECASE)
_TOO_LONG = re.compile(
    r"context[_ ](?:length|window|size)|too long|too many tokens|input length|max_model_len", re.IGNORECASE
)
_LONGEST_RETRY_AFTER = 86_400.0


class Fault(BaseModel):
    """A failure of the judge as a whole, rather than of one question."""

    kind: FaultKind
    detail: str
    retry_after: float = Field(0, ge=0, le=_LONGEST_RETRY_AFTER)

    @property
    def may_pass(self) -> bool:
        return self.kind in ("rate_limited", "unreachable")


def fault_kind(status: int, body: str) -> FaultKind | None:
    """None where it is this request that the server objects to."""
    if status == 402 or _NO_BALANCE.search(body):
        return "no_balance"
    if status in (401, 403) or _BAD_KEY.search(body):
        return "key_rejected"
    if status in (404, 405) or status < 400 or _NO_MODEL.search(body):
        return "not_found"
    if status == 429:
        return "rate_limited"
    if status >= 500 and ("response_format" in body or "json_schema" in body):
        return None
    return "unreachable" if status >= 500 or status in (408, 409) else None


def is_too_long(status: int, body: str) -> bool:
    return status == 413 or bool(_TOO_LONG.search(body))


def retry_after(headers: Mapping[str, str]) -> float:
    """Seconds, from a number or a date."""
    text = headers.get("retry-after", "")
    try:
        if milliseconds := headers.get("retry-after-ms"):
            seconds = float(milliseconds) / 1000
        elif re.fullmatch(r"[\d.]+", text):
            seconds = float(text)
        else:
            seconds = parsedate_to_datetime(text).timestamp() - time.time()
    except ValueError:
        return 0.0
    return min(seconds, _LONGEST_RETRY_AFTER) if seconds > 0 else 0.0
