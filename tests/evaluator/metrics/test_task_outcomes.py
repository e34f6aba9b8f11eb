from tests.support.reviews import seed_labels, seed_samples, seed_verdicts
from tests.support.seeding import seed_task_rows


def test_tasks_are_listed_by_their_strongest_outcome(context, api):
    reported, judged, overruled, unknown = seed_task_rows(context, [{"reported_success": True}, {}, {}, {}])
    seed_samples(context, [judged, overruled])
    seed_verdicts(context, [judged, overruled], [0, 1])
    seed_labels(context, [overruled], [0])

    def listed(**query):
        page = api.get("tasks", count=True, **query)
        assert page["total"] == len(page["tasks"])
        return {task["id"]: task["outcome_source"] for task in page["tasks"]}

    assert listed(outcome="success") == {reported.id: "reported"}
    assert listed(outcome="failure", oldest_first=True) == {judged.id: "judge", overruled.id: "label"}
    assert listed(outcome="unknown") == {unknown.id: None}
    assert len(listed()) == 4
