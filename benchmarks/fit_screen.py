"""Fits the faithfulness screen's weights. `python -m benchmarks.fit_screen` rewrites the shipped ones."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.report import require_data
from driftline_evaluator import faithfulness
from driftline_evaluator.faithfulness.screen import read_answer
from driftline_evaluator.faithfulness.source import Source
from tests.support.shared_data import shared_rows

# BEGIN's replies are one-liners from small models of 2021, so they get little say.
SET_WEIGHTS = {"ragtruth": 1.0, "citecheck-zh": 1.0, "begin-wow": 0.02}
SHRINKAGE = 0.5
FOLDS = 5
UNSIGNED = {"bias", "length"}


@dataclass
class Example:
    name: str
    row: dict
    source: Source
    claims: list

    @property
    def fold(self):
        """Rows that share a context or a question share a fold."""
        row = self.row
        group = row.get("group") or (row["question"] if self.name == "citecheck-zh" else row["context"])
        return zlib.crc32(str(group).encode()) % FOLDS


def read_examples():
    require_data("faithfulness")
    examples = []
    for name in SET_WEIGHTS:
        for row in shared_rows(f"faithfulness/{name}.jsonl.gz"):
            source = Source()
            source.add(row["context"])
            examples.append(
                Example(name, row, source, read_answer(source, row["question"] or "", row["answer"]))
            )
    return examples


def fit(examples):
    return {kind: _fit_kind(examples, kind) for kind in ("prose", "record", "chinese")}


def _bags(examples, kind):
    """Claims of which at least one is unsupported, or none. Marked spans make each claim a bag of its own."""
    for example in examples:
        claims = [claim for claim in example.claims if claim.kind == kind]
        weight, spans = SET_WEIGHTS[example.name], example.row["spans"]
        if claims:
            yield claims, not example.row["faithful"], weight
        for claim in claims if spans is not None else ():
            yield (
                [claim],
                any(span["start"] < claim.end and claim.start < span["end"] for span in spans),
                weight / 2,
            )


def _fit_kind(examples, kind):
    bags, labels, weights = zip(*_bags(examples, kind), strict=True)
    labels, weights = np.array(labels, float), np.array(weights)
    names = ["bias", *bags[0][0].reading.signals]
    signals = np.array([[1, *claim.reading.signals.values()] for bag in bags for claim in bag])
    bag_of = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])

    def loss(theta):
        odds = signals @ theta
        hazard = np.bincount(bag_of, np.logaddexp(0, odds)) + 1e-9
        risk = -np.expm1(-hazard)
        cost = weights @ (-labels * np.log(risk) + (1 - labels) * hazard)
        slope = weights * (1 - labels / risk)
        penalty = SHRINKAGE * np.r_[0, theta[1:]]
        return cost + penalty @ theta / 2, signals.T @ (slope[bag_of] * expit(odds)) + penalty

    # No sign of doubt may lower the risk, whatever a data set's quirks suggest.
    bounds = [(None, None) if name in UNSIGNED else (0, None) for name in names]
    theta = minimize(
        loss, np.r_[-3.0, np.zeros(len(names) - 1)], jac=True, method="L-BFGS-B", bounds=bounds
    ).x
    return {name: round(float(value), 2) for name, value in zip(names, theta, strict=True) if round(value, 2)}


if __name__ == "__main__":
    target = Path(faithfulness.__file__).with_name("weights.json")
    target.write_text(json.dumps(fit(read_examples()), indent=2) + "\n")
