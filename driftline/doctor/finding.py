"""What one check found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    check: Literal["config", "ports", "upstreams", "store", "judge", "disk"]
    subject: str
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    fix: str = ""
