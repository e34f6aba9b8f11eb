"""How many labels an interval of a given width takes."""

from bisect import bisect_left
from collections.abc import Callable


def fewest_labels(width_with: Callable[[int], float], width: float, most: int) -> int | None:
    """`width_with(labels)` must fall as labels are added. None if even `most` are too few."""
    counts = range(1, most + 1)
    found = bisect_left(counts, True, key=lambda labels: width_with(labels) <= width)
    return counts[found] if found < len(counts) else None
