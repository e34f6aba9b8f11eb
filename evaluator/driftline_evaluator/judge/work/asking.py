"""Puts a batch of questions to the judge, several at once."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from driftline_evaluator.judge.client.judge import Judge
from driftline_evaluator.judge.verdicts import Verdict
from driftline_evaluator.judge.work import lease
from driftline_evaluator.judge.work.journal import Journal
from driftline_evaluator.judge.work.protocol import Answer, Ask, Work

# Each delivery may have to open the store, so answers are gathered for a moment first.
_GATHER_SECONDS = 3.0


def answers_to(work: Work, judge: Judge, journal: Journal | None = None) -> Iterator[list[Answer]]:
    """Yields answers as they come, and an empty list now and then while none does.

    Ctrl-C, like the judge's `stop`, starts no further call; the calls in flight are paid for and still come.
    """
    alike: dict[str, list[Ask]] = defaultdict(list)
    for ask in work.asks:
        alike[ask.question.id].append(ask)
    judge.meter.grant(work.allowance)
    with ThreadPoolExecutor(judge.settings.concurrency, "judge") as pool:
        asked = {pool.submit(_assess, judge, work, asks[0], journal): asks for asks in alike.values()}
        try:
            while asked:
                yield [
                    Answer(question=ask.question, verdict=future.result(), paid=number == 0)
                    for future in _next_finished(set(asked), judge)
                    for number, ask in enumerate(asked.pop(future))
                ]
        finally:
            pool.shutdown(cancel_futures=True)


def _next_finished(futures: set[Future[Verdict]], judge: Judge) -> set[Future[Verdict]]:
    try:
        wait(futures, lease.SECONDS / 3, FIRST_COMPLETED)
        return wait(futures, _GATHER_SECONDS).done
    except KeyboardInterrupt:
        if judge.stop.is_set():
            raise
        judge.stop.set()
        return set()


def _assess(judge: Judge, work: Work, ask: Ask, journal: Journal | None) -> Verdict:
    """No verdict is surer than its judge has proved to be on labels."""
    verdict = judge.assess(work.rubrics[ask.question.rubric_version], ask.material)
    for known in work.accuracy:
        same = (known.rubric_version, known.judge_model) == (ask.question.rubric_version, verdict.judge_model)
        if same and verdict.confidence is not None:
            verdict.confidence = min(verdict.confidence, round(known.accuracy, 3))
    if journal and verdict.exchanges:
        journal.add(Answer(question=ask.question, verdict=verdict))
    return verdict
