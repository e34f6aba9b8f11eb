"""Keeps a paid verdict on disk from the moment it arrives until the store has it."""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from driftline_evaluator.judge.work.protocol import Answer


class Journal:
    """Only the holder of the lease uses it, so whatever it finds was left by a run that was killed."""

    def __init__(self, data_folder: Path) -> None:
        self._folder = data_folder / "undelivered-verdicts"

    def add(self, answer: Answer) -> None:
        # The verdict is still delivered from memory if this disk is full or read-only.
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self._file(answer).write_text(answer.model_dump_json(), encoding="utf-8")

    def remove(self, answers: list[Answer]) -> None:
        for answer in answers:
            with suppress(OSError):
                self._file(answer).unlink()

    def left_over(self) -> list[Answer]:
        answers = []
        for file in self._folder.glob("*.json"):
            try:
                answers.append(Answer.model_validate_json(file.read_bytes()))
            except ValidationError:
                file.unlink()  # the kill came in the middle of the write
        return answers

    def _file(self, answer: Answer) -> Path:
        return self._folder / f"{answer.question.id}.json"
