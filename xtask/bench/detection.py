"""The accuracy and the time of `gaussmap detect`."""

import numpy as np

from . import scenes
from .cgal import Ransac
from .score import f1
from .timing import Bench, header, least, process, row, total

DETECT = "detect scan.ply -o found.json -o found.npy"
LUMP_SETTINGS = [18, 0.006, 0.04, 400, 0.9]
"""CGAL's, where no truth can choose them: about the first values of its grid."""


def accuracy(bench: Bench) -> None:
    """F1 and time on each scene, beside CGAL"""
    peer = Ransac(bench) if (bench.cgal / "include/CGAL").is_dir() else None
    header("Scene", "Points", "Shapes", "F1", "Seconds", *(["CGAL's F1", "CGAL's seconds", "Ratio"] if peer else []))
    ours, theirs = [], []
    for name, scene in scenes.SCENES.items():
        settings = peer.tuned(scene) if peer else []
        truth = scenes.generate(bench, scene)
        ours.append(bench.command(DETECT))
        cells = [name, len(truth.labels), len(truth.kinds), f"{f1(scenes.labelling('found'), truth):.2f}", ours[-1]]
        if peer:
            found, seconds = peer.run(settings)
            theirs.append(seconds)
            cells += [f"{f1(found, truth):.2f}", seconds, seconds.over(ours[-1])]
        row(*cells)
    row("All", "", "", "", total(ours), *(["", total(theirs), total(theirs).over(total(ours))] if peer else []))

    truth = scenes.generate(bench, scenes.lumps())
    own = bench.command(DETECT)
    cells = ["Lumps", len(truth.labels), 0, f"{np.mean(scenes.labelling('found').labels >= 0):.0%} claimed", own]
    if peer:
        found, seconds = peer.run(LUMP_SETTINGS)
        cells += [f"{np.mean(found.labels >= 0):.0%} claimed", seconds, seconds.over(own)]
    row(*cells)


def growth(bench: Bench) -> None:
    """time and memory against the number of points, one thread against two, and the floor"""
    names = ["Seconds", "One thread", "Gain of two", "Floor", "Over the floor", "Peak MB", "Bytes a point"]
    header("Scene", "Points", "F1", *names)
    clouds = [("pipe-rack", count) for count in sorted({1000, *bench.sizes})]
    for scene, count in [*clouds, ("tabletop", 640 * 480)]:
        truth = scenes.generate(bench, f"{scene} --points {count}")
        two, one = (bench.command(f"{DETECT} --threads {threads}") for threads in (2, 1))
        floor = least(process([bench.release / "examples/floor", "scan.ply", "labels"]) for _ in range(bench.runs))
        peak = bench.peak_bytes(f"{DETECT} --threads 2")
        times = [two, one, f"{one.clock / two.clock:.2f}", floor, two.over(floor)]
        score = f1(scenes.labelling("found"), truth)
        row(f"`{scene}`", count, f"{score:.2f}", *times, f"{peak / 1e6:,.0f}", f"{peak / count:,.0f}")


def shapes(bench: Bench) -> None:
    """time against the number of shapes"""
    header("Layout", "Shapes", "Points", "F1", "Seconds", "Processor ms a shape")
    for name, floor in (("Apart", False), ("On one floor", True)):
        for count in (10, 100, 1000, 10_000):
            truth = scenes.generate(bench, scenes.crowd(count, floor))
            seconds = bench.command(DETECT)
            score = f1(scenes.labelling("found"), truth)
            row(name, count, len(truth.labels), f"{score:.2f}", seconds, f"{1000 * seconds.processor / count:.2f}")
