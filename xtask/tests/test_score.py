import numpy as np
import pytest
from bench.scenes import Labelling
from bench.score import f1


def runs(*parts: tuple[str, int]) -> Labelling:
    """A shape for each run of points; none for a run without a kind."""
    ids = np.cumsum([bool(kind) for kind, _ in parts]) - 1
    labels = [np.full(count, id if kind else -1, np.int32) for id, (kind, count) in zip(ids, parts, strict=True)]
    return Labelling(np.concatenate(labels), [kind for kind, _ in parts if kind])


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (runs(("plane", 400), ("cone", 200), ("sphere", 50)), 1),
        (runs(("plane", 400), ("cone", 200), ("", 50)), 1),
        (runs(("plane", 400), ("cylinder", 200), ("", 50)), 1 / 2),
        (runs(("plane", 200), ("plane", 200), ("cone", 200), ("", 50)), 2 / 5),
        (runs(("plane", 650)), 2 / 3),
        (runs(("", 650)), 0),
    ],
)
def test_f1_counts_whole_shapes_of_the_right_kind(found: Labelling, expected: float) -> None:
    assert f1(found, runs(("plane", 400), ("cone", 200), ("sphere", 50))) == pytest.approx(expected)
