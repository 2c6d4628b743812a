"""The generated scenes, and their truth."""

import json
import math
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from plyfile import PlyData

from .timing import Bench

LIDARS = "scanner = [{ position = [-2, -0.3, 1.2], lines = 64, elevation_deg = [-30, 30] }]"

SCENES = {
    "`office`": "office",
    "`pipe-rack`": "pipe-rack --points 500000",
    "`machined-part`": "machined-part",
    "`office`, warped by 4 mm": "office --warp 0.004",
    "`pipe-rack`, rounded to 1 cm": "pipe-rack --points 500000 --rounding 0.01",
    "`office`, in 64 scan lines": "lines.toml --points 130000 --noise 0.01",
    "`tabletop`, with depth steps": "tabletop --points 307200",
}
"""The arguments of `gaussmap generate`, by name."""


class Labelling(NamedTuple):
    """The id of each point's shape, or -1, and the kind of each shape."""

    labels: NDArray[np.int32]
    kinds: list[str]


def shapes(stem: str) -> list[dict[str, Any]]:
    return list(json.loads(Path(f"{stem}.json").read_text())["shapes"])


def labelling(stem: str) -> Labelling:
    return Labelling(np.load(f"{stem}.npy"), [shape["kind"] for shape in shapes(stem)])


def generate(bench: Bench, scene: str, seed: int = 2) -> Labelling:
    """Writes `scan.ply`, `truth.json` and `truth.npy`."""
    if scene.startswith("lines.toml"):
        bench.once("generate office --show")
        Path("lines.toml").write_text(re.sub("(?m)^scanner = .*$", LIDARS, Path("printed").read_text()))
    bench.once(f"generate {scene} --seed {seed} -o scan.ply -o truth.json -o truth.npy")
    return labelling("truth")


def points() -> NDArray[np.float64]:
    """Those of `scan.ply`."""
    vertices = PlyData.read("scan.ply")["vertex"]
    return np.column_stack([vertices[axis] for axis in "xyz"])


def crowd(count: int, floor: bool) -> str:
    """A scene of so many shapes: spheres, cylinders, cones and tilted discs in rows, with or without a floor."""
    side, random = math.ceil(math.sqrt(count)), np.random.default_rng(0)
    parts = [f"kind = 'plane', corners = {[[0, 0, 0], [side, 0, 0], [side, side, 0], [0, side, 0]]}"] * floor
    for index in range(count - floor):
        x, y = (np.array(divmod(index, side)) + random.uniform(0.4, 0.6, 2)).tolist()
        radius, height = random.uniform([0.2, 0.5], [0.3, 0.7]).tolist()
        forms = (
            f"kind = 'sphere', center = {[x, y, radius]}",
            f"kind = 'cylinder', from = {[x, y, 0]}, to = {[x, y, height]}",
            f"kind = 'cone', from = {[x, y, 0]}, to = {[x, y, height]}",
            f"kind = 'disc', center = {[x, y, height]}, normal = {random.normal(size=3).tolist()}",
        )
        parts.append(f"{forms[index % len(forms)]}, radius = {radius}")
    return _scene(parts, (1000 if floor else 500) * count)


def lumps() -> str:
    """A scene with no shape in it."""
    return _scene([f"kind = 'lump', center = {[*divmod(index, 6), 0]}, radius = 0.4" for index in range(36)], 300_000)


def _scene(parts: list[str], count: int) -> str:
    tables = "".join(f"{{ {part} }},\n" for part in parts)
    Path("scene.toml").write_text(f"noise = 0.002\npoints = {count}\npart = [\n{tables}]\n")
    return "scene.toml"
