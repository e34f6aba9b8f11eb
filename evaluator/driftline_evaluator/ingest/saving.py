"""Stores decoded calls so that one which cannot be stored never blocks the others."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from driftline_evaluator.context import Context
from driftline_evaluator.model.calls import Call, CallFacts
from driftline_evaluator.records.writer import RecordWriter
from driftline_sql.errors import StoreError
from driftline_sql.work import read_state

logger = logging.getLogger(__name__)

RawForm = Callable[[str, str], list[Call]]
"""From a call's id and a cause, that call kept raw; nothing when its bytes are no longer at hand."""


def save_each(context: Context, calls: Sequence[Call], raw_form: RawForm) -> None:
    """Raises StoreError when the store itself is at fault; the caller then offers all the calls again."""
    if not calls:
        return
    writer = context.shared(RecordWriter)
    try:
        writer.save_calls(calls)
    except Exception as error:
        if isinstance(error, StoreError) and not error.blames_input:
            read_state(context.store, "reachable")  # raises when the store is down
        if len(calls) == 1:
            _save_lesser_form(writer, calls[0], f"storing failed with {type(error).__name__}", raw_form)
        else:
            save_each(context, calls[: len(calls) // 2], raw_form)
            save_each(context, calls[len(calls) // 2 :], raw_form)


def _save_lesser_form(writer: RecordWriter, call: Call, cause: str, raw_form: RawForm) -> None:
    """A store that takes a bare row is working. Each fuller form that it takes then replaces that row."""
    facts = call.facts
    bare = CallFacts(facts.id, facts.time, facts.kind, facts.source, app=facts.app, decode_error=cause)
    writer.save_calls([Call(bare)])
    for form in ([call], raw_form(facts.id, cause), [Call(replace(facts, decode_error=cause))]):
        with suppress(Exception):
            if form:
                writer.save_calls(form)
                break
    logger.warning("call %s: %s", facts.id, cause)
