"""Coordinates and paths, from whatever holds them."""

import os
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
PATH_TYPES = (str, bytes, os.PathLike)
Floats: TypeAlias = NDArray[np.float64]
PointsLike: TypeAlias = Any
"""An N × 3 array or nested list, a table with columns x, y and z, or a cloud or mesh of Open3D, laspy or trimesh."""


def as_paths(source: object) -> list[str] | None:
    """The paths that `source` names, if it is a path or a collection of them."""
    if isinstance(source, PATH_TYPES):
        return [os.fsdecode(source)]
    if isinstance(source, list | tuple) and source and all(isinstance(one, PATH_TYPES) for one in source):
        return [os.fsdecode(one) for one in source]
    return None


def as_points(source: PointsLike) -> Floats | NDArray[np.float32]:
    """An aligned N × 3 array of native floats, which is not a copy if `source` is one already."""
    held = _coordinates(source)
    array = np.asarray(held)
    if array.dtype.kind not in "biufO" or (array.dtype.kind == "O" and array.ndim == 0):
        what = f"an array of {array.dtype}" if array.ndim else type(source).__name__
        raise TypeError(f"expected a path, a point cloud or an N × 3 array of real numbers, not {what}")
    if array.ndim != 2 or array.shape[1] != 3:
        advice = "; pass only the columns of x, y and z" if array.ndim == 2 and array.shape[1] > 3 else ""
        advice = "; transpose it" if array.ndim == 2 and array.shape[0] == 3 else advice
        advice = "; reshape it to (-1, 3)" if array.shape[-1:] == (3,) else advice
        raise ValueError(f"points must be an N × 3 array, but this one has shape {array.shape}{advice}")
    if (mask := getattr(held, "_mask", None)) is not None:
        array = np.where(mask, np.nan, array)
    return np.require(array, np.float32 if array.dtype == np.float32 else np.float64, "A")


def _coordinates(source: PointsLike) -> Any:
    names: Iterable[Any] = getattr(source, "columns", ())
    if isinstance(source, np.ndarray):
        names = source.dtype.names or ()
    columns = {str(name).lower(): name for name in names}
    if all(axis in columns for axis in "xyz"):
        return np.column_stack([source[columns[axis]] for axis in "xyz"])
    # Open3D's tensor clouds and meshes.
    for name in ("point", "vertex"):
        if hasattr(table := getattr(source, name, None), "primary_key"):
            return table["positions"].cpu().numpy() if table and "positions" in table else np.empty((0, 3))
    # laspy has `points` too, but they are raw records.
    for name in ("xyz", "points", "vertices"):
        if (held := getattr(source, name, None)) is not None:
            return held
    return source
