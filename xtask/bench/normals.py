"""The error and the time of `gaussmap normals`."""

from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import scenes
from .timing import Bench, header, row

Vectors = NDArray[np.float64]
OPEN3D = "import open3d; cloud = open3d.io.read_point_cloud('scan.ply')"
ESTIMATE = "cloud.estimate_normals(open3d.geometry.KDTreeSearchParamKNN(18))"
SAVE = "import atexit, numpy; atexit.register(lambda: numpy.save('peer.npy', numpy.asarray(cloud.normals)))"


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def true_normals(shape: dict[str, Any], points: Vectors) -> Vectors:
    if shape["kind"] == "plane":
        return np.broadcast_to(shape["normal"], points.shape)
    offsets = points - next(shape[key] for key in ("point", "apex", "center") if key in shape)
    if shape["kind"] == "sphere":
        return unit(offsets)
    axis = np.array(shape["axis"])
    outwards = unit(offsets - np.outer(offsets @ axis, axis))
    if shape["kind"] == "torus":
        return unit(offsets - shape["major_radius"] * outwards)
    return unit(outwards - np.tan(np.radians(shape.get("half_angle_deg", 0))) * axis)


def errors(found: Vectors, truth: Vectors) -> Vectors:
    """In degrees, whatever the sign. A missing normal is as wrong as can be."""
    sines = np.nan_to_num(np.linalg.norm(np.cross(found, truth), axis=1), nan=1)
    return np.asarray(np.degrees(np.arcsin(np.minimum(sines, 1))))


def summary(degrees: Vectors) -> str:
    return f"{np.median(degrees):.2f}° / {np.mean(degrees):.2f}°"


def normals(bench: Bench) -> None:
    """the error and time of normals, beside Open3D"""
    peer = ["Open3D's error", "Open3D's seconds", "Ratio"] if find_spec("open3d") else []
    header("Scene", "Median / mean error", "Within 2.45 sigma", "Seconds", *peer)
    for scene in ("office", "pipe-rack", "machined-part"):
        labels = scenes.generate(bench, f"{scene} --points 1000000").labels
        points, on_shape = scenes.points(), labels >= 0
        truth = np.zeros_like(points)
        for shape in scenes.shapes("truth"):
            truth[labels == shape["id"]] = true_normals(shape, points[labels == shape["id"]])
        ours = bench.command("normals scan.ply -o found.npy")
        found = np.load("found.npy")[on_shape]
        degrees = errors(found[:, :3], truth[on_shape])
        cells = [f"`{scene}`", summary(degrees), f"{np.mean(degrees < 2.45 * found[:, 3]):.0%}", ours]
        if peer:
            theirs = bench.statement(f"{OPEN3D}; {SAVE}", ESTIMATE)
            cells += [summary(errors(np.load("peer.npy")[on_shape], truth[on_shape])), theirs, theirs.over(ours)]
        row(*cells)
