"""Clusters of normals on the sphere."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from gaussmap import _native
from gaussmap._input import Choices, Input, Source
from gaussmap._points import Floats
from gaussmap._record import Record
from gaussmap._result import Repeatable, Report

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Cluster(Record):
    """The normals of all the planes, cylinders or cones that share a direction.

    Attributes:
        id: Its index, and the label of its points.
        axis: The unit normal or axis.
        offset: 1 for a plane, 0 for a cylinder, the sine of the half angle for a cone.
        sigma: The scatter of its normals beyond their own errors, in radians.
        weight: Its share of the mixture.
        points: How many points have its label.
        mean_arc_error: The mean arc from their normals to it, in radians.
        dip_deg: A plane's slope from the horizontal, with z up.
        dip_direction_deg: The bearing in which a plane falls, clockwise from y towards x.
        arc_deg: How far round the axis its normals reach, if they are only part of a ring.
        interval: With the sampler, the 95% credible intervals of `axis_deg`, `offset`, `sigma` and `weight`.
    """

    id: int
    kind: Literal["plane", "cylinder", "cone"]
    axis: Floats
    offset: float
    sigma: float
    weight: float
    points: int
    mean_arc_error: float = field(repr=False)
    dip_deg: float | None = None
    dip_direction_deg: float | None = None
    half_angle_deg: float | None = None
    arc_deg: float | None = None
    interval: dict[str, Any] | None = field(default=None, repr=False)


class Clustering(Repeatable, Report):
    """The clusters of a cloud's normals. It shows its report in a notebook.

    It saves as `.json`, `.csv`, `.html`, `.npy` (the labels), `.ply`, `.las` or `.laz`.
    """

    _VALUES = ("_text", "labels")

    def __init__(self, source: Input, method: str, seed: int) -> None:
        self._input, self._method, self._seed = source, method, seed
        self._outcome = self._run()

    def _run(self) -> _native.Outcome:
        return _native.cluster(self._input, self._method, self._seed)

    @cached_property
    def _text(self) -> str:
        return self._outcome.text("json")

    @cached_property
    def clusters(self) -> list[Cluster]:
        """Heaviest first. The uniform background is not among them."""
        return [Cluster._from_json(found) for found in self.to_dict()["clusters"]]

    @cached_property
    def labels(self) -> NDArray[np.int32]:
        """For each row of the input, its cluster's id, or -1."""
        return self._outcome.labels()

    @property
    def mean_arc_error(self) -> float | None:
        """The mean arc from a normal to the nearest cluster, in radians."""
        error: float | None = self.to_dict()["mean_arc_error"]
        return error

    def to_dict(self) -> dict[str, Any]:
        """The content of the `.json` file, which also has the description lengths and the sampler's posterior."""
        return dict(json.loads(self._text))

    def __repr__(self) -> str:
        return f"<Clustering: {', '.join(found.kind for found in self.clusters) or 'no clusters'}>"


def cluster(
    cloud: Source, *, method: Literal["gmm", "em", "mcmc"] = "mcmc", seed: int = 0, **choices: Unpack[Choices]
) -> Clustering:
    """Clusters the normals: the directions of a scene's planes, cylinders and cones, or a rock face's joint sets.

    Args:
        cloud: As for `detect`, as are `crop`, `classes`, `units` and `threads`.
        method: "gmm" finds only planes; "em" also cylinders and cones; "mcmc" also says how sure it is.
        seed: The seed of the random proposals.
    """
    return Clustering(Input.of(cloud, choices), method, seed)
