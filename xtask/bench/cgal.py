"""CGAL's Efficient RANSAC: building it, running it, and choosing its settings."""

import json
import subprocess
from pathlib import Path

import numpy as np

from . import scenes
from .scenes import Labelling
from .score import f1
from .timing import Bench, Seconds, process

SOURCE = Path(__file__).with_name("ransac.cpp")
GRID: dict[str, list[float]] = {
    "neighbours": [18, 50],
    "epsilon": [3, 6, 1.5],  # over the true scatter about the surfaces
    "cluster_epsilon": [0.005, 0.0025, 0.015],  # over the diagonal of the cloud's box
    "min_points": [400, 100, 1500],
    "normal_threshold": [0.9, 0.75, 0.97],
}
"""The values that are tried, one setting after another, starting from the first of each."""
PATIENCE = 60
"""The seconds after which a trial of some settings is given up."""


class Ransac:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.home = bench, bench.release.parent / "bench"
        self.program = self.home / "ransac"
        if not self.program.exists() or self.program.stat().st_mtime < SOURCE.stat().st_mtime:
            self.home.mkdir(exist_ok=True)
            include, lib = bench.cgal / "include", bench.cgal / "lib"
            flags = "-std=c++17 -O3 -march=native -DNDEBUG -DCGAL_LINKED_WITH_TBB -DCGAL_EIGEN3_ENABLED"
            paths = [f"-I{include}", f"-I{include}/eigen3", f"-L{lib}", f"-Wl,-rpath,{lib}"]
            subprocess.check_call(
                ["c++", *flags.split(), "-DCGAL_DISABLE_GMP", SOURCE, *paths, "-ltbb", "-o", self.program]
            )

    def run(self, settings: list[float], limit: float = 3600) -> tuple[Labelling, Seconds]:
        """On the points of `scan.ply`, which it gets as bare numbers."""
        scenes.points().tofile("points")
        seconds = process([self.program, "points", "labels", *map(str, settings)], limit)
        return Labelling(np.fromfile("labels", np.int32), Path("printed").read_text().split()), seconds

    def tuned(self, scene: str) -> list[float]:
        """The settings with the best F1 on seed 1. They are kept in `settings.json`, beside the program."""
        store = self.home / "settings.json"
        known: dict[str, list[float]] = json.loads(store.read_text()) if store.exists() else {}
        if scene not in known:
            known[scene] = self._search(scene)
            store.write_text(json.dumps(known, indent=1))
        return known[scene]

    def _search(self, scene: str) -> list[float]:
        truth = scenes.generate(self.bench, scene, seed=1)
        scatter = np.median([shape["rms"] for shape in scenes.shapes("truth")])
        units = {"epsilon": float(scatter), "cluster_epsilon": float(np.linalg.norm(np.ptp(scenes.points(), axis=0)))}
        grid = [[value * units.get(name, 1) for value in values] for name, values in GRID.items()]

        def score(settings: list[float]) -> float:
            try:
                return f1(self.run(settings, PATIENCE)[0], truth)
            except ChildProcessError:
                return -1

        best = [values[0] for values in grid]
        most = score(best)
        for index, values in enumerate(grid):
            for value in values[1:]:
                trial = [*best[:index], value, *best[index + 1 :]]
                if (scored := score(trial)) > most:
                    best, most = trial, scored
        return best
