"""One pass: sum what changed, take the looks that are due, and bring the alerts up to date."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from driftline_evaluator.context import Context
from driftline_evaluator.drift.clock import DAY, WEEK, block_of, day_start
from driftline_evaluator.drift.detect.budget import LONGEST_WINDOW
from driftline_evaluator.drift.detect.compare import BASELINE_DAYS
from driftline_evaluator.drift.detect.incidents import Incident
from driftline_evaluator.drift.detect.series import Series, Span
from driftline_evaluator.drift.detect.watch import Policy, watch
from driftline_evaluator.drift.ledger import Ledger
from driftline_evaluator.drift.load import load_series
from driftline_evaluator.drift.policy import read_policy
from driftline_evaluator.drift.reconcile import reconcile, rewound
from driftline_evaluator.drift.states import save_states
from driftline_evaluator.drift.summing import DayTotals, safe_version, sum_days, summed_days
from driftline_evaluator.drift.topics.assign import assign_topics
from driftline_sql.work import read_state, write_state

NOTHING = 2**31
"""As `replay_from`, it takes no look again, and only renews the figures' states."""

_PROGRESS = "drift.progress"
_TASKS_END_WITHIN = timedelta(minutes=30)
_LATE_DAYS = 2  # what arrives within these is late, and the next look sees it; what is older is history
_DAYS_PER_REPLAY = 120


@dataclass
class _Progress:
    zone: str
    version: int = 0  # tasks and verdicts up to this one are summed
    next_look: int = 0
    last_block: int = -1  # the latest that holds a task
    last_past_block: int = -1  # the same, without tasks that are dated in the future


def update(context: Context, now: datetime, *, replay_from: int | None = None) -> None:
    """History that arrives after its time was looked at is replayed from there, as is a new pin."""
    with context.shared(Ledger).incident_lock:
        _Pass(context, now).run(replay_from)


class _Pass:
    def __init__(self, context: Context, now: datetime) -> None:
        self._context = context
        self._closed = block_of(now - _TASKS_END_WITHIN, context.settings.zone)
        self._today = block_of(now, context.settings.zone) // DAY
        zone = context.settings.timezone
        stored = read_state(context.store, _PROGRESS, {})
        self._progress = _Progress(**stored) if stored.get("zone") == zone else _Progress(zone)

    def run(self, replay_from: int | None) -> None:
        context, progress = self._context, self._progress
        changes = context.store.rows("drift/changed_days", after=progress.version, zone=progress.zone)
        changed = {row["day"] for row in changes}
        for row in changes:
            progress.last_block = max(progress.last_block, row["last_block"])
            if row["day"] <= self._today:
                progress.last_past_block = max(progress.last_past_block, row["last_block"])
        history = {day for day in changed if not self._today - _LATE_DAYS <= day <= self._today}
        present = min(progress.last_past_block + 1, self._closed)
        due = present >= progress.next_look or history or replay_from is not None
        if progress.last_block < 0 or not due:
            return

        old = summed_days(context)
        self._sum(changed, old)
        new = summed_days(context)
        rewritten = [day * DAY + 1 for day in history if new[day].differs_from(old.get(day, DayTotals()))]
        if replay_from is not None:
            rewritten.append(replay_from)
        first_look = min([progress.next_look, *rewritten])
        # Made-up history can be dated in the future. It is looked at, but the next look stays in the present.
        last_look = progress.last_block + 1 if progress.last_block // DAY > self._today else present
        days = [day for day, totals in new.items() if totals.tasks]
        assign_topics(
            context, [day for day in days if day in changed or day >= (first_look - 1) // DAY], last_look
        )
        if days:
            self._look(days, (first_look, last_look + 1))

        progress.next_look = max(progress.next_look, present + 1)
        newest = max((row["last_version"] for row in changes), default=0)
        progress.version = max(progress.version, safe_version(newest))
        write_state(context.store, _PROGRESS, asdict(progress))

    def _sum(self, changed: set[int], old: dict[int, DayTotals]) -> None:
        """The same days a week earlier are summed too: their rework is now final."""
        stale = set(old) if not self._progress.next_look else set()
        sum_days(self._context, changed | stale | {day - 7 for day in changed if day - 7 in old})

    def _look(self, days: list[int], looks: Span) -> None:
        context = self._context
        policy = read_policy(context)
        entries = [each for each in context.shared(Ledger).entries() if each.incident]
        incidents = rewound(deepcopy([each.incident for each in entries if each.incident]), looks[0])
        series: list[Series] = []
        last_look = looks[1] - 1
        # With no look due, the latest sums are still read for the figures' states.
        for part in list(_parts(days, looks)) or [(last_look + 1, last_look + 1)]:
            series = load_series(context, _needed(days[0], part, incidents, policy))
            watch(series, incidents, policy, part)
            last_look = part[1] - 1
        reconcile(context, entries, incidents, policy, last_look)
        save_states(context, series, incidents, policy, last_look)


def _parts(days: list[int], looks: Span) -> Iterator[Span]:
    """The looks in parts of bounded length, without those that no traffic is near."""
    first = looks[0]
    while coming := [day for day in days if (day + 1) * DAY + LONGEST_WINDOW > first]:
        first = max(first, coming[0] * DAY + 1)
        if first >= looks[1]:
            return
        end = min(first + _DAYS_PER_REPLAY * DAY, looks[1])
        yield first, end
        first = end


def _needed(first_day: int, looks: Span, incidents: list[Incident], policy: Policy) -> Span:
    onsets = [each.lead.onset for each in incidents if each.ending is None]
    start = min([looks[0] - LONGEST_WINDOW, *onsets]) - BASELINE_DAYS * DAY
    start = max(start, looks[0] - 60 * WEEK)
    if policy.baseline.pinned:
        start = min(start, policy.baseline.pinned[0])
    end = day_start(looks[1]) + DAY
    return min(max(day_start(start), first_day * DAY), end - DAY), end
