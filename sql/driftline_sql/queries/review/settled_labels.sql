-- One row for each labelled question: its reviewers' majority, which is null while they are split evenly.
SELECT
    rubric, task_id, subject, reviewers, is_random AS random, best_chance AS chance,
    last_digest AS digest, last_time AS time,
    if(passes = fails, NULL, toBool(passes > fails)) AS passed,
    if(passes = fails, NULL, if(passes > fails, pass_value, fail_value)) AS value,
    toBool(passes > 0 AND fails > 0) AS disputed
FROM (
    SELECT
        rubric, task_id, subject, count() AS reviewers, max(random) AS is_random, max(chance) AS best_chance,
        argMax(digest, version) AS last_digest, max(time) AS last_time,
        countIf(passed) AS passes, countIf(NOT passed) AS fails,
        avgIf(value, passed) AS pass_value, avgIf(value, NOT passed) AS fail_value
    FROM labels FINAL
    WHERE value IS NOT NULL
    GROUP BY rubric, task_id, subject
)
