"""How often the floor fails a system that has not changed, and one that has got worse."""

import random
from datetime import UTC, datetime

from benchmarks.report import figure, heading
from driftline_evaluator.stats.intervals import proportion
from driftline_evaluator.suites.contract.floor import Floor, floor_gates
from driftline_evaluator.suites.contract.shown import with_interval
from driftline_evaluator.suites.running.scores import CaseScores

TRIALS = 500
CATEGORIES = 4
# Seven cases in ten always pass, one always fails, and two are flaky.
CHANCES = [1.0] * 7 + [0.0, 0.6, 0.9]


def run(chance, cases, repeats, broken=0):
    rates = [0.0 if case % 10 < broken else CHANCES[case % 10] for case in range(cases)]
    return {
        str(case): CaseScores(
            category=str(case // 10 % CATEGORIES), passes=[chance.random() < rate for _ in range(repeats)]
        )
        for case, rate in enumerate(rates)
    }


def share_failed(cases, repeats, broken):
    chance, failed = random.Random(7), 0
    for _ in range(TRIALS):
        floor = Floor(suite="trial", locked=datetime.now(UTC), cases=run(chance, cases, repeats))
        gates = floor_gates(floor, run(chance, cases, repeats, broken), score_noise=2)
        failed += any(gate.verdict == "fail" for gate in gates)
    return with_interval("pass_rate", proportion(failed, TRIALS))


def main():
    heading("Runs that fall below the floor")
    for cases, repeats in [(40, 1), (40, 3), (40, 5), (120, 3)]:
        for name, broken in [("unchanged", 0), ("a tenth of the cases broken", 1)]:
            figure(f"{cases} cases, asked {repeats}x, {name}", share_failed(cases, repeats, broken))


if __name__ == "__main__":
    main()
