"""The measurements of `cargo xtask speed`, as Markdown tables.

The command is timed as a whole process. A Python statement is timed in a new process, after its imports.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import laspy
import numpy as np
import open3d

import gaussmap

Seconds = tuple[float, float]
"""On the clock, and of all threads on the processors."""

SUBJECT, COMMAND = sys.argv[1:3]
POINTS, RUNS = map(int, sys.argv[3:5])
TIMED = """{setup}
import time
start = time.perf_counter(), time.process_time()
{statement}
print(time.perf_counter() - start[0], time.process_time() - start[1])
"""


def command(line: str) -> Callable[[], Seconds]:
    def run() -> Seconds:
        start = time.perf_counter()
        child = subprocess.Popen([COMMAND, *line.split()], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0, line
        return time.perf_counter() - start, usage.ru_utime + usage.ru_stime

    return run


def statement(setup: str, statement: str) -> Callable[[], Seconds]:
    def run() -> Seconds:
        output = subprocess.check_output([sys.executable, "-c", TIMED.format(setup=setup, statement=statement)])
        clock, processor = output.split()[-2:]
        return float(clock), float(processor)

    return run


def compare(name: str, first: Callable[[], Seconds], second: Callable[[], Seconds]) -> None:
    """Prints the seconds of each on the clock, and the second's over the first's on the clock and on the processors."""
    a, b = np.min([(first(), second()) for _ in range(RUNS)], axis=0)
    print(f"| {name} | {a[0]:.3f} | {b[0]:.3f} | {b[0] / a[0]:.2f} | {b[1] / a[1]:.2f} |", flush=True)


def files() -> Iterator[tuple[str, str]]:
    """Has the other libraries write a scan, one file at a time."""
    points = gaussmap.generate("office", points=POINTS).points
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


def readers() -> None:
    print("| File | `gaussmap info`, s | Open3D or laspy, s | Ratio | Ratio of CPU time |\n|---|---|---|---|---|")
    for name, file in files():
        peer, call = ("laspy", "read(%r).xyz") if ".la" in file else ("open3d", "io.read_point_cloud(%r)")
        compare(name, command(f"info {file}"), statement(f"import {peer}", f"{peer}.{call % file}"))
        Path(file).unlink()


def python() -> None:
    print("| Job | Command, s | Python, s | Ratio | Ratio of CPU time |\n|---|---|---|---|---|")
    truth = gaussmap.generate("office", points=POINTS)
    truth.save("scan.ply")
    np.save("scan.npy", truth.points)
    del truth
    around, along, off = np.random.default_rng(0).uniform([0, 0, 0.99], [3, 5, 1.01], (POINTS, 3)).T
    np.save("pipe.npy", np.c_[off * np.cos(around), off * np.sin(around), along])
    for name, line, call in (
        ("read", "info scan.ply", "read('scan.ply')"),
        ("detect, path", "detect scan.ply -o out.npy -o out.json", "detect('scan.ply').save('out.npy', 'out.json')"),
        ("detect, array", "detect scan.npy -o out.npy -o out.json", "detect(array); found.labels, found.shapes"),
        ("fit", "fit cylinder pipe.npy -o out.json", "fit('cylinder', 'pipe.npy').shapes"),
        ("cluster", "cluster scan.ply -o out.npy", "cluster('scan.ply'); found.labels, found.clusters"),
        ("normals", "normals scan.ply -o out.npy", "normals('scan.ply').directions"),
        ("generate", f"generate office --points {POINTS} -o out.ply", f"generate('office', points={POINTS}).points"),
    ):
        setup = "import gaussmap, numpy; array = numpy.load('scan.npy')"
        compare(name, command(line), statement(setup, f"found = gaussmap.{call}"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        {"readers": readers, "python": python}[SUBJECT]()
