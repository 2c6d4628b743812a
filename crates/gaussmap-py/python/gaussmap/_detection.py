"""Models: finding, fitting, generating and loading them."""

from __future__ import annotations

import io
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from gaussmap import _native
from gaussmap._input import Choices, Input, Job, Source
from gaussmap._points import Floats, Path, as_paths
from gaussmap._result import Report
from gaussmap._shapes import AnyShape, Family, Kind, family_from_json, shape_from_json

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Model(Report):
    """Bounded shapes, largest first. It iterates over them, and shows its report in a notebook.

    It saves as `.json`, `.gmap`, `.csv`, `.step`, `.dxf`, `.obj` or `.html`.
    """

    def __init__(self, outcome: _native.Outcome) -> None:
        self._outcome = outcome

    @cached_property
    def shapes(self) -> list[AnyShape]:
        """Each shape stands at the index of its id."""
        return [shape_from_json(shape) for shape in self._json["shapes"]]

    @cached_property
    def families(self) -> list[Family]:
        """Which shapes are parallel, perpendicular, coplanar or coaxial."""
        return [family_from_json(family) for family in self._json["families"]]

    @property
    def crs(self) -> str | None:
        """The input's coordinate reference system, if it states one."""
        return self._json.get("crs")

    @property
    def units(self) -> str | None:
        """The input's unit of length, if it states one."""
        return self._json.get("units")

    def sample(self, points: int | None = None, *, seed: int = 0) -> Detection:
        """Spreads `points` evenly over the bounded surfaces: by default as many as they had, up to ten million."""
        return Detection(self._outcome.sample(points, seed))

    def to_dict(self) -> dict[str, Any]:
        """The content of the `.json` file."""
        return dict(json.loads(self._outcome.text("json")))

    def to_pandas(self) -> Any:
        """The content of the `.csv` file, as a data frame with a row for each shape's id. It needs pandas."""
        return import_module("pandas").read_csv(io.StringIO(self._outcome.text("csv")), index_col="id")

    @cached_property
    def _json(self) -> dict[str, Any]:
        return self.to_dict()

    def __len__(self) -> int:
        return len(self.shapes)

    def __iter__(self) -> Iterator[AnyShape]:
        return iter(self.shapes)

    def __getitem__(self, index: int) -> AnyShape:
        return self.shapes[index]

    def __repr__(self) -> str:
        counts = Counter(shape["kind"] for shape in self._json["shapes"])
        kinds = [f"{n} {kind if n == 1 else 'tori' if kind == 'torus' else kind + 's'}" for kind, n in counts.items()]
        return f"<{type(self).__name__}: {', '.join(kinds) or 'no shapes'} in {self._json['points']} points>"

    def __getstate__(self) -> tuple[Any, ...]:
        return (self._outcome.text("json"),)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._outcome = _native.decode(*state)


class Detection(Model):
    """A model with the points that it describes.

    It also saves as `.npy` (the labels), and as `.ply`, `.las` or `.laz` (the points with their attributes and labels).
    Its arrays are copies: changing them does not change what is saved.
    """

    @cached_property
    def labels(self) -> NDArray[np.int32]:
        """For each row of the input, its shape's id, or -1."""
        return self._outcome.labels()

    @cached_property
    def points(self) -> Floats:
        """The input's coordinates, N × 3."""
        return self._outcome.scan().points()

    @cached_property
    def distances(self) -> Floats:
        """For each row of the input, its signed distance from its shape, or NaN."""
        return self._outcome.distances()

    def __getstate__(self) -> tuple[Any, ...]:
        return self._outcome.scan(), self._outcome.text("json"), self._outcome.labels()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._outcome = _native.restore(*state)


def detect(
    cloud: Source,
    *,
    shapes: Kind | Iterable[Kind] | None = None,
    tolerance: float | None = None,
    min_points: int | None = None,
    method: Literal["em", "mcmc"] = "em",
    seed: int = 0,
    max_memory: str | int | None = None,
    **choices: Unpack[Choices],
) -> Detection:
    """Finds the planes, cylinders, cones, spheres and tori in a cloud. No option is needed for a good result.

    Args:
        cloud: A path, several paths, a `Cloud`, any N × 3 array, a table with columns x, y and z, or a cloud or mesh of
            Open3D, laspy or trimesh. Rows that are not finite get no shape.
        shapes: Report only these kinds.
        tolerance: The farthest that a point may lie from its shape. By default it follows from the noise.
        min_points: Report only shapes with at least so many points.
        method: How the normals of each region are clustered.
        seed: The seed of that clustering.
        max_memory: For files, the memory to stay within, such as "2GB"; by default "8GB". A cloud that would not fit is
            worked on in tiles, by way of TMPDIR, and its points stay in their files until they are asked for.

    Keyword Args:
        crop: Work only on the points in this box: its least corner and then its greatest, with or without z.
        classes: Work only on the points of these LAS classes.
        units: The unit that the coordinates are in, where the input does not say. Nothing is converted.
        threads: How many threads to use; by default, all cores. The result does not depend on it.

    Raises:
        OSError: A file cannot be opened.
        ValueError: The input or an option is wrong.
    """
    options = as_kinds(shapes), tolerance, min_points, method, seed
    cloud = list(cloud) if isinstance(cloud, Iterator) else cloud
    if paths := as_paths(cloud):
        return Detection(Job.of(paths, max_memory, options, choices).run())
    if max_memory is not None:
        raise ValueError("max_memory is for files, and this cloud is in memory already")
    return Detection(_native.detect(Input.of(cloud, choices), *options))


def as_kinds(shapes: Kind | Iterable[Kind] | None) -> list[Kind] | None:
    return None if shapes is None else [shapes] if isinstance(shapes, str) else list(shapes)


def fit(kind: Kind, cloud: Source, *, radius: float | None = None, **choices: Unpack[Choices]) -> Detection:
    """Fits one shape through all points, by orthogonal least squares. It is the result's `shapes[0]`.

    Args:
        kind: The kind of shape.
        cloud: As for `detect`, as are `crop`, `classes`, `units` and `threads`.
        radius: Hold this radius fixed: of a sphere, of a cylinder, or of a torus's tube.
    """
    if not isinstance(kind, str):
        raise TypeError('the kind comes first, as in fit("cylinder", points)')
    return Detection(_native.fit(Input.of(cloud, choices), kind, radius))


def generate(
    scene: Path,
    *,
    points: int | None = None,
    sampling: Literal["random", "grid", "scan"] | None = None,
    noise: float | None = None,
    outliers: float | None = None,
    warp: float | None = None,
    rounding: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> Detection:
    """Makes a synthetic cloud: the result has its `points`, and their true `labels` and `shapes`.

    Args:
        scene: A preset, such as "demo" or "pipe-rack", or a TOML scene file. The other arguments change it.
        points: How many points.
        sampling: How they are placed. A scan sees only the nearest surface along each ray.
        noise: The standard deviation of the noise.
        outliers: The share of the points, from 0 to 1, that is scattered through the scene.
        warp: The size of a smooth distortion that bows walls and bends pipes.
        rounding: Round coordinates to multiples of this.
        seed: The same seed gives the same cloud.
        threads: How many threads to use.
    """
    changes: _native._Changes = {
        "points": points,
        "sampling": sampling,
        "noise": noise,
        "outliers": outliers,
        "warp": warp,
        "rounding": rounding,
        "seed": seed,
    }
    return Detection(_native.generate(os.fsdecode(scene), changes, threads))


def load(path: Path) -> Model:
    """Reads a model that was saved as `.gmap` or `.json`."""
    return Model(_native.load(os.fsdecode(path)))
