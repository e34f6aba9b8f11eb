"""The figures that are watched, in the order in which they may lead an alert, and what each may spend."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np

from driftline_evaluator.drift.clock import WEEK
from driftline_evaluator.drift.detect.series import Floats

LOG_SCALE = 20
"""An amount is scored as log(1 + amount / unit) / LOG_SCALE, which tames its tail and stays below 1."""

CATEGORY_SHARE = "category_share"
TOPIC_SHARE = "topic_share"
UNKNOWN_RATE = "unknown_rate"


class Tier(IntEnum):
    OUTCOME = 0
    PROCESS = 1
    TRAFFIC = 2
    RESOURCES = 3


@dataclass(frozen=True)
class Watched:
    metric: str
    tier: Tier
    share: float  # of the false-alarm budget
    worse: Literal["up", "down"] = "up"
    scale: Literal["rate", "amount", "share"] = "rate"
    of_assets: bool = False  # an asset's own figure, which has no other slices
    lag: int = 0  # blocks until a task's value is final

    @property
    def step(self) -> float:
        """The score of a typical event, in a series that is mostly 0."""
        return 0.1 if self.scale == "amount" else 1.0

    def least_change(self, before: Floats) -> Floats:
        """Heavy traffic proves changes that matter to nobody."""
        if self.scale == "share":
            return np.full_like(before, 0.05)
        if self.scale == "amount":
            return np.minimum(math.log(1.1) / LOG_SCALE, before / 4)
        return np.minimum(0.02, np.minimum(before, 1 - before) / 2)


_ALL = (
    Watched("success_rate", Tier.OUTCOME, 0.40, "down"),
    Watched("intervention_rate", Tier.OUTCOME, 0.10),
    Watched("autonomy_rate", Tier.OUTCOME, 0.04, "down"),
    Watched("faithfulness", Tier.OUTCOME, 0.05, "down"),
    Watched("takeover_rate", Tier.OUTCOME, 0.03),
    Watched("rework_rate", Tier.OUTCOME, 0.02, lag=WEEK),
    Watched("red_line_rate", Tier.OUTCOME, 0.005),
    Watched("yellow_line_rate", Tier.OUTCOME, 0.02),
    Watched("interventions_per_task", Tier.OUTCOME, 0.01, scale="amount"),
    Watched("error_rate", Tier.PROCESS, 0.025),
    Watched("task_error_rate", Tier.PROCESS, 0.005),
    Watched("tool_success_rate", Tier.PROCESS, 0.04, "down", of_assets=True),
    Watched("parameter_correctness", Tier.PROCESS, 0.01, "down", of_assets=True),
    Watched("hit_rate", Tier.PROCESS, 0.01, "down", of_assets=True),
    Watched("adherence", Tier.PROCESS, 0.005, "down", of_assets=True),
    Watched("selection_precision", Tier.PROCESS, 0.005, "down", of_assets=True),
    Watched("retry_rate", Tier.PROCESS, 0.02),
    Watched("retry_rate_transport", Tier.PROCESS, 0.002),
    Watched("retry_rate_regeneration", Tier.PROCESS, 0.002),
    Watched("retry_rate_tool", Tier.PROCESS, 0.002),
    Watched("retry_rate_loop", Tier.PROCESS, 0.002),
    Watched("faithfulness_screen", Tier.PROCESS, 0.01, "down"),
    Watched("white_line_rate", Tier.PROCESS, 0.005),
    Watched(UNKNOWN_RATE, Tier.TRAFFIC, 0.02),
    Watched(CATEGORY_SHARE, Tier.TRAFFIC, 0.06, scale="share"),
    Watched(TOPIC_SHARE, Tier.TRAFFIC, 0.02, scale="share"),
    Watched("intervention_seconds", Tier.RESOURCES, 0.01, scale="amount"),
    Watched("handling_seconds", Tier.RESOURCES, 0.005, scale="amount"),
    Watched("out_of_scope_rate", Tier.RESOURCES, 0.002),
    Watched("task_cost", Tier.RESOURCES, 0.01, scale="amount"),
    Watched("task_latency_ms", Tier.RESOURCES, 0.01, scale="amount"),
    Watched("task_first_token_ms", Tier.RESOURCES, 0.005, scale="amount"),
    Watched("task_output_tokens", Tier.RESOURCES, 0.003, scale="amount"),
    Watched("task_input_tokens", Tier.RESOURCES, 0.002, scale="amount"),
    Watched("recovery_seconds", Tier.RESOURCES, 0.005, scale="amount"),
    Watched("recovery_cost", Tier.RESOURCES, 0.004, scale="amount"),
    Watched("answer_chars", Tier.RESOURCES, 0.005, scale="amount"),
    Watched("tool_calls_per_task", Tier.RESOURCES, 0.004, scale="amount"),
    Watched("tool_latency_ms", Tier.RESOURCES, 0.005, scale="amount", of_assets=True),
    Watched("result_use_rate", Tier.RESOURCES, 0.004, "down", of_assets=True),
    Watched("mrr", Tier.RESOURCES, 0.004, "down", of_assets=True),
    Watched("ndcg", Tier.RESOURCES, 0.002, "down", of_assets=True),
    Watched("implicit_use_rate", Tier.RESOURCES, 0.002, of_assets=True),
)
WATCHED = {each.metric: each for each in _ALL}


def gravity(metric: str) -> Tier:
    """Lowest is gravest. What only a rule watches is as grave as an outcome."""
    return WATCHED[metric].tier if metric in WATCHED else Tier.OUTCOME
