"""The readers beside other libraries', and the Python package beside the command."""

from collections.abc import Iterator
from pathlib import Path

import laspy
import numpy as np

from . import scenes
from .commands import save_pipe
from .timing import Bench, header, row


def files(bench: Bench) -> Iterator[tuple[str, str]]:
    """Has the other libraries write a scan, one file at a time."""
    import open3d

    scenes.generate(bench, f"office --points {max(bench.sizes)}")
    points = scenes.points()
    colours = np.random.default_rng(0).integers(0, 256, points.shape)
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    cloud.colors = open3d.utility.Vector3dVector(colours / 255)
    encodings = {"binary": {}, "text": {"write_ascii": True}, "compressed": {"compressed": True}}
    for name in ("PLY binary", "PLY text", "PCD binary", "PCD compressed", "PCD text", "XYZ text", "PTS text"):
        extension, encoding = name.lower().split()
        open3d.io.write_point_cloud(f"scan.{extension}", cloud, **encodings[encoding])
        yield name, f"scan.{extension}"
    for extension, point_format in (("las", 3), ("laz", 3), ("laz", 7)):
        las = laspy.create(point_format=point_format)
        las.header.scales = [0.001] * 3
        las.xyz = points
        las.red, las.green, las.blue = colours.T * 257
        las.gps_time = np.arange(len(points)) * 1e-6
        las.write(f"scan.{extension}")
        yield f"{extension.upper()} format {point_format}", f"scan.{extension}"


def readers(bench: Bench) -> None:
    """reading each format at the largest size, beside Open3D and laspy"""
    header("File", "`gaussmap info`", "Open3D or laspy", "Ratio")
    for name, file in files(bench):
        peer, call = ("laspy", "read(%r).xyz") if ".la" in file else ("open3d", "io.read_point_cloud(%r)")
        ours, theirs = bench.command(f"info {file}"), bench.statement(f"import {peer}", f"{peer}.{call % file}")
        row(name, ours, theirs, theirs.over(ours))
        Path(file).unlink()


def python(bench: Bench) -> None:
    """the Python package at the largest size, beside the command"""
    header("Job", "Command", "Python", "Ratio")
    count = max(bench.sizes)
    scenes.generate(bench, f"office --points {count}")
    np.save("scan.npy", scenes.points())
    save_pipe(count)
    for name, line, call in (
        ("read", "info scan.ply", "read('scan.ply')"),
        ("detect, path", "detect scan.ply -o out.npy -o out.json", "detect('scan.ply').save('out.npy', 'out.json')"),
        ("detect, array", "detect scan.npy -o out.npy -o out.json", "detect(array); found.labels, found.shapes"),
        ("fit", "fit cylinder pipe.npy -o out.json", "fit('cylinder', 'pipe.npy').shapes"),
        ("cluster", "cluster scan.ply -o out.npy", "cluster('scan.ply'); found.labels, found.clusters"),
        ("normals", "normals scan.ply -o out.npy", "normals('scan.ply').directions"),
        ("generate", f"generate office --points {count} -o out.ply", f"generate('office', points={count}).points"),
    ):
        setup = "import gaussmap, numpy; array = numpy.load('scan.npy')"
        command, package = bench.command(line), bench.statement(setup, f"found = gaussmap.{call}")
        row(name, command, package, package.over(command))
