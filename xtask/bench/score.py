"""How well a labelling finds the true shapes."""

import numpy as np

from .scenes import Labelling

FEWEST_POINTS = 100
"""A true shape with fewer need not be found, and finding it is no error."""


def f1(found: Labelling, truth: Labelling) -> float:
    """A found shape matches a true one of its kind if they share more than half of the points that either has."""
    found_sizes, true_sizes = (np.bincount(it.labels[it.labels >= 0], minlength=len(it.kinds)) for it in (found, truth))
    both = (found.labels >= 0) & (truth.labels >= 0)
    pairs, counts = np.unique(found.labels[both].astype(np.int64) << 32 | truth.labels[both], return_counts=True)
    matched = [
        true
        for ours, true, shared in zip(pairs >> 32, pairs & 0xFFFFFFFF, counts, strict=True)
        if found.kinds[ours] == truth.kinds[true] and 3 * shared > found_sizes[ours] + true_sizes[true]
    ]
    hits, due = int(np.sum(true_sizes[matched] >= FEWEST_POINTS)), int(np.sum(true_sizes >= FEWEST_POINTS))
    claims = len(found.kinds) - (len(matched) - hits)
    return 2 * hits / max(claims + due, 1)
