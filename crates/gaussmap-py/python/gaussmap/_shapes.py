"""The parts of a model. Coordinates are the input's, directions are unit vectors, and angles are in degrees."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np

from gaussmap import _native
from gaussmap._points import Floats, PointsLike, as_points
from gaussmap._record import Record

Kind: TypeAlias = Literal["plane", "cylinder", "cone", "sphere", "torus"]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Sigma(Record):
    """The standard errors of a shape's parameters. Those that its kind lacks are `None`.

    Attributes:
        position: Of a plane along its normal, of a cylinder across its axis, or of an apex or centre.
        direction_deg: Of the normal or axis.
    """

    position: float
    direction_deg: float | None = None
    radius: float | None = None
    half_angle_deg: float | None = None
    major_radius: float | None = None
    minor_radius: float | None = None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class End(Record):
    """The centre and radius of the cross section where a cylinder, a cone or a torus's tube stops."""

    point: Floats
    radius: float


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Patch(Record):
    """One connected piece of a boundary: an anticlockwise `outer` ring and clockwise `holes`, each M × 2."""

    outer: Floats
    holes: tuple[Floats, ...]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Boundary(Record):
    """The scanned part of a surface, as polygons in its parameters u and v.

    On a plane, (u, v) is at `point + u * x_axis + v * y_axis`. On the other kinds, u is the angle about the axis from
    `x_axis` towards `y_axis`, and v runs along the profile.
    """

    x_axis: Floats
    y_axis: Floats
    patches: tuple[Patch, ...]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Family(Record):
    """Shapes that are parallel, coplanar or coaxial within their error bars.

    Attributes:
        shapes: Their ids.
        perpendicular_to: The ids of the parallel families at right angles to this one.
    """

    id: int
    relation: Literal["parallel", "coplanar", "coaxial"]
    shapes: tuple[int, ...]
    perpendicular_to: tuple[int, ...] = ()


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Shape(Record):
    """One physical surface.

    Attributes:
        kind: Its class's name in lower case.
        id: Its index in the model, and the label of its points.
        points: How many points it has.
        rms: Their root mean square distance from it.
        form_error: The part of `rms` that is not noise.
        sigma: The standard errors of its parameters.
        area: The area within its boundary.
        arc_deg: The angle about its axis that its points cover.
        ends: Where it starts and stops along its axis, or a torus about its axis.
        boundary: The part of the surface that its points cover.
    """

    kind: ClassVar[Kind]
    id: int
    points: int
    rms: float
    form_error: float = field(repr=False)
    sigma: Sigma = field(repr=False)
    area: float | None = field(default=None, repr=False)
    arc_deg: float | None = field(default=None, repr=False)
    ends: tuple[End, End] | None = field(default=None, repr=False)
    boundary: Boundary | None = field(default=None, repr=False)

    def distance(self, points: PointsLike) -> Floats:
        """The signed distance of each point from the unbounded surface: positive outside, or towards a plane's normal.

        N × 3 points give N distances, and a single point gives one number.
        """
        single = isinstance(points, list | tuple | np.ndarray) and len(points) == 3 and np.shape(points) == (3,)
        surface = json.dumps({name: value for name, value in self.to_dict().items() if name != "boundary"})
        distances = _native.distances(surface, as_points([points] if single else points))
        return distances[0] if single else distances

    def to_dict(self) -> dict[str, Any]:
        """The shape as it stands in a `.json` model."""
        return {"kind": self.kind, **super().to_dict()}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Plane(Shape):
    """A plane through `point`."""

    kind = "plane"
    point: Floats
    normal: Floats


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Cylinder(Shape):
    """A circular cylinder, whose `point` is on the axis, midway between the ends."""

    kind = "cylinder"
    point: Floats
    axis: Floats
    radius: float
    length: float | None = None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Cone(Shape):
    """A circular cone, whose `axis` points from the apex into it."""

    kind = "cone"
    apex: Floats
    axis: Floats
    half_angle_deg: float


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Sphere(Shape):
    """A sphere."""

    kind = "sphere"
    center: Floats
    radius: float


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Torus(Shape):
    """A tube of `minor_radius` about a circle of `major_radius`, such as a pipe's elbow."""

    kind = "torus"
    center: Floats
    axis: Floats
    major_radius: float
    minor_radius: float


AnyShape: TypeAlias = Plane | Cylinder | Cone | Sphere | Torus
KINDS: dict[str, type[AnyShape]] = {
    "plane": Plane,
    "cylinder": Cylinder,
    "cone": Cone,
    "sphere": Sphere,
    "torus": Torus,
}


def shape_from_json(data: dict[str, Any]) -> AnyShape:
    """One entry of a model's `shapes`."""
    parts: dict[str, object] = {"sigma": Sigma._from_json(data["sigma"])}
    if ends := data.get("ends"):
        parts["ends"] = tuple(map(End._from_json, ends))
    if boundary := data.get("boundary"):
        patches = [Patch._from_json(patch, holes=tuple(map(np.array, patch["holes"]))) for patch in boundary["patches"]]
        parts["boundary"] = Boundary._from_json(boundary, patches=tuple(patches))
    return KINDS[data["kind"]]._from_json(data, **parts)


def family_from_json(data: dict[str, Any]) -> Family:
    """One entry of a model's `families`."""
    return Family._from_json(data, **{name: tuple(ids) for name, ids in data.items() if isinstance(ids, list)})
