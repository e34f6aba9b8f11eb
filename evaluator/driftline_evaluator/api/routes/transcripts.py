"""Conversations that arrive whole."""

from typing import Self

from pydantic import model_validator

from driftline_evaluator.api.operation import Input, operation
from driftline_evaluator.context import Context
from driftline_evaluator.model.transcripts import Transcript
from driftline_evaluator.records.writer import RecordWriter, Saved
from driftline_evaluator.scope import EARLIEST, LATEST


class Transcripts(Input):
    transcripts: list[Transcript]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for number, each in enumerate(self.transcripts):
            if problem := _problem(each):
                raise ValueError(f"transcripts.{number}: {problem}")
        return self


@operation("POST", "transcripts")
def save_transcripts(context: Context, request: Transcripts) -> Saved:
    """Store conversations. One with a known app and source_id replaces the stored one."""
    return context.shared(RecordWriter).save_transcripts(request.transcripts)


def _problem(transcript: Transcript) -> str:
    if not (transcript.app and transcript.source and transcript.source_id):
        return "app, source and source_id must not be empty"
    if not all(0 <= call.reply_index < len(transcript.messages) for call in transcript.calls):
        return "a call's reply_index names no message"
    times = [transcript.time, *(each.time for each in transcript.messages)]
    times += [call.facts.time for call in transcript.calls]
    if not all(time.tzinfo and EARLIEST <= time < LATEST for time in times if time):
        return f"each time needs an offset, and a year from {EARLIEST.year} to {LATEST.year}"
    return ""
