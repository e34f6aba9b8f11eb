"""The first result: what was read, and what it shows of effort, tools and Skills."""

from driftline.output import print_text
from driftline_evaluator.api.client import Api
from driftline_evaluator.histories.importer import Tally


def describe(tally: Tally) -> str:
    parts = []
    if sessions := tally.added + tally.updated + tally.unchanged:
        split = f"{tally.added:,} new, {tally.updated:,} updated, {tally.unchanged:,} unchanged"
        parts.append(f"{_counted(sessions, 'session')} ({split})")
    if tally.exchanges:
        parts.append(_counted(tally.exchanges, "HTTP exchange"))
    if tally.events:
        parts.append(_counted(tally.events, "event"))
    text = f"Read {_counted(tally.files, 'file')}: {', '.join(parts) or 'no session'}."
    if tally.problems:
        text += f" {_counted(tally.problems, 'problem')}, named above."
    if tally.ignored_files:
        text += f" Passed over {_counted(tally.ignored_files, 'file')} of no known format."
    return text


def print_report(api: Api, tally: Tally) -> None:
    print_text(describe(tally))


def _counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"
