"""How well a judge agrees with people, and whether that is better than chance."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from driftline_evaluator.stats.estimate import Estimate, Z
from driftline_evaluator.stats.intervals import rate
from driftline_evaluator.stats.sums import Numbers, Sums

# With thousands of labels even a useless judge can be measurably above 0.
LEAST_USEFUL_KAPPA = 0.1


@dataclass(frozen=True, slots=True)
class Cell:
    label: str
    verdict: str
    count: int


@dataclass(frozen=True, slots=True)
class Agreement:
    n: int
    accuracy: Estimate
    kappa: Estimate  # Cohen's; unknown while labels and verdicts all say one thing
    confusion: list[Cell]  # plain counts, every combination
    at_chance: bool  # these labels do not show the judge to be better than guessing


def agreement(
    labels: Sequence[Hashable], verdicts: Sequence[Hashable], weights: Sequence[float] | None = None
) -> Agreement:
    """Of answers in any classes. Accuracy and kappa follow the weights."""
    weight = np.ones(len(labels)) if weights is None else np.asarray(weights, float)
    classes = sorted({*labels, *verdicts}, key=str)
    rows = np.array([classes.index(each) for each in labels], int)
    columns = np.array([classes.index(each) for each in verdicts], int)
    counts, weighted = np.zeros((2, len(classes), len(classes)))
    np.add.at(counts, (rows, columns), 1)
    np.add.at(weighted, (rows, columns), weight)

    matches = Sums.of(rows == columns, weight)
    kappa = _kappa(weighted, float(matches.weighted_n), len(labels)) if len(classes) > 1 else Estimate()
    confusion = [
        Cell(str(label), str(verdict), int(counts[row, column]))
        for row, label in enumerate(classes)
        for column, verdict in enumerate(classes)
    ]
    useful = (kappa.low or 0) > 0 and (kappa.value or 0) >= LEAST_USEFUL_KAPPA
    return Agreement(len(labels), rate(matches), kappa, confusion, at_chance=bool(labels) and not useful)


def _kappa(table: Numbers, effective_n: float, n: int) -> Estimate:
    shares = table / table.sum()
    # Two made-up pairs, spread over the cells, keep perfect agreement on a few from looking certain.
    padded = (shares * effective_n + 2 / shares.size) / (effective_n + 2)
    centre, expected = _kappa_of(padded)
    influence = np.eye(len(table)) - (1 - centre) * (padded.sum(0)[:, None] + padded.sum(1)[None, :])
    variance = (padded * influence**2).sum() - (padded * influence).sum() ** 2
    margin = Z * math.sqrt(variance / effective_n) / (1 - expected)
    return Estimate.of(_kappa_of(shares)[0], centre - margin, centre + margin, n).within(-1, 1)


def _kappa_of(shares: Numbers) -> tuple[float, float]:
    """Kappa, and the agreement expected by chance."""
    expected = float(shares.sum(0) @ shares.sum(1))
    return (float(np.trace(shares)) - expected) / (1 - expected), expected
