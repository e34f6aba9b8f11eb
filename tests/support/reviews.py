"""Puts the sampler's decisions, verdicts and labels into a store, for arithmetic."""

from driftline_sql.store import next_version


def seed_samples(context, tasks, chance=1.0, picked=True):
    context.store.insert("samples", [_about(task) | {"chance": chance, "picked": picked} for task in tasks])


def seed_verdicts(context, tasks, values, rubric="task_success", **fields):
    """A value of None needs a `cause` or a `status`."""
    shared = {"judge_model": "judge", "rubric_version": "1", "confidence": 0.8}
    rows = [
        _judgement(task, value, rubric)
        | shared
        | {"status": "unknown" if value is None else "decided"}
        | fields
        for task, value in zip(tasks, values, strict=True)
    ]
    context.store.insert("verdicts", rows)


def seed_labels(context, tasks, values, rubric="task_success", chance=0.0, **fields):
    """With a `chance` they were drawn at random; otherwise picked by hand."""
    shared = {"reviewer": "reviewer", "random": chance > 0, "chance": chance, **fields}
    rows = [_judgement(task, value, rubric) | shared for task, value in zip(tasks, values, strict=True)]
    context.store.insert("labels", rows)


def _about(task):
    return {
        "task_id": task.id,
        "session_id": task.session_id,
        "started": task.started,
        "version": next_version(),
    }


def _judgement(task, value, rubric):
    decision = {} if value is None else {"value": float(value), "passed": bool(value == 1)}
    return _about(task) | {"rubric": rubric, "digest": task.digest} | decision
