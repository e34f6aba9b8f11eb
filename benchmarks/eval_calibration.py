"""Does the corrected interval hold the rate that people would give? On recorded and simulated judges."""

import gzip
import json
from collections import defaultdict

import numpy as np

from benchmarks.report import figure, heading, require_data
from driftline_evaluator.stats.agreement import agreement
from tests.support.calibration_trials import Kinds, run_trials

LEAST_COVERAGE = 0.93
MOST_WIDTH = 1.02
BEST_JUDGE = "GPT-4 Metrics_Reference both orders"
# Each set's positive answer, and the field that stands in for the sampler's strata.
SETS = {"llmbar": ("1", "subset"), "pandalm": ("1", "models"), "uhgeval-zh": ("ok", "model")}
# The share of good tasks that the judge passes, and of bad ones that it fails.
SIMULATED_JUDGES = [(0.995, 0.98), (0.99, 0.9), (0.97, 0.8), (0.95, 0.95), (0.9, 0.7), (0.8, 0.2)]


def recorded_judges(name):
    """(label, verdict, stratum) for each judge. As in the product, an unreadable verdict is left out."""
    positive, stratum_field = SETS[name]
    with gzip.open(require_data(f"judge-agreement/{name}.jsonl.gz")) as file:
        rows = [json.loads(line) for line in file]
    judges, strata = defaultdict(list), {}
    for row in rows:
        stratum = strata.setdefault(row.get(stratum_field), len(strata))
        for judge, verdict in verdicts_of(row, positive):
            judges[judge].append((row["human"] == positive, verdict, stratum))
    return judges


def verdicts_of(row, positive):
    """Each order is a judge of its own. Both together give 0.5 where they disagree."""
    orders = defaultdict(list)
    for each in row["judgements"]:
        if each["verdict"] is not None:
            judge = " ".join(filter(None, [each["judge"], each.get("prompt")]))
            orders[judge].append(each["verdict"] == positive)
            yield f"{judge} {each.get('order') or ''}".strip(), each["verdict"] == positive
    yield from ((f"{judge} both orders", np.mean(both)) for judge, both in orders.items() if len(both) == 2)


def report(name, judges):
    for sampler in (False, True):
        outcomes = {judge: run_trials(kinds, sampler=sampler) for judge, kinds in judges.items()}
        title = f"{name}, {len(judges)} judges, {'real sampler' if sampler else 'equal chances'}"
        coverage, width = span(outcomes, "coverage"), span(outcomes, "width")
        figure(
            f"{title}: coverage", percent(coverage), f">= {LEAST_COVERAGE:.0%}", coverage[0] >= LEAST_COVERAGE
        )
        figure("  width against labels alone", percent(width), f"<= {MOST_WIDTH:.0%}", width[1] <= MOST_WIDTH)
        figure("  coverage of the usual normal interval", percent(span(outcomes, "plain_coverage")))
        figure("  coverage of the judge alone", percent(span(outcomes, "judge_coverage")))
        if BEST_JUDGE in outcomes:
            gain = 1 - outcomes[BEST_JUDGE].width
            figure(f"  narrower with {BEST_JUDGE}", f"{gain:.1%}", ">= 20%", gain >= 0.2)


def span(outcomes, field):
    values = [getattr(outcome, field) for outcome in outcomes.values()]
    return min(values), max(values)


def percent(ends):
    return "{:.1%} to {:.1%}".format(*ends)


def called_out(rows, draws=1000):
    """How often 100 labels bring the warning that the judge is no better than chance."""
    rng = np.random.default_rng(0)
    pairs = np.array(rows)[:, :2] == 1
    samples = (pairs[rng.integers(len(pairs), size=100)].T.tolist() for _ in range(draws))
    return np.mean([agreement(*sample).at_chance for sample in samples])


def main():
    heading("Corrected rates: 100 labels, 2,000 verdicts, 10,000 trials for each judge")
    recorded = {name: recorded_judges(name) for name in SETS}
    for name, judges in recorded.items():
        report(name, {judge: Kinds.of(rows) for judge, rows in judges.items()})
    for rate in (0.95, 0.98):
        report(f"true rate {rate}", {judge: Kinds.simulated(rate, *judge) for judge in SIMULATED_JUDGES})

    heading("The warning that a judge is at chance, from 100 labels")
    for judge, rows in recorded["uhgeval-zh"].items():
        share = called_out(rows)
        figure(judge, f"{share:.1%} of draws", ">= 90%", share >= 0.9)
    share = called_out(recorded["llmbar"][BEST_JUDGE])
    figure(BEST_JUDGE, f"{share:.1%} of draws", "<= 1%", share <= 0.01)


if __name__ == "__main__":
    main()
