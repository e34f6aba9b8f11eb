"""The order and the roles of a session's captured calls, once all of them can be seen together."""

from collections import defaultdict

from driftline_evaluator.model.sessions import CallRole
from driftline_evaluator.sessions.clues import CONTINUING, REPEATING, Basis
from driftline_evaluator.sessions.keys import LinkKeys
from driftline_evaluator.sessions.links import Link
from driftline_sql.store import Row

Linked = tuple[Link, Row]


def in_causal_order(calls: list[Linked]) -> list[Linked]:
    """By time, but never before a predecessor: hosts' clocks differ, and calls can be sent again later."""
    known = {link.call_id for link, _ in calls}
    held: dict[str, list[Linked]] = defaultdict(list)
    ordered: dict[str, Linked] = {}
    for each in sorted(calls, key=lambda each: (each[0].time, each[0].call_id)):
        if each[0].predecessor in known and each[0].predecessor not in ordered:
            held[each[0].predecessor].append(each)
            continue
        ready = [each]
        for link, row in ready:
            ordered[link.call_id] = link, row
            ready += held.pop(link.call_id, ())
    return [*ordered.values(), *(each for waiting in held.values() for each in waiting)]


def settled_roles(calls: list[Linked]) -> dict[str, CallRole]:
    """`calls` are in causal order."""
    roles = {link.call_id: link.role for link, _ in calls}
    continued = set()
    for link, _ in reversed(calls):
        if roles[link.call_id] != "side" and link.basis in CONTINUING | REPEATING:
            continued.add(link.predecessor)
            # It looked like a request for a title, say, but the conversation went on from its answer.
            if roles.get(link.predecessor) == "side":
                roles[link.predecessor] = link.role
    # In an agent's named session, a lone call with no tools and a prompt of its own is the agent's errand.
    prompts = {_system_key(row) for link, row in calls if row["tools"] and link.role == "main"}
    for link, row in calls if prompts else ():
        is_lone = link.role == "main" and link.basis is Basis.OPENING and link.call_id not in continued
        if is_lone and row["session_key"] and not row["tools"] and _system_key(row) not in prompts:
            roles[link.call_id] = "side"
    return roles


def _system_key(row: Row) -> int:
    return LinkKeys.unpack(row["link_keys"]).system
